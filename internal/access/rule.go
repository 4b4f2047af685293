package access

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Rule is a permission rule in the CLI's notation: a tool, and optionally which of its uses.
type Rule struct {
	Tool string
	// Scope is what stands in the brackets, or "" for every use.
	Scope string
}

var (
	ruleSyntax = regexp.MustCompile(`(?s)^([^\s(),]+)(?:\((.*)\))?$`)
	toolName   = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)
)

// parseRule reads "Tool" or "Tool(scope)".
func parseRule(written string) (Rule, error) {
	parts := ruleSyntax.FindStringSubmatch(strings.TrimSpace(written))
	if parts == nil {
		return Rule{}, errors.New("write it as Tool or Tool(scope)")
	}
	if parts[2] == "*" {
		return Rule{Tool: parts[1]}, nil
	}
	return Rule{Tool: parts[1], Scope: parts[2]}, nil
}

func (r Rule) String() string {
	if r.Scope == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Scope + ")"
}

// ParseAllowRule accepts only the rules that the server can hold Claude to.
func ParseAllowRule(written string) (Rule, error) {
	rule, err := parseRule(written)
	if err != nil {
		return Rule{}, err
	}
	if !toolName.MatchString(rule.Tool) {
		return Rule{}, errors.New("name one of the CLI's built-in tools, such as WebSearch or Bash; no MCP server is loaded")
	}
	for name := range tools {
		if name != rule.Tool && strings.EqualFold(name, rule.Tool) { // The CLI would ignore the rule.
			return Rule{}, fmt.Errorf("the tool is spelt %s", name)
		}
	}
	if strings.HasSuffix(written, "()") {
		return Rule{}, errors.New("fill the brackets, or leave them out to allow every use")
	}
	return rule, checkScope(rule)
}

func checkScope(rule Rule) error {
	known := tools[rule.Tool]
	opensSecret := known.scopeExample != "" && rule.Scope != "" && !strings.HasPrefix(rule.Scope, "//") && !strings.HasPrefix(rule.Scope, "~")
	if known.effect == readsFiles && !opensSecret {
		return errors.New("use --access and --add-dir to say what Claude may read; a rule such as Read(.env) only opens a likely secret there")
	}
	if rule.Scope == "" {
		return nil
	}
	if known.scopeExample == "" {
		return errors.New("this tool takes no scope in brackets")
	}
	if !strings.HasPrefix(rule.Scope, known.scopePrefix) {
		return fmt.Errorf("write it as %s(%s)", rule.Tool, known.scopeExample)
	}
	return nil
}
