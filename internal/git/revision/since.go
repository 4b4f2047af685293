package revision

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"claudecode-mcp/internal/git"
)

// since compares the work with start, and leaves out what the shared branches have brought since.
func (w work) since(ctx context.Context, start base) (Comparison, error) {
	shared := commitsOf(w.branches.shared())
	starts := []string{start.Commit}
	unshared, err := w.repo.Walk(ctx, starts, shared)
	if err != nil {
		return Comparison{}, err
	}
	if start.isBranch() || len(unshared) == 0 { // What it has gained since the work left it would show reversed.
		left, err := w.findFork(ctx, w.tips, starts)
		if len(left.points) == 0 {
			return Comparison{}, cmp.Or(err, w.whyNoFork())
		}
		starts = left.points
	}
	brought, err := w.brought(ctx, starts, shared)
	if err != nil {
		return Comparison{}, err
	}
	points, err := w.repo.Latest(ctx, slices.Concat(starts, brought))
	if err != nil {
		return Comparison{}, err
	}
	c, err := w.after(ctx, points, fmt.Sprintf("%s (%.8s)", start.name, starts[0]))
	c.Commits.Earlier = starts[0]
	if !slices.Equal(points, starts) {
		c.Description += ", without what the shared branches have brought since"
	}
	return c, err
}

// brought returns where the work has left the shared branches, if what those have gained since starts
// can be left out.
func (w work) brought(ctx context.Context, starts, shared []string) ([]string, error) {
	if len(shared) == 0 {
		return nil, nil
	}
	reviewed, err := w.findFork(ctx, starts, shared)
	if len(reviewed.own) == 0 { // A shared branch holds the start, as it does a release. All work since is meant.
		return nil, err
	}
	left, err := w.findFork(ctx, w.tips, shared)
	if haveCommonOrigin(reviewed.own, left.own) { // The start is still unshared, and so is all that came after it.
		return left.points, err
	}
	for _, point := range left.points {
		if mayHave, err := w.mayHaveLaterWork(ctx, point, starts[0], reviewed); mayHave || err != nil {
			return nil, err
		}
	}
	return left.points, err
}

// mayHaveLaterWork reports whether work that came after start may have reached a shared commit, by a
// rebase or a squash.
func (w work) mayHaveLaterWork(ctx context.Context, shared, start string, reviewed fork) (bool, error) {
	gained, err := w.repo.Walk(ctx, []string{shared}, []string{start})
	if err != nil || len(reviewed.points) == 0 {
		return true, err
	}
	if haveCommonOrigin(reviewed.own, gained) { // It was rebased. Exact copies of its commits are not listed.
		mine := []string{reviewed.own[0].Author.Name, w.repo.User().Name}
		isMine := func(commit git.Commit) bool { return slices.Contains(mine, commit.Author) }
		later, err := w.repo.Log(ctx, git.LogQuery{Tip: shared, Earlier: start, Keep: isMine, Limit: 1})
		return len(later) > 0, err
	}
	// Of a squash, only its files are left to tell.
	ours, ourErr := w.repo.Differences(ctx, reviewed.points[0], start)
	theirs, theirErr := w.repo.Differences(ctx, reviewed.points[0], shared)
	isOurs := map[string]bool{}
	for _, change := range ours {
		isOurs[change.New.Name] = true
	}
	overlaps := slices.ContainsFunc(theirs, func(change git.Change) bool { return isOurs[change.New.Name] })
	return overlaps, cmp.Or(ourErr, theirErr)
}
