package diff

import (
	"context"
	"errors"
	"slices"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/git/revision"
	"claudecode-mcp/internal/message/omit"
)

// nestedRepositories returns the submodules, and the repositories that lie in this one, in which the
// change may go on. A New.Blob of "" stands for the files on disk.
func nestedRepositories(s subject, entries []entry, files []git.File) []entry {
	var nested []entry
	for _, e := range entries {
		if e.New.Mode == git.SubmoduleMode && e.label == "" {
			nested = append(nested, e)
		}
	}
	if s.WorkingTree() {
		set := newEntrySet(nested)
		for _, file := range files {
			if file.Nested {
				e, _ := set.at(file.Version)
				e.New.Blob = ""
				e.isUntracked = file.Untracked
			}
		}
		nested = set.entries
	}
	worktrees := git.OtherWorktrees(s.Repo.Root)
	return slices.DeleteFunc(nested, func(e entry) bool {
		dir := s.Path(e.New.Name)
		return !s.Covers(e.New.Name) || git.Root(dir) != dir || slices.Contains(worktrees, dir)
	})
}

// recordNested makes a record of each file that has changed inside a nested repository and is not published.
func recordNested(ctx context.Context, s subject, e entry) ([]File, error) {
	files, err := recordUnpublished(ctx, s, e)
	if errors.Is(err, revision.ErrNotHere) {
		return nil, nil
	}
	isPublishedClone := e.isUntracked && len(files) == 0
	needsOwnRow := err != nil || isPublishedClone
	if !needsOwnRow || !s.Selects(e.New.Name) {
		return files, context.Cause(ctx)
	}
	if err == nil {
		err = omit.Published
	}
	return recordAll(ctx, s, admit(s, unreadEntry(e.New.Name, err)))
}

func recordUnpublished(ctx context.Context, s subject, e entry) ([]File, error) {
	repo, err := s.policy.Repo(ctx, s.Path(e.New.Name))
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	inner := subject{Scope: s.Inside(repo), request: s.request, policy: s.policy, isNested: true, folder: s.folder}
	if !s.isNested && !s.NamesPathIn(e.New.Name) {
		inner.folder = folder{s.Shown(e.New.Name) + "/", s.Shown(e.New.Name), omit.InSubmodule}
		if s.Repo.Dir == s.policy.Project { // The plain name would mean a diff of that repository's own.
			inner.folder.pathspec = ":/" + e.New.Name
		}
	}
	inner.Comparison, err = revision.Unpublished(ctx, repo, e.Old.Blob, e.New.Blob)
	if err != nil {
		return nil, err
	}
	_, files, err := inner.records(ctx)
	return files, err
}
