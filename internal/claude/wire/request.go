package wire

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"claudecode-mcp/internal/fault"
)

// Request is a control request. The functions in this file make them.
type Request struct {
	body requestBody
	// into, if set, receives the response.
	into any
	// isOptional is set if the call can do without an answer.
	isOptional bool
}

// requestBody's subtype says which of its fields count.
type requestBody struct {
	Subtype string `json:"subtype"`

	SystemPrompt       []string           `json:"systemPrompt,omitempty"`
	AppendSystemPrompt string             `json:"appendSystemPrompt,omitempty"`
	JSONSchema         json.RawMessage    `json:"jsonSchema,omitempty"`
	Hooks              map[Hook][]matcher `json:"hooks,omitempty"`
	Servers            []string           `json:"sdkMcpServers,omitempty"`

	Cwd      string        `json:"cwd,omitempty"`
	Model    string        `json:"model,omitempty"`
	Settings *flagSettings `json:"settings,omitempty"`

	CancelQueued bool `json:"cancel_queued,omitempty"`
}

// Setup is what `initialize` tells the CLI.
type Setup struct {
	SystemPrompt string
	// Instructions follow the system prompt.
	Instructions string
	Schema       json.RawMessage
	HasTools     bool
}

// Greeting is the response to `initialize`.
type Greeting struct {
	Account      Account `json:"account"`
	HooksApplied *bool   `json:"hooks_applied"`
}

// Account says which credential the CLI uses.
type Account struct {
	APIKeySource string `json:"apiKeySource"`
	TokenSource  string `json:"tokenSource"`
	Subscription string `json:"subscriptionType"`
	Provider     string `json:"apiProvider"`
}

// Initialize must come first, and counts only once.
func Initialize(setup Setup, into *Greeting) Request {
	body := requestBody{
		Subtype:            "initialize",
		AppendSystemPrompt: setup.Instructions,
		JSONSchema:         setup.Schema,
		Hooks:              matchers,
	}
	if setup.SystemPrompt != "" {
		body.SystemPrompt = []string{setup.SystemPrompt}
	}
	if setup.HasTools {
		body.Servers = []string{toolServer}
	}
	return Request{body: body, into: into}
}

// The requests whose refusal callers tell apart.
const (
	ClaimRequest = "claim_session"
	ModelRequest = "set_model"
)

// Claim wakes a spare.
func Claim(dir string) Request { return Request{body: requestBody{Subtype: ClaimRequest, Cwd: dir}} }

// SetModel does for a spare what --model does for a new process.
func SetModel(model string) Request {
	return Request{body: requestBody{Subtype: ModelRequest, Model: model}}
}

// flagSettings are laid over the user's. A key that is given replaces the same key from before.
type flagSettings struct {
	CacheLifetime string            `json:"promptCacheTtl,omitempty"`
	Effort        string            `json:"effortLevel,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
}

func apply(settings flagSettings) Request {
	return Request{body: requestBody{Subtype: "apply_flag_settings", Settings: &settings}}
}

// SetEffort also beats CLAUDE_CODE_EFFORT_LEVEL in the user's settings, which --effort does not.
func SetEffort(level string) Request {
	return apply(flagSettings{Effort: level, Env: map[string]string{"CLAUDE_CODE_EFFORT_LEVEL": level}})
}

// SetCacheLifetime sets the lifetime of the CLI's own cache marks.
func SetCacheLifetime(lifetime string) Request { return apply(flagSettings{CacheLifetime: lifetime}) }

// Settings are the CLI's settings, merged and by source.
type Settings struct {
	Effective struct {
		Env map[string]json.RawMessage `json:"env"`
	} `json:"effective"`
	// Sources has the strongest last.
	Sources []struct {
		Name     string `json:"source"`
		Settings struct {
			CacheLifetime string `json:"promptCacheTtl"`
		} `json:"settings"`
	} `json:"sources"`
	Applied struct {
		Model string `json:"model"`
	} `json:"applied"`
}

// GetSettings leaves into as it is if the CLI does not answer.
func GetSettings(into *Settings) Request {
	return Request{body: requestBody{Subtype: "get_settings"}, into: into, isOptional: true}
}

// UsersLifetime is the promptCacheTtl of the strongest source that is not our own --settings, or "".
func (s Settings) UsersLifetime() string {
	lifetime := ""
	for _, source := range s.Sources {
		if source.Name != "flagSettings" {
			lifetime = cmp.Or(source.Settings.CacheLifetime, lifetime)
		}
	}
	return lifetime
}

// Variable returns a variable from "env" in the settings.
func (s Settings) Variable(name string) (value string, set bool) {
	written, set := s.Effective.Env[name]
	return strings.Trim(string(written), `"`), set // It may be written as a number.
}

// Rules are the permission rules in force.
type Rules struct {
	State struct {
		Rules []listedRule `json:"rules"`
	} `json:"state"`
}

type listedRule struct {
	Verdict string `json:"behavior"`
	Source  string `json:"source"`
	Rule    string `json:"rule"`
}

// ListRules asks for the Rules.
func ListRules(into *Rules) Request {
	return Request{body: requestBody{Subtype: "list_permission_rules"}, into: into}
}

// knownSources are the files that the server reads itself, and its own flags. A rule from any other
// source binds as an organisation's does, so that a source which is renamed opens nothing.
var knownSources = []string{"userSettings", "projectSettings", "localSettings", "flagSettings", "toolsNarrowing"}

// Managed has a list for each other source and each verdict but "allow". It fails for a response
// whose shape has changed, since that would look like one with no rules.
func (r Rules) Managed() ([][]string, error) {
	isBlank := func(rule listedRule) bool { return rule.Rule == "" || rule.Verdict == "" }
	if r.State.Rules == nil || slices.ContainsFunc(r.State.Rules, isBlank) {
		return nil, fault.CLIFailed.Errorf("the CLI's list of permission rules cannot be read. %s", UseTested)
	}
	lists := map[string][]string{}
	for _, rule := range r.State.Rules {
		if rule.Verdict != "allow" && !slices.Contains(knownSources, rule.Source) {
			key := rule.Source + " " + rule.Verdict
			lists[key] = append(lists[key], rule.Rule)
		}
	}
	return slices.Collect(maps.Values(lists)), nil
}

// HookStatus says whether hooks are called.
type HookStatus struct {
	// Bare is set in bare mode, in which none is.
	Bare *struct {
		ExitHint string `json:"exitHint"`
	} `json:"bareMode"`
}

// GetHookStatus leaves into as it is if the CLI does not answer.
func GetHookStatus(into *HookStatus) Request {
	return Request{body: requestBody{Subtype: "get_hooks_listing"}, into: into, isOptional: true}
}
