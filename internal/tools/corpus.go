package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

// corpus is the files below one path, in one version. The policy has not judged them yet.
type corpus struct {
	policy *access.Policy
	top    access.Place
	asker  access.Asker
	// items are sorted by name.
	items []item
	// isOneFile is set if top is no folder.
	isOneFile bool
	// skipped are the open files and folders that could not be looked into.
	skipped omit.List
	*version
}

type item struct {
	// name starts at the corpus's top. It is "." for top itself.
	name string
	// stored does not exist for a file that is read from the disk.
	stored stored
}

// corpusQuery asks for the files below path that match wanted. rev is "" for the version under review.
type corpusQuery struct {
	asker     access.Asker
	path, rev string
	wanted    glob.Pattern
}

// openCorpus lists the files. The caller must close it, also after an error.
func (s *Set) openCorpus(ctx context.Context, q corpusQuery) (c *corpus, err error) {
	c = &corpus{policy: s.policy, asker: q.asker}
	c.top, c.version, err = s.locate(ctx, q.path, q.asker, q.rev)
	if err != nil {
		return c, err
	}
	isStored := c.addStored(q.wanted)
	_, isHidden := c.find(c.top.Real)
	switch {
	case !isHidden && paths.IsDir(c.top.Real):
		err = c.addFromDisk(ctx, q.wanted)
	case !isHidden && paths.Exists(c.top.Real):
		c.items = append(c.items, item{name: "."})
	case !isStored:
		err = fmt.Errorf("there is no file or folder %s. Paths start at %s", c.top.Name, s.policy.Project)
	}
	slices.SortFunc(c.items, func(a, b item) int { return strings.Compare(a.name, b.name) })
	c.isOneFile = len(c.items) == 1 && c.items[0].name == "."
	return c, err
}

// addStored reports whether git has anything at the top or below that the disk has otherwise.
func (c *corpus) addStored(wanted glob.Pattern) (found bool) {
	for path, file := range c.differences {
		name, isBelow := paths.Within(c.top.Real, path)
		if file.Mode == git.SubmoduleMode {
			c.skip(cmp.Or(name, "."), errSubmodule)
			found = true
			continue
		}
		if !isBelow || !file.Exists() {
			continue
		}
		found = true
		if name == "." || wanted.Match(name) {
			c.items = append(c.items, item{name, file})
		}
	}
	return found
}

func (c *corpus) addFromDisk(ctx context.Context, wanted glob.Pattern) error {
	isAsOnDisk := func(name string) bool {
		if len(c.differences) == 0 {
			return true
		}
		_, differs := c.find(filepath.Join(c.top.Real, name))
		return !differs
	}
	listing, err := scope.List(ctx, c.policy, scope.Query{Folder: c.top, Pattern: wanted, IsSearch: true})
	for _, file := range listing.Files {
		if isAsOnDisk(file.Name) {
			c.items = append(c.items, item{name: file.Name})
		}
	}
	for _, skipped := range listing.Skipped {
		if isAsOnDisk(skipped.Name) {
			c.skip(skipped.Name, skipped.Cause)
		}
	}
	return err
}

// admit puts an item to the policy.
func (c *corpus) admit(ctx context.Context, it item) (access.Place, error) {
	if !it.stored.Exists() {
		return c.top.Below(it.name)
	}
	place, err := c.policy.AdmitStored(filepath.Join(c.top.Path, it.name), c.asker)
	return it.stored.content(ctx, place), err
}

// skip notes why a file was not searched, unless it has no text or the policy closes it.
func (c *corpus) skip(name string, why error) {
	textless := []error{text.ErrBinary, access.ErrNotRegular, paths.ErrDangling}
	if paths.Missing(why) || slices.ContainsFunc(textless, func(kind error) bool { return errors.Is(why, kind) }) {
		return
	}
	// AdmitStored judges also a path that cannot be resolved.
	place, err := c.policy.AdmitStored(filepath.Join(c.top.Path, name), c.asker)
	if err == nil && !access.IsClosed(why) {
		c.skipped.AddUnsearched(place.Name, why)
	}
}
