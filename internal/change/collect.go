package change

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// maxNewFolder is the most files of an untracked folder that are shown.
const maxNewFolder = 100

// collect asks git for all that the diff needs, side by side.
func (d *differ) collect(ctx context.Context) error {
	var onDisk []git.File
	var unreadable, unlisted []git.Unreadable
	group, groupCtx := errgroup.WithContext(ctx)
	run := func(needed bool, work func(context.Context) error) {
		if needed {
			group.Go(func() error { return work(groupCtx) })
		}
	}
	run(true, func(ctx context.Context) (err error) {
		unreadable, err = d.Repo.Diff(ctx, d.Sides, d.Pathspecs, d.open)
		return err
	})
	run(d.WorkingTree(), func(ctx context.Context) (err error) {
		onDisk, unlisted, err = d.Repo.Files(ctx, d.Pathspecs...)
		return err
	})
	run(!d.IsWholeRepository(), func(ctx context.Context) (err error) {
		d.everywhere, err = d.Repo.Changes(ctx, d.Sides)
		return err
	})
	run(!d.WorkingTree() || d.Repo.Dir != d.Repo.Root, func(ctx context.Context) (err error) {
		d.status, err = d.Repo.Status(ctx)
		return err
	})
	run(true, d.readCommits)
	d.branch = git.CheckedOut(d.Repo.Root)
	run(d.branch == "", func(ctx context.Context) (err error) {
		d.branch, err = d.Repo.Branch(ctx)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}

	for _, item := range slices.Concat(unreadable, unlisted) {
		d.unlisted.Add(d.Shown(item.Name), item.Cause)
	}
	d.addUntracked(ctx, onDisk)
	d.pairMoves()
	return d.judgeAll(ctx)
}

func (d *differ) readCommits(ctx context.Context) (err error) {
	if d.Tip == "" || d.Tip == d.From {
		return nil
	}
	query := git.LogQuery{Tip: d.Tip, Not: d.From, Limit: maxCommits + 1}
	if !d.IsWholeRepository() {
		query.Pathspecs = d.Pathspecs
	}
	d.commits, err = d.Repo.Log(ctx, query)
	return err
}

// open starts a file's patch. Only what the policy admits by name is kept, whatever git prints.
func (d *differ) open(change git.Change) func([]byte) {
	f := &file{
		Change:  change,
		name:    d.Shown(change.New.Name),
		oldName: d.Shown(change.Old.Name),
		named:   slices.Contains(d.named, change.New.Name) || slices.Contains(d.named, change.Old.Name),
		limit:   maxPatchBytes,
	}
	f.next = 1
	if f.named || !d.request.canFetch() {
		f.limit = d.request.Limit
	}
	f.place, f.closed = d.Admit(change.New.Name)
	if f.closed == nil && change.Status == 'R' {
		_, f.closed = d.policy.Tracked(d.Path(change.Old.Name))
	}
	if change.IsSubmodule() {
		f.notShown = omit.InSubmodule
	} else if !f.named && change.Status == 'D' {
		f.notShown = omit.Deleted
	}
	d.files = append(d.files, f)
	return f.take
}

func (d *differ) addUntracked(ctx context.Context, onDisk []git.File) {
	large := largeNewFolders(onDisk)
	for _, entry := range onDisk {
		if entry.Nested && (entry.Untracked || d.hasChanges(ctx, d.Path(entry.Name))) {
			d.unlisted.Add(d.Shown(entry.Name), omit.InSubmodule)
		}
		if entry.Nested || !entry.Untracked {
			continue
		}
		folder := large[entry.Name]
		askedFor := slices.ContainsFunc(d.named, func(name string) bool { return paths.Holds(folder, name) })
		if folder != "" && !askedFor {
			d.newFolders[d.Shown(folder)]++
			continue
		}
		version := git.Version{Name: entry.Name}
		d.open(git.Change{Status: untracked, Old: version, New: version})
	}
}

// largeNewFolders maps each file in one to the topmost such folder: one in which git tracks nothing.
func largeNewFolders(onDisk []git.File) map[string]string {
	untracked := slices.DeleteFunc(slices.Clone(onDisk), func(entry git.File) bool { return !entry.Untracked })
	if len(untracked) <= maxNewFolder {
		return nil
	}
	tracked := map[string]bool{".": true}
	for _, entry := range onDisk {
		for dir := path.Dir(entry.Name); !entry.Untracked && !tracked[dir]; dir = path.Dir(dir) {
			tracked[dir] = true
		}
	}
	members := map[string][]string{}
	for _, entry := range untracked {
		top := ""
		for dir := path.Dir(entry.Name); !tracked[dir]; dir = path.Dir(dir) {
			top = dir
		}
		if top != "" {
			members[top] = append(members[top], entry.Name)
		}
	}
	large := map[string]string{}
	for folder, names := range members {
		if len(names) <= maxNewFolder {
			continue
		}
		for _, name := range names {
			large[name] = folder
		}
	}
	return large
}

// hasChanges reports whether the working tree at dir has uncommitted ones, or cannot tell.
func (d *differ) hasChanges(ctx context.Context, dir string) bool {
	if git.Root(dir) == d.Repo.Root { // A submodule that is not checked out.
		return false
	}
	repo, err := d.policy.Repo(ctx, dir)
	if err != nil {
		return true
	}
	status, err := repo.Status(ctx, ".")
	return err != nil || len(status) > 0
}

func (d *differ) judgeAll(ctx context.Context) error {
	var names []string
	for _, f := range d.files {
		names = append(names, f.New.Name)
	}
	attributes, err := d.Repo.Attributes(ctx, names)
	if err != nil {
		return err
	}
	// A narrowed diff shows a file that was moved into it as new.
	movedFrom := map[string]string{}
	for _, change := range d.everywhere {
		movedFrom[change.New.Name] = change.Old.Name
	}
	for _, f := range d.files {
		if old, ok := movedFrom[f.New.Name]; ok && f.closed == nil {
			_, f.closed = d.policy.Tracked(d.Path(old))
		}
		if f.closed == nil {
			d.judge(ctx, f, attributes[f.New.Name])
		}
	}
	return context.Cause(ctx)
}

func (d *differ) judge(ctx context.Context, f *file, attributes git.Attributes) {
	fromDisk := d.isFromDisk(f)
	if fromDisk && attributes.Unfiltered { // What is on disk may be the plain text of an encrypted file.
		f.closed = omit.NeedsFilter
		return
	}
	bulk := omit.Bulk(f.name, attributes)
	if bulk != nil && !f.named {
		f.leaveOut(bulk)
	} else {
		d.readContent(ctx, f)
	}
	isPureRename := f.Status == 'R' && f.added+f.removed == 0 && f.Old.Mode == f.New.Mode && !f.resaved
	if isPureRename && !errors.Is(f.notShown, omit.BinaryChange) {
		f.leaveOut(omit.Renamed)
	}
	if f.KeyLike && f.notShown == nil && f.closed == nil {
		f.closed = d.screen(ctx, f, fromDisk)
	}
}

// readContent completes a patch from the file itself, where git's is missing or would mislead.
func (d *differ) readContent(ctx context.Context, f *file) {
	if f.Status == untracked {
		d.readUntracked(ctx, f)
	}
	if d.gitMisreads(ctx, f) {
		d.compareAsText(ctx, f)
	}
	if !f.named && d.isMinified(ctx, f) {
		f.leaveOut(omit.Minified)
	}
}

// screen looks for a private key in both sides, as a hunk may show only its middle.
func (d *differ) screen(ctx context.Context, f *file, fromDisk bool) error {
	for _, blob := range []string{f.Old.Blob, f.New.Blob} {
		if blob == "" {
			continue
		}
		if err := d.ScreenBlob(ctx, f.place, blob); err != nil {
			return err
		}
	}
	if fromDisk {
		return d.policy.ScreenFile(f.place)
	}
	return nil
}

func (d *differ) readUntracked(ctx context.Context, f *file) {
	if target, err := os.Readlink(f.place.Path); err == nil { // git would store just this.
		f.New.Mode = git.LinkMode
		f.add([]byte(target))
		return
	}
	if omit.IsMedia(f.name) {
		f.leaveOut(omit.Media)
		return
	}
	var place access.Place
	place, f.closed = d.policy.Findable(f.place.Path)
	if f.closed != nil {
		return
	}
	_, err := excerpt.Scan(ctx, place.Read, excerpt.AllLines, func(_ int, line []byte) error {
		f.add(bytes.TrimSuffix(line, []byte("\n")))
		return f.notShown
	})
	if errors.Is(err, text.ErrTooLong) {
		err = omit.TooLarge
	}
	if err != nil {
		f.added = 0 // It has not been counted to its end.
		f.leaveOut(err)
	}
}
