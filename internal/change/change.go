// Package change makes the diff that a model is given: the change that was meant, with its commit
// messages, a table of its files, and numbered hunks. Bulk is a row in that table, and not text.
package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const (
	maxPatchBytes = 64 << 10
	// UsualRoom is what a diff in a message may take.
	UsualRoom = 512 << 10
)

// ErrEmpty is the cause of a diff in which nothing has changed.
var ErrEmpty = errors.New("there is nothing to send")

// Request says what to compare.
type Request struct {
	Form      string
	Pathspecs []string
	// Room is the size that the diff is cut down to. It is 0 if Claude has no tools to fetch the rest.
	Room int
	// Limit is the most bytes that any one patch may have.
	Limit int
}

func (r Request) canFetch() bool { return r.Room > 0 }

// Diff is a change, ready to be sent.
type Diff struct {
	Text string
	// Summary tells the caller what was compared.
	Summary string
	// Checkout tells Claude how the files on disk differ from the new side. It changes more often than Text.
	Checkout string
	// Unlisted is what Claude must be told beside Text, and NotShown what the table in Text says already.
	Unlisted omit.List
	NotShown omit.List
	Files    []File

	differ *differ
}

// File is one row of the table.
type File struct {
	Name string
	Path string
	// Bytes is the size of its patch, if that is shown.
	Bytes int
	// TooLarge is set if it is left out for its size alone, and OverLimit if it had to be sent all the same.
	TooLarge  bool
	OverLimit bool
	// OnDisk is set if the file on disk is the new side's, and Commit if that side is a commit.
	OnDisk bool
	Commit string
}

// differ holds what is known of a change while its diff is made.
type differ struct {
	*Scope
	Comparison
	request Request

	files   []*file
	commits []git.Commit
	branch  string
	// newFolders counts the files of each untracked folder that has too many.
	newFolders map[string]int
	unlisted   omit.List
	// everywhere and status cover the whole repository. Each is read only where it is needed.
	everywhere []git.Change
	status     []git.Status
}

// Make fails for a diff that has nothing to send.
func Make(ctx context.Context, policy *access.Policy, request Request) (*Diff, error) {
	scope, err := NewScope(ctx, policy, request.Pathspecs)
	if err != nil {
		return nil, err
	}
	comparison, err := Resolve(ctx, scope.Repo, request.Form)
	if err != nil {
		return nil, err
	}
	d := &differ{Scope: scope, Comparison: comparison, request: request, newFolders: map[string]int{}}
	if err := d.collect(ctx); err != nil {
		return nil, err
	}
	d.dropClosed()
	if len(d.files) == 0 && len(d.newFolders) == 0 {
		return nil, d.empty(ctx)
	}
	slices.SortStableFunc(d.files, func(a, b *file) int { return strings.Compare(a.name, b.name) })

	diff := &Diff{Text: d.render(), Summary: d.summary(), Checkout: d.checkout(), differ: d}
	uncommitted := map[string]bool{}
	for _, name := range d.uncommitted() {
		uncommitted[name] = true
	}
	for _, f := range d.files {
		diff.list(f, d.Tip == d.head && !uncommitted[f.name])
	}
	for folder := range d.newFolders {
		diff.NotShown.Add(folder+"/", omit.NewFolder)
	}
	diff.Unlisted = d.unlisted
	return diff, nil
}

// dropClosed takes the files that may not be sent out of the table, and notes them.
func (d *differ) dropClosed() {
	d.files = slices.DeleteFunc(d.files, func(f *file) bool {
		if f.closed != nil && d.covers(f.New.Name) {
			d.unlisted.Add(f.name, f.closed)
		}
		return f.closed != nil
	})
	for _, entry := range d.status {
		if d.Staged && entry.Conflicted() && d.covers(entry.Name) {
			d.unlisted.Add(d.Shown(entry.Name), omit.Conflict)
		}
	}
}

func (diff *Diff) list(f *file, onDisk bool) {
	tooLarge := errors.Is(f.notShown, omit.TooLarge)
	mustBeSent := f.named || !diff.differ.request.canFetch()
	diff.Files = append(diff.Files, File{
		Name:      f.name,
		Path:      f.place.Path,
		Bytes:     len(f.patch),
		TooLarge:  tooLarge,
		OverLimit: tooLarge && mustBeSent,
		OnDisk:    onDisk,
		Commit:    diff.differ.To,
	})
	if f.notShown != nil {
		diff.NotShown.Add(f.name, f.notShown)
	} else {
		diff.differ.unlisted.AddChanges(f.name, f.Cleaner)
	}
}

func (d *differ) compared() string {
	if len(d.request.Pathspecs) == 0 {
		return d.description
	}
	return d.description + ", limited to " + text.Clip(strings.Join(d.request.Pathspecs, " "), 300)
}

func (d *differ) summary() string {
	count := len(d.files)
	for _, files := range d.newFolders {
		count += files
	}
	summary := fmt.Sprintf("Diff of %s, in %s on branch %s: %s.",
		d.compared(), d.Repo.Dir, cmp.Or(d.branch, "(none: HEAD is detached)"), text.Count(count, "file"))
	if unchanged := d.unchangedPaths(); len(unchanged) > 0 && count > 0 {
		summary += fmt.Sprintf(" Nothing is sent of %s.", omit.Names(unchanged))
	}
	if uncommitted := d.uncommitted(); len(uncommitted) > 0 && d.Tip == d.head {
		summary += fmt.Sprintf(" It leaves out uncommitted changes to %s.", omit.Names(uncommitted))
	}
	if outside := d.outside(); outside > 0 {
		summary += fmt.Sprintf(" It leaves out changes to %s outside that folder.", text.Count(outside, "file"))
	}
	return summary
}

// unchangedPaths are the plain pathspecs that match nothing, as a misspelt one does.
func (d *differ) unchangedPaths() []string {
	var unchanged []string
	for _, name := range d.named {
		matches := func(f *file) bool { return paths.Holds(name, f.New.Name) || paths.Holds(name, f.Old.Name) }
		if !isGlob(name) && !slices.ContainsFunc(d.files, matches) {
			unchanged = append(unchanged, d.Shown(name))
		}
	}
	return unchanged
}

func isGlob(pathspec string) bool { return strings.ContainsAny(pathspec, "*?[") }

// uncommitted names the files whose changes on disk the diff does not cover.
func (d *differ) uncommitted() []string {
	var names []string
	for _, entry := range d.status {
		covered := d.WorkingTree() || d.Staged && !entry.Unstaged()
		if !covered && d.covers(entry.Name) {
			names = append(names, d.Shown(entry.Name))
		}
	}
	return names
}

// outside counts the changed files that lie outside the project's folder.
func (d *differ) outside() int {
	names := map[string]bool{}
	for _, change := range d.everywhere {
		onlyTouched := change.Status == 'M' && change.New.Blob == "" // If it has changed, the status says so.
		if !onlyTouched && !d.covers(change.New.Name) {
			names[change.New.Name] = true
		}
	}
	for _, entry := range d.status {
		if d.WorkingTree() && !d.covers(entry.Name) {
			names[entry.Name] = true
		}
	}
	return len(names)
}

func (d *differ) checkout() string {
	var remarks []string
	if d.Repo.Dir != d.policy.Project {
		remarks = append(remarks, fmt.Sprintf("The diff is of %s. Read its files there.", d.Repo.Dir))
	}
	rev := fmt.Sprintf("%.8s", d.To)
	if d.Staged {
		rev = "staged"
	}
	cure := ""
	if d.request.canFetch() {
		cure = fmt.Sprintf(" Read and Grep show what is on disk. For the diff's version use the git tool: show or grep, with rev %s.", rev)
	}
	if uncommitted := d.uncommitted(); d.Tip != d.head {
		remarks = append(remarks, "The checkout is not the diff's new side."+cure)
	} else if len(uncommitted) > 0 {
		remarks = append(remarks, "On disk these differ from the diff's new side: "+omit.Names(uncommitted)+"."+cure)
	}
	return strings.Join(remarks, "\n")
}

// DiffersOnDisk holds the path of each file that is not, on disk, as the new side has it.
func (diff *Diff) DiffersOnDisk(ctx context.Context) (map[string]bool, error) {
	d := diff.differ
	differs := map[string]bool{}
	for _, name := range d.uncommitted() {
		differs[paths.From(d.policy.Project, name)] = true
	}
	if d.head == "" || d.Tip == d.head {
		return differs, nil
	}
	changes, err := d.Repo.Changes(ctx, git.Sides{From: d.head, To: d.Tip})
	for _, change := range changes {
		differs[d.Path(change.Old.Name)] = true
		differs[d.Path(change.New.Name)] = true
	}
	return differs, err
}

func (d *differ) empty(ctx context.Context) error {
	if len(d.unlisted) > 0 {
		return fmt.Errorf("none of its changes can be sent. %s\n%s\nTo send a likely secret all the same, name it in `files` and leave out the diff", d.summary(), d.unlisted)
	}
	for _, name := range d.named {
		if !isGlob(name) && !paths.Exists(d.Path(name)) {
			return fmt.Errorf("there is no path %s. Check it: paths start at %s", omit.Label(d.Shown(name)), d.policy.Project)
		}
	}
	cures := []string{"Use HEAD for uncommitted changes, the branch that this one left for all work since, or HEAD^! for the last commit"}
	if d.WorkingTree() && d.From == d.head {
		cures[0] = "Name the branch that this one left for all work since, or use HEAD^! for the last commit"
	}
	for _, dir := range d.policy.Worktrees() {
		if dir != d.Repo.Dir && d.hasWork(ctx, dir) {
			cures = append(cures, fmt.Sprintf("Another worktree has changes: use %s -- %s", cmp.Or(d.request.Form, "HEAD"), shellWord(dir)))
		}
	}
	return fmt.Errorf("%w. %s\n%s", ErrEmpty, d.summary(), strings.Join(cures, ".\n"))
}

// hasWork reports whether the same form would find anything in another worktree.
func (d *differ) hasWork(ctx context.Context, dir string) bool {
	repo, err := d.policy.Repo(ctx, dir)
	if err != nil {
		return false
	}
	theirs, err := Resolve(ctx, repo, d.request.Form)
	if err != nil {
		return false
	}
	hasCommits := theirs.Tip != theirs.From && theirs.Tip != d.Tip
	return hasCommits || theirs.To == "" && d.hasChanges(ctx, dir)
}
