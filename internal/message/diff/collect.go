package diff

import (
	"context"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// inventory is what git says of a change. The policy has not judged it yet.
type inventory struct {
	// entries are those that the scope selects.
	entries []entry
	// nested are the repositories in which the change may go on.
	nested []entry
	// folders has that of each entry which is printed as part of one, by its name.
	folders map[string]folder
	commits []git.Commit
	branch  string
	// outside counts the changed files that lie outside the scope's folder.
	outside int
	// uncommitted names the selected files whose changes on disk the diff does not cover.
	uncommitted []string
	// hasUncommitted is set if the diff covers work that no commit has.
	hasUncommitted bool
	// differsOnDisk holds the paths of the files that are otherwise on disk than on the new side.
	differsOnDisk map[string]bool
	replaced      map[string]git.Version
	// onBase holds the versions that the base branch has got since this branch left it.
	onBase map[git.Version]bool
}

// entry is a file that differs between the two sides.
type entry struct {
	git.Change
	git.Attributes
	// label is set for the entries of Comparison.Extra.
	label       string
	isUntracked bool
	// mayBeRestored is set if the file on disk undoes a change that git has recorded.
	mayBeRestored bool
	// obstacle tells why its content is out of reach.
	obstacle error
}

// answers are git's, for the whole repository.
type answers struct {
	changes, extra []git.Change
	checkout
}

func collect(ctx context.Context, s subject) (inventory, error) {
	found := inventory{onBase: map[git.Version]bool{}, differsOnDisk: map[string]bool{}}
	told, err := askGit(ctx, s, &found)
	if err != nil {
		return found, err
	}
	if err := checkNotIgnored(ctx, s, told); err != nil {
		return found, err
	}
	all, err := allEntries(ctx, s, told)
	if err != nil {
		return found, err
	}
	for _, e := range all {
		if s.Selects(e.New.Name) || s.Selects(e.Old.Name) {
			found.entries = append(found.entries, e)
		}
		if !s.Covers(e.New.Name) || !s.Covers(e.Old.Name) {
			found.outside++
		}
	}
	found.replaced = replacedVersions(s, told.changes)
	found.nested = nestedRepositories(s, all, told.files)
	found.folders = largeNewFolders(s, found.entries, told.files)
	if s.WorkingTree() {
		found.hasUncommitted = slices.ContainsFunc(told.uncommitted(false), s.isOpen)
		return found, nil
	}
	for _, name := range told.uncommitted(s.Staged) {
		found.differsOnDisk[s.Path(name)] = true
		if s.Selects(name) {
			found.uncommitted = append(found.uncommitted, name)
		}
	}
	return found, nil
}

// allEntries covers the whole repository, so that a narrower diff finds the same moves.
func allEntries(ctx context.Context, s subject, told answers) ([]entry, error) {
	all := entriesOf(told.changes, "")
	if s.WorkingTree() {
		all = told.overlay(all)
	}
	if s.Staged {
		all = told.withConflicts(all)
	}
	all = append(all, entriesOf(told.extra, s.ExtraLabel)...)
	all, err := withAttributes(ctx, s, append(all, keptEntries(s, all)...))
	if err != nil || !s.WorkingTree() {
		return all, err
	}
	all, err = withDiskBlobs(ctx, s, all)
	if err != nil {
		return nil, err
	}
	return withMoves(ctx, s, all)
}

func withAttributes(ctx context.Context, s subject, entries []entry) ([]entry, error) {
	var names []string
	changesAttributes := false
	for _, e := range entries {
		names = append(names, e.New.Name)
		changesAttributes = changesAttributes || path.Base(e.New.Name) == access.AttributesFile
	}
	attributes, err := s.Repo.Attributes(ctx, names)
	for i, e := range entries {
		entries[i].Attributes = attributes[e.New.Name]
		if changesAttributes { // A change must not call itself generated.
			entries[i].Generated = false
		}
	}
	return entries, err
}

// askGit runs its commands side by side. It puts what needs no more work into found.
func askGit(ctx context.Context, s subject, found *inventory) (told answers, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		told.changes, err = s.Repo.Changes(ctx, s.From, s.To)
		if err == nil && s.ExtraLabel != "" {
			told.extra, err = s.Repo.Changes(ctx, s.Extra.From, s.Extra.To)
		}
		return err
	})
	group.Go(func() (err error) {
		told.checkout, err = readCheckout(ctx, s.Repo.AtRoot())
		return err
	})
	group.Go(func() (err error) {
		if s.isNested {
			return nil
		}
		found.branch, err = s.Repo.CurrentBranch(ctx)
		if query := s.Commits; err == nil && query.Tip != "" && s.request.earlier == nil {
			query.Pathspecs = s.Pathspecs()
			query.Limit = maxCommits + 1
			found.commits, err = s.Repo.Log(ctx, query)
		}
		return err
	})
	group.Go(func() error {
		for _, base := range s.Bases {
			changes, err := s.Repo.Differences(ctx, s.From, base)
			if err != nil {
				return err
			}
			for _, change := range changes {
				found.onBase[change.New] = true
			}
		}
		return nil
	})
	group.Go(func() error {
		if s.Head == "" || s.Tip == s.Head {
			return nil
		}
		changes, err := s.Repo.Differences(ctx, s.Head, s.Tip)
		for _, change := range changes {
			found.differsOnDisk[s.Path(change.New.Name)] = true
		}
		return err
	})
	err = group.Wait()
	return told, err
}

// checkNotIgnored refuses a project of which the repository around it sees no file. Its diff would always be empty.
func checkNotIgnored(ctx context.Context, s subject, told answers) error {
	isListed := slices.ContainsFunc(told.files, func(file git.File) bool { return s.Covers(file.Name) })
	hasChanged := slices.ContainsFunc(told.changes, func(change git.Change) bool { return s.Covers(change.New.Name) })
	if isListed || hasChanged || s.Repo.Dir == s.Repo.Root {
		return nil
	}
	isIgnored, err := s.Repo.IgnoresDir(ctx)
	if !isIgnored {
		return err
	}
	return fmt.Errorf("the repository in %s ignores the folder %s, so git knows of no change there. "+
		"Use `files`, or work in a checkout of git's own, such as a worktree", s.Repo.Root, s.Repo.Dir)
}

func entriesOf(changes []git.Change, label string) []entry {
	var entries []entry
	for _, change := range changes {
		entries = append(entries, entry{Change: change, label: label})
	}
	return entries
}

// unreadEntry stands for something that is only listed.
func unreadEntry(name string, why error) entry {
	version := git.Version{Name: name, Mode: git.PlainMode}
	return entry{Change: git.Change{Old: version, New: version}, obstacle: why}
}

// keptEntries are the conflicts whose settlement does not differ from the automatic merge. That merge
// keeps a file which one side has deleted, so a dropped deletion would not show.
func keptEntries(s subject, all []entry) []entry {
	differs := map[string]bool{}
	for _, e := range all {
		if e.label == s.ExtraLabel {
			differs[e.Old.Name] = true
		}
	}
	var kept []entry
	for _, name := range s.Merge.Conflicted {
		if !differs[name] {
			kept = append(kept, unreadEntry(name, omit.OneSide))
		}
	}
	return kept
}
