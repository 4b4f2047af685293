package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	ruleInList = regexp.MustCompile(`(?:[^,\s(]|\([^)]*\)?)+`)
	// usualTools catch a misspelling, which the CLI would ignore.
	usualTools = []string{"Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch", "PowerShell"}
	toolName   = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)
)

// ParseRule reads "Tool" or "Tool(scope)".
func ParseRule(rule string) (Rule, error) {
	parts := ruleSyntax.FindStringSubmatch(strings.TrimSpace(rule))
	if parts == nil {
		return Rule{}, errors.New("write it as Tool or Tool(scope)")
	}
	if parts[2] == "*" {
		parts[2] = ""
	}
	return Rule{Tool: parts[1], Scope: parts[2]}, nil
}

func (r Rule) String() string {
	if r.Scope == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Scope + ")"
}

// parseAllowRule accepts only the rules that the server can hold Claude to.
func parseAllowRule(value string) (Rule, error) {
	rule, err := ParseRule(value)
	known := slices.IndexFunc(usualTools, func(tool string) bool { return strings.EqualFold(tool, rule.Tool) })
	switch {
	case err != nil:
	case !toolName.MatchString(rule.Tool):
		err = errors.New("name one of the CLI's built-in tools, such as WebSearch or Bash; no MCP server is loaded")
	case known >= 0 && usualTools[known] != rule.Tool:
		err = fmt.Errorf("the tool is spelt %s", usualTools[known])
	case rule.Tool == "Read" || rule.Tool == "Grep" || rule.Tool == "Glob":
		err = errors.New("use --access and --add-dir to say what Claude may read")
	case strings.HasSuffix(value, "()"):
		err = errors.New("fill the brackets, or leave them out to allow every use")
	case rule.Tool == "WebFetch" && rule.Scope != "" && !strings.HasPrefix(rule.Scope, "domain:"):
		err = errors.New("write it as WebFetch(domain:example.com)")
	case rule.Scope != "" && rule.Tool != "Bash" && rule.Tool != "Edit" && rule.Tool != "WebFetch":
		err = errors.New("only Bash, Edit and WebFetch take a scope in brackets")
	}
	return rule, err
}

// splitRules splits at the commas and spaces that are outside brackets.
func splitRules(list string) []string { return ruleInList.FindAllString(list, -1) }
