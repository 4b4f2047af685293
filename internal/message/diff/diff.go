// Package diff makes the diff that a model is given: the change that was meant, with its commit
// messages, a table of the files that are not shown, and numbered hunks.
//
// Make works in four steps, each of which returns a value: collect asks git what has changed, judge
// asks the policy, readPatches compares the files and keeps what fits, and render writes the text.
package diff

import (
	"context"
	"errors"
	"fmt"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/git/revision"
	"claudecode-mcp/internal/message/omit"
)

// ErrEmpty is the cause of a diff in which nothing has changed, or nothing that may be sent.
var ErrEmpty = errors.New("there is nothing to send")

// Request says what to compare.
type Request struct {
	Form      string
	Pathspecs []string
	Room      Room
}

// Diff is a change, ready to be sent.
type Diff struct {
	Text  string
	Files []File
	// Summary tells the caller what was compared.
	Summary string
	// Sequel, if set, is the form for the work that comes after a complete review of this diff.
	Sequel string
	// Checkout tells Claude how the files on disk differ from the new side. It changes more often than Text.
	Checkout string
	// DiffersOnDisk holds the paths of those files.
	DiffersOnDisk map[string]bool
	// Unlisted is what Claude must be told beside Text, and NotShown what the table in Text says already.
	Unlisted, NotShown omit.List
}

// File is one that has changed.
type File struct {
	// Name is as it is shown. That of a large untracked folder ends in "/".
	Name, Path string
	// Blob is the new version, if git has it. OnDisk is set if the file on disk is that version.
	Blob   string
	OnDisk bool
	// Patch is the zero value if the file could not be compared.
	Patch Patch
	// IsUnsent is set for changed source whose patch is not in Text.
	IsUnsent bool
	// IsOverLimit is set if the patch had to be in Text, and does not fit.
	IsOverLimit bool

	stamp stamp
	// canBeNamed is set if a diff that names the file would show it.
	canBeNamed bool
}

// Patch describes the hunks of one file.
type Patch struct {
	// ID is the same wherever the same hunks are shown.
	ID    [32]byte
	Bytes int
	// Start is its offset in Diff.Text, or 0 if it is not shown.
	Start int
	// NewLines counts the lines of the new version.
	NewLines int
}

// subject is the change that a request means.
type subject struct {
	*scope.Scope
	revision.Comparison
	request Request
	policy  *access.Policy
}

// Make fails with ErrEmpty for a diff that has nothing to send.
func Make(ctx context.Context, policy *access.Policy, request Request) (*Diff, error) {
	selected, err := scope.Open(ctx, policy, request.Pathspecs)
	if err != nil {
		return nil, err
	}
	defer selected.Repo.Close()
	comparison, err := revision.Resolve(ctx, selected.Repo, request.Form)
	if err != nil {
		return nil, err
	}
	diff, err := subject{selected, comparison, request, policy}.make(ctx)
	if errors.Is(err, git.ErrMissingObject) && comparison.Merge.Commit == "" {
		return nil, fmt.Errorf("%w: `git diff --stat %.12s %.12s`", err, comparison.From, comparison.To)
	}
	return diff, err
}

func (s subject) make(ctx context.Context) (*Diff, error) {
	found, err := collect(ctx, s)
	if err != nil {
		return nil, err
	}
	files, closed, err := judge(ctx, s, found)
	if err != nil {
		return nil, err
	}
	if err := readPatches(ctx, s, files); err != nil {
		return nil, err
	}
	diff := render(s, found, files, closed)
	return diff, checkNotEmpty(s, diff, files)
}
