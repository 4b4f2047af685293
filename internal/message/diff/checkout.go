package diff

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// checkout is how a working tree differs from its index and from HEAD.
type checkout struct {
	repo       *git.Repo
	status     []git.Status
	files      []git.File
	unreadable []git.Unreadable
}

func readCheckout(ctx context.Context, repo *git.Repo) (checkout, error) {
	c := checkout{repo: repo}
	var unlisted []git.Unreadable
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		c.status, c.unreadable, err = repo.Status(ctx)
		return err
	})
	group.Go(func() (err error) {
		c.files, unlisted, err = repo.Files(ctx)
		return err
	})
	err := group.Wait()
	c.unreadable = append(c.unreadable, unlisted...)
	return c, err
}

// uncommitted names the changed and the untracked files.
func (c checkout) uncommitted(beyondIndex bool) []string {
	var names []string
	for _, status := range c.status {
		if status.Unstaged || !beyondIndex {
			names = append(names, status.Indexed.Name)
		}
	}
	for _, file := range c.files {
		if file.Untracked && !file.Nested {
			names = append(names, file.Name)
		}
	}
	return names
}

// entrySet finds an entry by its new name.
type entrySet struct {
	entries []entry
	index   map[string]int
}

func newEntrySet(entries []entry) *entrySet {
	set := &entrySet{entries, map[string]int{}}
	for i, e := range entries {
		set.index[e.New.Name] = i
	}
	return set
}

// at returns the entry for a file, until the next call. A file that has none gets one with no change.
func (s *entrySet) at(unchanged git.Version) (e *entry, existed bool) {
	i, existed := s.index[unchanged.Name]
	if !existed {
		i = len(s.entries)
		s.index[unchanged.Name] = i
		s.entries = append(s.entries, entry{Change: git.Change{Old: unchanged, New: unchanged}})
	}
	return &s.entries[i], existed
}

// overlay turns entries whose new side is the index into ones whose new side is the disk.
func (c checkout) overlay(entries []entry) []entry {
	set := newEntrySet(entries)
	for _, status := range c.status {
		if status.Unstaged {
			e, existed := set.at(status.Indexed)
			e.New = git.Version{Name: e.New.Name, Mode: status.DiskMode}
			e.mayBeRestored = existed
		}
	}
	for _, file := range c.files {
		if file.Untracked && !file.Nested {
			e, _ := set.at(git.Version{Name: file.Name}) // After `git rm --cached`, it has one.
			e.New.Mode = c.repo.ModeOnDisk(file.Name, e.Old.Mode)
			e.isUntracked = true
		}
	}
	for _, item := range c.unreadable {
		e, _ := set.at(git.Version{Name: item.Name, Mode: git.PlainMode})
		e.obstacle = item.Cause
	}
	return slices.DeleteFunc(set.entries, func(e entry) bool { return !e.Old.Exists() && !e.New.Exists() })
}

// withConflicts marks the files of which the index has no one version.
func (c checkout) withConflicts(entries []entry) []entry {
	set := newEntrySet(entries)
	for _, status := range c.status {
		if status.Conflicted {
			e, _ := set.at(status.Indexed)
			e.New.Mode = git.PlainMode
			e.obstacle = omit.Conflict
		}
	}
	return set.entries
}
