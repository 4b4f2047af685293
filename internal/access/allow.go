package access

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/config"
)

// ErrNotAllowed is the refusal of whatever no setting admits.
var ErrNotAllowed = errors.New("no --access or --allow setting admits it")

// plainCommand has no operator, substitution or redirection outside quotes, and no substitution
// inside double quotes.
var plainCommand = regexp.MustCompile(`^(?:[^;&|<>()$#\x60\\'"\r\n]|\\.|'[^']*'|"(?:[^"$\x60\\]|\\.)*")*$`)

// Runnable tells why Claude may not run a shell command.
func (p *Policy) Runnable(command string) error {
	if p.AllowsAll("Bash") {
		return nil
	}
	command = strings.TrimSpace(command)
	fits := func(scope string) bool {
		if prefix, ok := strings.CutSuffix(scope, ":*"); ok {
			scope = prefix + " *"
		}
		return wildcardMatch(scope, command) || scope == command+" *"
	}
	switch {
	case !plainCommand.MatchString(command):
		return errors.New("only one plain command is allowed, with no chain, substitution or redirection")
	case !p.allows("Bash", fits):
		return ErrNotAllowed
	}
	return nil
}

// Fetchable tells why Claude may not fetch a URL.
func (p *Policy) Fetchable(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || !p.allows("WebFetch", func(scope string) bool {
		return wildcardMatch(strings.ToLower(scope), "domain:"+strings.ToLower(parsed.Hostname()))
	}) {
		return ErrNotAllowed
	}
	return nil
}

// AllowsAll reports whether an --allow rule admits every use of a tool.
func (p *Policy) AllowsAll(tool string) bool {
	return slices.Contains(p.Allow, config.Rule{Tool: tool})
}

func (p *Policy) allowsEdit(place Place) bool {
	return p.AllowsAll("Write") || p.AllowsAll("NotebookEdit") || p.allows("Edit", func(scope string) bool {
		// What a deny rule takes in at any depth, an allow rule admits only where it is written.
		patterns := parsePatterns(scope, p.Project, []string{p.Project})
		for i := range patterns {
			patterns[i].anyDepth = !strings.Contains(scope, "/")
		}
		list := ruleList{rules: []denyRule{{config.Rule{Tool: "Edit", Scope: scope}, patterns}}}
		_, ok := list.match("Edit", place.Real)
		return ok
	})
}

func (p *Policy) allows(tool string, fits func(scope string) bool) bool {
	return slices.ContainsFunc(p.Allow, func(rule config.Rule) bool {
		return rule.Tool == tool && (rule.Scope == "" || fits(rule.Scope))
	})
}

// wildcardMatch lets "*" stand for any text.
func wildcardMatch(pattern, s string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == s
	}
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(s)
}
