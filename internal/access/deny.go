package access

import (
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/config"
)

// ruleList is one list of deny rules. As in a .gitignore, "!" makes an exception to the relative
// rules before it in the same list.
type ruleList struct {
	origin string
	native bool
	rules  []denyRule
}

type denyRule struct {
	config.Rule
	patterns []pattern
}

func (r denyRule) isException() bool { return len(r.patterns) > 0 && r.patterns[0].exception }

func (p *Policy) addList(from source, rules []string, native bool) error {
	list := ruleList{origin: from.path, native: native}
	for _, written := range rules {
		rule, err := config.ParseRule(written)
		if err != nil {
			return fmt.Errorf("the rule %q is malformed: %w", written, err)
		}
		if !strings.HasSuffix(written, "()") { // The CLI gives empty brackets no meaning.
			list.add(rule, p, from.anchor)
		}
	}
	p.lists = append(p.lists, list)
	return nil
}

func (l *ruleList) add(rule config.Rule, p *Policy, anchor string) {
	entry := denyRule{Rule: rule}
	if rule.Scope != "" && (rule.Tool == "Read" || rule.Tool == "Edit") {
		bases := p.Roots()
		// A rule that was written for the repository's root still means its files from a subfolder.
		if _, above := Within(anchor, p.Project); above && !slices.Contains(bases, anchor) {
			bases = append(slices.Clone(bases), anchor)
		}
		entry.patterns = parsePatterns(rule.Scope, anchor, bases)
	}
	l.rules = append(l.rules, entry)
}

// denied names the rule that keeps a tool from a place, under either of its paths.
func (p *Policy) denied(tool string, place Place) error {
	for _, list := range p.lists {
		for _, path := range slices.Compact([]string{place.Path, place.Real}) {
			if rule, ok := list.match(tool, path); ok {
				return fmt.Errorf("%w by the rule %s of %s", ErrDenied, rule, list.origin)
			}
		}
	}
	return nil
}

// match judges the path's folders first: no exception brings back a file in a denied folder.
func (l *ruleList) match(tool, path string) (config.Rule, bool) {
	if len(l.rules) == 0 {
		return config.Rule{}, false
	}
	for step := range stepsTo(path) {
		var last *denyRule
		for i := range l.rules {
			rule := &l.rules[i]
			switch {
			case rule.Scope == "" && wildcardMatch(rule.Tool, tool):
				return rule.Rule, true
			case rule.Tool != tool || !slices.ContainsFunc(rule.patterns, step.matches):
			case !rule.patterns[0].relative:
				return rule.Rule, true
			default:
				last = rule
			}
		}
		if last != nil && !last.isException() {
			return last.Rule, true
		}
	}
	return config.Rule{}, false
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
		var rules []string
		for _, rule := range list.rules {
			if rule.patterns == nil {
				rules = append(rules, rule.String())
			}
			for _, pattern := range rule.patterns {
				rules = append(rules, config.Rule{Tool: rule.Tool, Scope: pattern.portable}.String())
			}
		}
		if slices.ContainsFunc(list.rules, denyRule.isException) {
			withExceptions = append(withExceptions, rules...)
		} else {
			plain = append(plain, rules...)
		}
	}
	return slices.Compact(append(withExceptions, plain...))
}
