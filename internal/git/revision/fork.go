package revision

import (
	"context"
	"errors"
	"slices"

	"claudecode-mcp/internal/git"
)

var (
	errUnrelated = errors.New("the two sides have no commit in common. Check that both are of this project")
	errShallow   = errors.New("this shallow clone lacks the commit at which the branches parted. " +
		"Run `git fetch --unshallow`")
)

// fork is where some tips have left some bases.
type fork struct {
	// points are the latest commits that both have. There are none if they are unrelated.
	points []string
	// own are the commits that only the tips have.
	own []git.Node
}

func (r *resolver) findFork(ctx context.Context, tips, bases []string) (fork, error) {
	own, err := r.repo.Walk(ctx, tips, bases)
	if err != nil {
		return fork{}, err
	}
	isOwn := map[string]bool{}
	reached := slices.Clone(tips)
	for _, node := range own {
		isOwn[node.ID] = true
		reached = append(reached, node.Parents...)
	}
	points, err := r.repo.Latest(ctx, slices.DeleteFunc(reached, func(id string) bool { return isOwn[id] }))
	return fork{points, own}, err
}

// whyNoFork is the error for a fork that has no points.
func (r *resolver) whyNoFork() error {
	if r.repo.IsShallow() {
		return errShallow
	}
	return errUnrelated
}

// holders returns the bases that have a point of a fork with them.
func (r *resolver) holders(ctx context.Context, bases []base, point string) ([]base, error) {
	if len(slices.Compact(commitsOf(bases))) == 1 {
		return bases, nil
	}
	later, err := r.repo.Descendants(ctx, commitsOf(bases), point)
	holds := map[string]bool{point: true}
	for _, node := range later {
		holds[node.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(bases), func(b base) bool { return !holds[b.Commit] }), err
}

// movedOn is the value of Comparison.Bases. If two different branches hold the fork, nothing tells which
// was left, and a backport to one must not count as done because the other has it.
func movedOn(holders []base, point string) []string {
	var tips []string
	for _, holder := range holders {
		if git.BranchName(holder.Ref) != git.BranchName(holders[0].Ref) {
			return nil
		}
		if holder.Commit != point && !slices.Contains(tips, holder.Commit) {
			tips = append(tips, holder.Commit)
		}
	}
	return tips
}
