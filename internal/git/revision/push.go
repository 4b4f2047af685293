package revision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"claudecode-mcp/internal/git"
)

// ErrNothingNew says that a pushed ref brings no commit, as a tag of a pushed commit or of a file does not.
var ErrNothingNew = errors.New("the push brings no new commit")

// Push is one ref that is about to be pushed.
type Push struct {
	// Remote is a name or an address, and Ref is the full name there.
	Remote, Ref string
	// Old is what the remote has, and New what it is to get.
	Old, New string
	// Earlier are the values of New that the same push has had reviewed.
	Earlier []string
}

// Resolve gives the work that the push adds.
func (p Push) Resolve(ctx context.Context, repo *git.Repo) (Comparison, error) {
	head, headErr := repo.Commit(ctx, "HEAD")
	tip, tipErr := repo.Commit(ctx, p.New)
	branches, branchesErr := repo.Branches(ctx)
	if err := cmp.Or(headErr, tipErr, branchesErr); err != nil || tip == "" {
		return Comparison{}, cmp.Or(err, ErrNothingNew)
	}
	r := &resolver{repo, head, newBranchSet(branches, repo.Remotes())}
	// Only what a remote has can be left out, and the one that is pushed to counts under any name.
	maps.DeleteFunc(branches, func(ref string, _ git.Branch) bool { return git.IsLocalBranch(ref) })
	r.branches.remotes = append(r.branches.remotes, p.Remote)
	c, err := work{r, []string{tip}, git.ShortName(p.Ref)}.pushed(ctx, p)
	if err == nil && c.From == c.To {
		return c, ErrNothingNew
	}
	c.Head = head
	c.CanResume = false // The next push starts here by itself.
	return c, err
}

func (w work) pushed(ctx context.Context, p Push) (Comparison, error) {
	bases := w.branches.shared()
	// Where a force push replaces commits that were never fetched, the ref counts as new.
	old, _ := w.repo.Commit(ctx, p.Old)
	if old != "" && git.IsLocalBranch(p.Ref) {
		unshared, err := w.repo.Walk(ctx, []string{old}, commitsOf(bases))
		if err != nil {
			return Comparison{}, err
		}
		if len(unshared) > 0 {
			return w.since(ctx, base{git.Branch{Commit: old}, "the last push"})
		}
		return w.beyondOrAll(ctx, bases) // All work since would include what others have published.
	}
	for _, ref := range slices.Sorted(maps.Keys(w.branches.Branches)) {
		if branch := w.branches.Branches[ref]; git.RemoteOf(ref) == p.Remote && branch.Target == "" {
			bases = append(bases, base{branch, git.ShortName(ref)})
		}
	}
	for _, name := range append([]string{old}, p.Earlier...) {
		if commit, _ := w.repo.Commit(ctx, name); commit != "" {
			bases = append(bases, base{git.Branch{Commit: commit}, "what is pushed"})
		}
	}
	return w.beyondOrAll(ctx, bases)
}
