// Package rule reads permission rules in the CLI's notation, and matches them as the CLI does.
package rule

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Rule names a tool, and optionally which of its uses.
type Rule struct {
	Tool string
	// Scope is what stands in the brackets, or "" for every use.
	Scope string
}

var syntax = regexp.MustCompile(`(?s)^([^\s(),]+)(?:\((.*)\))?$`)

// Parse reads "Tool" or "Tool(scope)".
func Parse(written string) (Rule, error) {
	parts := syntax.FindStringSubmatch(strings.TrimSpace(written))
	if parts == nil {
		return Rule{}, errors.New("write it as Tool or Tool(scope)")
	}
	if parts[2] == "*" {
		return Rule{Tool: parts[1]}, nil
	}
	return Rule{Tool: parts[1], Scope: parts[2]}, nil
}

// ReadOf is the Read rule for just this absolute path.
func ReadOf(path string) Rule {
	dir, name := filepath.Split(path)
	return Rule{Tool: "Read", Scope: absoluteScope(dir, escapeGlob(name))}
}

// fileTools are those whose rules have a path as their scope.
var fileTools = []string{"Read", "Edit", "Grep", "Glob"}

// BindsFiles reports whether the rule is about any of the fileTools.
func (r Rule) BindsFiles() bool {
	return slices.ContainsFunc(fileTools, func(tool string) bool { return Wildcard(r.Tool, tool) })
}

func (r Rule) String() string {
	if r.Scope == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Scope + ")"
}

// Covers reports whether the scope of an allow rule takes in a path. What a deny rule takes in at any
// depth, an allow rule admits only where it is written.
func Covers(scope, anchor string, bases []string, path string) bool {
	patterns := parsePatterns(scope, anchor, bases)
	for i := range patterns {
		patterns[i].anyDepth = !strings.Contains(scope, "/")
	}
	list := List{{Rule{Tool: "Edit", Scope: scope}, patterns}}
	_, matches := list.Match("Edit", path)
	return matches
}

// Wildcard matches a pattern in which "*" stands for any text.
func Wildcard(pattern, s string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == s
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	return regexp.MustCompile(`(?s)^` + expression + `$`).MatchString(s)
}
