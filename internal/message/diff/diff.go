// Package diff makes the diff that a model is given: the change that was meant, with its commit
// messages, a table of the files that are not shown, and numbered hunks.
//
// Make works in four steps, each of which returns a value: collect asks git what has changed, judge
// asks the policy, recordAll compares the files and makes a record of each, and render writes the text.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/git/revision"
	"claudecode-mcp/internal/message/omit"
)

var (
	// ErrEmpty is the cause of a diff in which nothing has changed, or nothing that may be sent.
	ErrEmpty = errors.New("there is nothing to send")
	// ErrUnsendable is the cause if there is source to review, and Claude can get at none of it.
	ErrUnsendable = errors.New("none of its changed source can be sent")
)

// Staged is the Diff.Rev of the index.
const Staged = "staged"

// Request says what to compare.
type Request struct {
	Form      string
	Pathspecs []string
	Room      Room
	// Review is set for the review command, to which a change of only images or bulk is empty.
	Review *Review

	// earlier is set by More.
	earlier *Diff
}

// WrittenForm is Form as a message spells it. No form at all means HEAD.
func (r Request) WrittenForm() string { return cmp.Or(r.Form, "HEAD") }

// Review says what the review command asks for.
type Review struct {
	// Push, if set, stands in for the form.
	Push *revision.Push
}

// Diff is a change, ready to be sent.
type Diff struct {
	Request Request
	// Dir is the folder that it covers. Rev is its new side: a commit, Staged, or "" for the disk.
	Dir, Rev string
	Text     string
	Files    []File
	// Summary tells the caller what was compared.
	Summary string
	// Sequel, if set, is the form for the work that comes after a complete review of this diff.
	Sequel string
	// Checkout tells Claude what it must know of the files on disk. It changes more often than Text.
	Checkout string
	// DiffersOnDisk holds the paths of the files that are otherwise on disk than on the new side.
	DiffersOnDisk map[string]bool
	// Replaced has, for a range, the old version of each file that it changes anywhere in the repository, by path.
	Replaced map[string]git.Version
	// Unlisted is what Claude must be told beside Text.
	Unlisted omit.List

	// patches has the start and the end of each in Text.
	patches map[patchID][2]int
}

// More asks for the patches of the same change that d does not show, narrowed by pathspecs if there are any.
func (d *Diff) More(pathspecs []string, room Room) Request {
	request := d.Request
	request.earlier = d
	request.Room = room
	if len(pathspecs) > 0 {
		request.Pathspecs = pathspecs
	}
	return request
}

// shows is false for a nil Diff.
func (d *Diff) shows(id patchID) bool { return d != nil && d.patches[id] != [2]int{} }

// OverLimit returns the files whose patch had to be in Text, and does not fit.
func (d *Diff) OverLimit() []File {
	return slices.DeleteFunc(slices.Clone(d.Files), func(f File) bool { return !d.Request.Room.isOverLimit(f) })
}

// Sent returns the files whose patch is in Text.
func (d *Diff) Sent() []File {
	return slices.DeleteFunc(slices.Clone(d.Files), func(f File) bool { return f.leftOut != nil })
}

// Touched has the path of each file that is listed by itself.
func (d *Diff) Touched() []string {
	var touched []string
	for _, f := range d.Files {
		if !f.isClosed && !f.isInFolder() {
			touched = append(touched, f.Path)
		}
	}
	return touched
}

// subject is the change that a request means, in one repository.
type subject struct {
	*scope.Scope
	revision.Comparison
	request Request
	policy  *access.Policy
	// isNested is set below the request's own repository, and folder if all there is printed as one row.
	isNested bool
	folder   folder
}

// Make fails with ErrEmpty for a diff that has nothing to send.
func Make(ctx context.Context, policy *access.Policy, request Request) (*Diff, error) {
	preferred := ""
	if request.earlier != nil {
		preferred = request.earlier.Dir
	}
	selected, err := scope.Open(ctx, policy, preferred, request.Pathspecs)
	if err != nil {
		return nil, err
	}
	defer selected.Repo.Close()
	comparison, err := request.resolve(ctx, selected.Repo)
	if err != nil {
		return nil, err
	}
	s := subject{Scope: selected, Comparison: comparison, request: request, policy: policy}
	found, files, err := s.records(ctx)
	if errors.Is(err, git.ErrMissingObject) && comparison.Merge.Commit == "" {
		return nil, fmt.Errorf("%w: `git diff --stat %.12s %.12s`", err, comparison.From, comparison.To)
	}
	if err != nil {
		return nil, err
	}
	diff := render(s, found, files)
	return diff, checkNotEmpty(s, diff, files)
}

// resolve gives a push the Form that comes nearest, for Claude and for a cure.
func (r *Request) resolve(ctx context.Context, repo *git.Repo) (revision.Comparison, error) {
	if r.Review == nil || r.Review.Push == nil {
		return revision.Resolve(ctx, repo, r.Form)
	}
	c, err := r.Review.Push.Resolve(ctx, repo)
	if errors.Is(err, revision.ErrNothingNew) {
		return c, fmt.Errorf("%w, since %w", ErrEmpty, err)
	}
	r.Form = fmt.Sprintf("%s..%.12s", c.From, c.To)
	if starts := c.Commits.Not; len(starts) > 0 {
		r.Form = fmt.Sprintf("%.12s..%.12s", starts[len(starts)-1], c.To)
	}
	return c, err
}

func (s subject) records(ctx context.Context) (inventory, []File, error) {
	found, err := collect(ctx, s)
	if err != nil {
		return found, nil, err
	}
	earlier, err := earlierPolicy(ctx, s, found.replaced)
	if err != nil {
		return found, nil, err
	}
	files, err := recordAll(ctx, s, judge(ctx, s, found, earlier))
	if err != nil {
		return found, nil, err
	}
	for _, e := range found.nested {
		inside, err := recordNested(ctx, s, e)
		if err != nil {
			return found, nil, err
		}
		files = s.request.Room.fit(append(files, inside...))
	}
	return found, files, nil
}
