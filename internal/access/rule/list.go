package rule

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// List is one list of deny rules. As in a .gitignore, "!" makes an exception to the relative
// rules before it in the same list.
type List []pathRule

// pathRule is a rule and, if its scope is a path, the patterns that this stands for.
type pathRule struct {
	Rule
	patterns []pattern
}

func (r pathRule) isException() bool { return len(r.patterns) > 0 && r.patterns[0].exception }

func (r pathRule) isRelative() bool { return len(r.patterns) > 0 && r.patterns[0].relative }

// ParseList reads rules whose "/x" starts at anchor, and whose "x" at each of bases.
func ParseList(rules []string, anchor string, bases []string) (List, error) {
	var list List
	for _, written := range rules {
		rule, err := Parse(written)
		if err != nil {
			return nil, fmt.Errorf("the rule %q is malformed: %w", written, err)
		}
		if strings.HasSuffix(written, "()") { // The CLI gives empty brackets no meaning.
			continue
		}
		var patterns []pattern
		if slices.Contains(fileTools, rule.Tool) && rule.Scope != "" {
			patterns = parsePatterns(rule.Scope, anchor, bases)
		}
		list = append(list, pathRule{rule, patterns})
	}
	return list, nil
}

// Has reports whether the list holds a rule.
func (l List) Has(rule Rule) bool {
	return slices.ContainsFunc(l, func(known pathRule) bool { return known.Rule == rule })
}

// HasExceptions reports whether any rule starts with "!".
func (l List) HasExceptions() bool { return slices.ContainsFunc(l, pathRule.isException) }

// Match returns the rule that keeps a tool from a path. It judges the path's folders first: no
// exception brings back a file in a denied folder.
func (l List) Match(tool, path string) (Rule, bool) {
	if !l.binds(tool) {
		return Rule{}, false
	}
	for step := range stepsTo(path) {
		rule, found := l.decisive(tool, step)
		if found && !rule.isException() {
			return rule.Rule, true
		}
	}
	return Rule{}, false
}

// MatchName is Match for a path whose folders are known to pass.
func (l List) MatchName(tool, path string) (Rule, bool) {
	if !l.binds(tool) {
		return Rule{}, false
	}
	rule, found := l.decisive(tool, step{fold(path), path})
	return rule.Rule, found && !rule.isException()
}

func (l List) binds(tool string) bool {
	return slices.ContainsFunc(l, func(rule pathRule) bool { return Wildcard(rule.Tool, tool) })
}

// decisive returns a matching rule that no exception can cancel, or else the last rule that matches.
func (l List) decisive(tool string, step step) (last pathRule, found bool) {
	for _, rule := range l {
		if rule.Scope == "" && Wildcard(rule.Tool, tool) {
			return rule, true
		}
		if rule.Tool != tool || !slices.ContainsFunc(rule.patterns, step.matches) {
			continue
		}
		if !rule.isRelative() {
			return rule, true
		}
		last, found = rule, true
	}
	return last, found
}

// Portable writes the rules so that they mean the same in any settings file.
func (l List) Portable() []string {
	var rules []string
	for _, rule := range l {
		if rule.patterns == nil {
			rules = append(rules, rule.String())
		}
		for _, pattern := range rule.patterns {
			rules = append(rules, Rule{Tool: rule.Tool, Scope: pattern.portable}.String())
		}
	}
	return rules
}

// MovedTo holds the relative rules alone, as if they had been written for dir and for the root.
func (l List) MovedTo(dir string) List {
	bases := []string{dir, filepath.VolumeName(dir) + string(filepath.Separator)}
	var moved List
	for _, rule := range l {
		if rule.isRelative() {
			moved = append(moved, pathRule{rule.Rule, parsePatterns(rule.Scope, dir, bases)})
		}
	}
	return moved
}
