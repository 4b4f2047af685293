package access

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
)

// ruleList is one list of deny rules. As in a .gitignore, "!" makes an exception to the relative
// rules before it in the same list.
type ruleList struct {
	source
	rules []pathRule
}

// pathRule is a rule and, if its scope is a path, the patterns that this stands for.
type pathRule struct {
	Rule
	patterns []pattern
}

func (r pathRule) isException() bool { return len(r.patterns) > 0 && r.patterns[0].exception }

func (p *Policy) addList(from source, rules []string) error {
	list := ruleList{source: from}
	for _, written := range rules {
		rule, err := parseRule(written)
		if err != nil {
			return fmt.Errorf("the rule %q is malformed: %w", written, err)
		}
		if strings.HasSuffix(written, "()") { // The CLI gives empty brackets no meaning.
			continue
		}
		list.rules = append(list.rules, p.withPatterns(rule, from.anchor))
	}
	p.lists = append(p.lists, list)
	return nil
}

func (p *Policy) withPatterns(rule Rule, anchor string) pathRule {
	aboutFiles := rule.Tool == "Read" || rule.Tool == "Edit"
	if !aboutFiles || rule.Scope == "" {
		return pathRule{Rule: rule}
	}
	bases := p.roots()
	// A rule that was written for the repository's root still means its files from a subfolder.
	if paths.Holds(anchor, p.Project) && !slices.Contains(bases, anchor) {
		bases = append(slices.Clone(bases), anchor)
	}
	return pathRule{rule, parsePatterns(rule.Scope, anchor, bases)}
}

// denied names the rule that keeps a tool from a place, under either of its paths.
func (p *Policy) denied(tool string, place Place) error {
	for _, list := range p.lists {
		for _, path := range slices.Compact([]string{place.Path, place.Real}) {
			if rule, ok := list.match(tool, path); ok {
				return fmt.Errorf("%w by the rule %s of %s", ErrDenied, rule, list.path)
			}
		}
	}
	return nil
}

// match judges the path's folders first: no exception brings back a file in a denied folder.
func (l ruleList) match(tool, path string) (Rule, bool) {
	if len(l.rules) == 0 {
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

// decisive is a rule for the step that no exception can cancel, or else the last one for it.
func (l ruleList) decisive(tool string, step step) (last pathRule, found bool) {
	for _, rule := range l.rules {
		if rule.Scope == "" && wildcardMatch(rule.Tool, tool) {
			return rule, true
		}
		if rule.Tool != tool || !slices.ContainsFunc(rule.patterns, step.matches) {
			continue
		}
		if !rule.patterns[0].relative {
			return rule, true
		}
		last, found = rule, true
	}
	return last, found
}

// ForeignRules are the deny rules that the CLI does not load by itself, written so that they mean
// the same outside their files.
func (p *Policy) ForeignRules() []string {
	// The CLI gets one list, so those with exceptions go first, where they cancel the least.
	var withExceptions, plain []string
	for _, list := range p.lists {
		if list.native {
			continue
		}
		if slices.ContainsFunc(list.rules, pathRule.isException) {
			withExceptions = append(withExceptions, list.portable()...)
		} else {
			plain = append(plain, list.portable()...)
		}
	}
	return slices.Compact(append(withExceptions, plain...))
}

func (l ruleList) portable() []string {
	var rules []string
	for _, rule := range l.rules {
		if rule.patterns == nil {
			rules = append(rules, rule.String())
		}
		for _, pattern := range rule.patterns {
			rules = append(rules, Rule{Tool: rule.Tool, Scope: pattern.portable}.String())
		}
	}
	return rules
}

// deniedFrom judges a place outside all allowed folders as if dir were one, so that a rule such as
// Read(.env) holds there too.
func (p *Policy) deniedFrom(dir string, place Place) error {
	there := &Policy{}
	for _, list := range p.lists {
		moved := ruleList{source: list.source}
		for _, rule := range list.rules {
			if len(rule.patterns) > 0 && rule.patterns[0].relative {
				bases := []string{dir, filepath.VolumeName(dir) + string(filepath.Separator)}
				moved.rules = append(moved.rules, pathRule{rule.Rule, parsePatterns(rule.Scope, list.anchor, bases)})
			}
		}
		there.lists = append(there.lists, moved)
	}
	return there.denied("Read", place)
}
