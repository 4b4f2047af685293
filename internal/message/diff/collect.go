package diff

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"claudecode-mcp/internal/git"
)

// inventory is what git says of a change. The policy has not judged it yet.
type inventory struct {
	// entries are those that the scope selects.
	entries []entry
	commits []git.Commit
	branch  string
	// outside counts the changed files that lie outside the scope's folder.
	outside int
	// uncommitted names the selected files whose changes on disk the diff does not cover.
	uncommitted []string
	// otherInHead names the files that HEAD has otherwise than the new side.
	otherInHead []string
	// onBase holds the versions that the base branch has got since this branch left it.
	onBase map[git.Version]bool
	// dirtyNested names the submodules and nested repositories that have changes of their own.
	dirtyNested []string
}

// entry is a file that differs between the two sides.
type entry struct {
	git.Change
	// label is set for the entries of Comparison.Extra.
	label       string
	isUntracked bool
	// mayBeRestored is set if the file on disk undoes a change that git has recorded.
	mayBeRestored bool
	// obstacle tells why its content is out of reach.
	obstacle error
	// members is set if the entry stands for a whole untracked folder.
	members []string
}

// answers are git's, for the whole repository.
type answers struct {
	changes, extra []git.Change
	checkout
}

func collect(ctx context.Context, s subject) (inventory, error) {
	found := inventory{onBase: map[git.Version]bool{}}
	told, err := askGit(ctx, s, &found)
	if err != nil {
		return found, err
	}
	all := entriesOf(told.changes, "")
	if s.WorkingTree() {
		all = told.overlay(all)
		found.dirtyNested = dirtyNested(ctx, s, told.files)
	} else {
		found.uncommitted = slices.DeleteFunc(told.uncommitted(s.Staged), func(name string) bool { return !s.Selects(name) })
	}
	if s.Staged {
		all = told.withConflicts(all)
	}
	for _, e := range append(all, entriesOf(told.extra, s.ExtraLabel)...) {
		if s.Selects(e.New.Name) || s.Selects(e.Old.Name) {
			found.entries = append(found.entries, e)
		} else if !s.Covers(e.New.Name) {
			found.outside++
		}
	}
	found.entries = groupNewFolders(found.entries, told.files, s.Named())
	return found, context.Cause(ctx)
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
		found.branch, err = s.Repo.CurrentBranch(ctx)
		if query := s.Commits; err == nil && query.Tip != "" {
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
			found.otherInHead = append(found.otherInHead, change.New.Name)
		}
		return err
	})
	return told, group.Wait()
}

func entriesOf(changes []git.Change, label string) []entry {
	var entries []entry
	for _, change := range changes {
		entries = append(entries, entry{Change: change, label: label})
	}
	return entries
}

func dirtyNested(ctx context.Context, s subject, files []git.File) []string {
	var names []string
	for _, file := range files {
		if file.Nested && s.Selects(file.Name) && (file.Untracked || hasChanges(ctx, s, s.Path(file.Name))) {
			names = append(names, file.Name)
		}
	}
	return names
}

// hasChanges reports whether the submodule at dir has uncommitted ones, or cannot tell.
func hasChanges(ctx context.Context, s subject, dir string) bool {
	if git.Root(dir) != dir { // It is not checked out.
		return false
	}
	repo, err := s.policy.Repo(ctx, dir)
	if err != nil {
		return true
	}
	state, err := readCheckout(ctx, repo)
	return err != nil || len(state.uncommitted(false)) > 0
}
