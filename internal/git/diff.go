package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Sides are what a diff compares: a commit or tree, with a commit, the index or the working tree.
type Sides struct {
	From string
	// To is "" for the index or the working tree.
	To     string
	Staged bool
}

// WorkingTree reports whether the new side is what is on disk.
func (s Sides) WorkingTree() bool { return s.To == "" && !s.Staged }

// Change is a file that differs between two sides.
type Change struct{ Old, New Version }

// Version is one side of a change. Both sides have a name, even if one does not exist.
type Version struct {
	Name string
	// Mode is "" if the file does not exist.
	Mode string
	// Blob is "" if it does not exist or is only on disk. For a submodule it is a commit.
	Blob string
}

// Exists reports whether this side has the file.
func (v Version) Exists() bool { return v.Mode != "" }

// OnlyOnDisk reports whether the file exists, and git has no blob of it.
func (v Version) OnlyOnDisk() bool { return v.Exists() && v.Blob == "" }

// IsRename reports whether the two sides have different names.
func (c Change) IsRename() bool { return c.Old.Name != c.New.Name }

// IsSubmodule reports whether the change is to the commit at which a submodule stands.
func (c Change) IsSubmodule() bool { return c.Old.Mode == SubmoduleMode || c.New.Mode == SubmoduleMode }

// Changes lists the files of the whole repository that differ between from and to, or the index if
// to is "". A file in conflict has no new side. It uses git's plumbing, which no configuration changes.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	return r.changes(ctx, append(compare(from, to), "--find-renames"))
}

// Differences is Changes without the search for renames, so it reads no file's content.
func (r *Repo) Differences(ctx context.Context, from, to string) ([]Change, error) {
	return r.changes(ctx, append(compare(from, to), "--no-renames"))
}

func compare(from, to string) []string {
	if to == "" {
		return []string{"diff-index", "--cached", "--ita-invisible-in-index", from}
	}
	return []string{"diff-tree", from, to}
}

func (r *Repo) changes(ctx context.Context, command []string, pathspecs ...string) ([]Change, error) {
	options := []string{"-r", "-z", "--raw", "--ignore-submodules=dirty", "--"}
	output, _, err := r.output(ctx, "", slices.Concat(command, options, pathspecs)...)
	if err != nil {
		return nil, err
	}
	return parseChanges(fields(output))
}

// parseChanges reads records such as ":100644 100644 hash hash R90", each followed by its names.
func parseChanges(records []string) ([]Change, error) {
	var changes []Change
	for len(records) > 0 {
		words := strings.Fields(strings.TrimPrefix(records[0], ":"))
		names := 1
		if len(words) == 5 && words[4][0] == 'R' {
			names = 2
		}
		if len(words) != 5 || len(records) <= names {
			return nil, fmt.Errorf("git printed the record %.100q, which cannot be read", records[0])
		}
		changes = append(changes, Change{
			Old: Version{Name: records[1], Mode: unlessZero(words[0]), Blob: unlessZero(words[2])},
			New: Version{Name: records[names], Mode: unlessZero(words[1]), Blob: unlessZero(words[3])},
		})
		records = records[1+names:]
	}
	return changes, nil
}

func unlessZero(digits string) string {
	if strings.Trim(digits, "0") == "" {
		return ""
	}
	return digits
}
