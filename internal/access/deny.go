package access

import (
	"cmp"
	"fmt"
	"slices"

	"claudecode-mcp/internal/access/rule"
	"claudecode-mcp/internal/paths"
)

// denyList is one list of deny rules, and where it stands.
type denyList struct {
	source
	rules rule.List
}

func (p *Policy) addList(from source, written []string) error {
	bases := p.roots()
	// A rule that was written for the repository's root still means its files from a subfolder.
	if paths.Holds(from.anchor, p.Project) && !slices.Contains(bases, from.anchor) {
		bases = append(slices.Clone(bases), from.anchor)
	}
	rules, err := rule.ParseList(written, from.anchor, bases)
	if err != nil {
		return err
	}
	p.lists = append(p.lists, denyList{from, rules})
	return nil
}

// denies names the rule that keeps a tool from a place, under either of its paths.
func (l denyList) denies(tool string, place Place) error {
	match := l.rules.Match
	if place.parent != nil {
		match = l.rules.MatchName
	}
	for _, path := range slices.Compact([]string{place.Path, place.Real}) {
		if found, ok := match(tool, path); ok {
			return fmt.Errorf("%w by the rule %s of %s", ErrDenied, found, l.path)
		}
	}
	return nil
}

func (p *Policy) denied(tool string, place Place) error {
	for _, list := range p.lists {
		if err := list.denies(tool, place); err != nil {
			return err
		}
	}
	return nil
}

// deniedToRead applies the rules for Read, and those for one more tool if it is given.
func (p *Policy) deniedToRead(place Place, tool string) error {
	for _, tool := range slices.Compact([]string{"Read", cmp.Or(tool, "Read")}) {
		if err := cmp.Or(p.denied(tool, place), p.deniedInWorktree(tool, place)); err != nil {
			return err
		}
	}
	return nil
}

// deniedFrom judges a place outside all allowed folders as if dir were one, so that a rule such as
// Read(.env) holds there too.
func (p *Policy) deniedFrom(dir string, place Place) error {
	for _, list := range p.lists {
		list.rules = list.rules.MovedTo(dir)
		if err := list.denies("Read", place); err != nil {
			return err
		}
	}
	return nil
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
		if list.rules.HasExceptions() {
			withExceptions = append(withExceptions, list.rules.Portable()...)
		} else {
			plain = append(plain, list.rules.Portable()...)
		}
	}
	return slices.Compact(append(withExceptions, plain...))
}
