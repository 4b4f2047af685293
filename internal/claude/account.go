package claude

import (
	"cmp"

	"claudecode-mcp/internal/claude/wire"
)

// Account says which credential the CLI uses.
type Account wire.Account

// String names the credential that pays.
func (a Account) String() string {
	name, _ := a.describe()
	return name
}

// Missing reports whether the CLI found no credential at all.
func (a Account) Missing() bool { return a.String() == Account{}.String() }

// OverridesSubscription reports whether a key pays although the user has logged in to a plan.
func (a Account) OverridesSubscription() bool {
	return given(a.APIKeySource) != "" && a.TokenSource == "claude.ai"
}

func (a Account) cure() string {
	_, cure := a.describe()
	return cure
}

func (a Account) describe() (name, cure string) {
	const logIn = "The user must run `claude auth login`."
	key, token := given(a.APIKeySource), given(a.TokenSource)
	tokenInVariable := token != "" && token != "claude.ai"
	switch {
	case a.Provider != "" && a.Provider != "firstParty":
		return "the cloud credentials for " + a.Provider, "The user must renew them."
	case key == "apiKeyHelper":
		return "the key from apiKeyHelper", "The user must correct that helper in their Claude settings."
	case key == "/login managed key":
		return "the Console key from `claude auth login`", logIn
	case key != "" || tokenInVariable:
		return "the variable " + cmp.Or(key, token), "The user must correct it, or unset it to use their own login."
	case a.Subscription != "" || token != "":
		return "the subscription login (" + cmp.Or(a.Subscription, token) + ")", logIn
	}
	return "no credential", logIn + " If the login is in a variable, `claudecode-mcp install` makes the client forward it."
}

func given(source string) string {
	if source == "none" {
		return ""
	}
	return source
}
