package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

var errSubmodule = errors.New("submodules; name one in path, with a rev of its own")

// corpus is the files below one path, on disk or at a revision. The policy has not judged them yet.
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
	// repo is set for a revision.
	repo *git.Repo
}

type item struct {
	// name starts at the corpus's top. It is "." for top itself.
	name string
	blob string
}

// corpusQuery asks for the files below path that match wanted. rev is "" for the disk.
type corpusQuery struct {
	asker     access.Asker
	path, rev string
	wanted    glob.Pattern
}

// openCorpus lists the files. The caller must close it.
func (s *Set) openCorpus(ctx context.Context, q corpusQuery) (*corpus, error) {
	if q.rev != "" {
		return s.corpusAt(ctx, q)
	}
	top, err := s.policy.Admit(q.path, q.asker)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(top.Real)
	if err != nil {
		return nil, fmt.Errorf("there is no file or folder %s. Paths start at %s", top.Name, s.policy.Project)
	}
	c := &corpus{policy: s.policy, top: top, asker: q.asker, isOneFile: !info.IsDir()}
	if c.isOneFile {
		c.items = []item{{name: "."}}
		return c, nil
	}
	listing, err := scope.List(ctx, s.policy, scope.Query{Folder: top, Pattern: q.wanted, IsSearch: true})
	for _, file := range listing.Files {
		c.items = append(c.items, item{name: file.Name})
	}
	for _, skipped := range listing.Skipped {
		c.skip(skipped.Name, skipped.Cause)
	}
	return c, err
}

func (s *Set) corpusAt(ctx context.Context, q corpusQuery) (*corpus, error) {
	selected, err := scope.Open(ctx, s.policy, []string{":(literal)" + q.path})
	if err != nil {
		return nil, err
	}
	commit, err := commitOf(ctx, selected.Repo, q.rev)
	if err != nil {
		return nil, err
	}
	topName := selected.Named()[0]
	files, err := selected.Repo.Tree(ctx, commit, topName)
	if err != nil {
		return nil, err
	}
	c := &corpus{policy: s.policy, asker: q.asker.InGit(), repo: selected.Repo}
	c.top, err = s.policy.Admit(selected.Path(topName), c.asker)
	if err != nil && !errors.Is(err, access.ErrSecret) { // A folder may have such a name. Each item is judged.
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no file or folder %s", q.rev, c.top.Name)
	}
	for _, file := range files {
		name, _ := paths.Within(c.top.Path, selected.Path(file.Name))
		c.isOneFile = name == "."
		if file.Mode == git.SubmoduleMode {
			c.skip(name, errSubmodule)
		} else if selected.Covers(file.Name) && (c.isOneFile || q.wanted.Match(name)) {
			c.items = append(c.items, item{name, file.Blob})
		}
	}
	return c, nil
}

func (c *corpus) close() {
	if c.repo != nil {
		c.repo.Close()
	}
}

// admit puts an item to the policy.
func (c *corpus) admit(ctx context.Context, it item) (access.Place, error) {
	place, err := c.policy.Admit(filepath.Join(c.top.Path, it.name), c.asker)
	if it.blob != "" {
		place = place.From(c.repo.Blob(ctx, it.blob))
	}
	return place, err
}

// skip notes why a file was not searched, unless it has no text or the policy closes it.
func (c *corpus) skip(name string, why error) {
	textless := []error{text.ErrBinary, access.ErrNotRegular, paths.ErrDangling}
	if paths.Missing(why) || slices.ContainsFunc(textless, func(kind error) bool { return errors.Is(why, kind) }) {
		return
	}
	// InGit judges also a path that cannot be resolved.
	place, err := c.policy.Admit(filepath.Join(c.top.Path, name), c.asker.InGit())
	if err == nil && !access.IsClosed(why) {
		c.skipped.AddUnsearched(place.Name, why)
	}
}
