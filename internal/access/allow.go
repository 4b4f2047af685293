package access

import (
	"regexp"
	"strings"
)

// allows reports whether an --allow rule for the tool has no scope, or one that fits.
func (p *Policy) allows(tool string, fits func(scope string) bool) bool {
	for _, rule := range p.Allow {
		if rule.Tool != tool {
			continue
		}
		if rule.Scope == "" || fits(rule.Scope) {
			return true
		}
	}
	return false
}

// covers reports whether the scope of an --allow rule takes in a path.
func (p *Policy) covers(scope, path string) bool {
	// What a deny rule takes in at any depth, an allow rule admits only where it is written.
	patterns := parsePatterns(scope, p.Project, p.roots())
	for i := range patterns {
		patterns[i].anyDepth = !strings.Contains(scope, "/")
	}
	rule := pathRule{Rule{Tool: "Edit", Scope: scope}, patterns}
	_, matches := ruleList{rules: []pathRule{rule}}.match(rule.Tool, path)
	return matches
}

// wildcardMatch lets "*" stand for any text.
func wildcardMatch(pattern, s string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == s
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	return regexp.MustCompile(`(?s)^` + expression + `$`).MatchString(s)
}
