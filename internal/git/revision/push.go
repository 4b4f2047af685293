package revision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"claudecode-mcp/internal/git"
)

// ErrNoCommit says that a pushed ref is something else, such as a tag of a file.
var ErrNoCommit = errors.New("it is no commit")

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
		return Comparison{}, cmp.Or(err, ErrNoCommit)
	}
	r := &resolver{repo, head, newBranchSet(branches, repo.Remotes())}
	c, err := work{r, []string{tip}, git.ShortName(p.Ref)}.pushed(ctx, p)
	c.Head = head
	c.CanResume = false // The next push starts here by itself.
	return c, err
}

func (w work) pushed(ctx context.Context, p Push) (Comparison, error) {
	// Where a force push replaces commits that were never fetched, the ref counts as new.
	if old, _ := w.repo.Commit(ctx, p.Old); old != "" && git.IsLocalBranch(p.Ref) {
		unshared, err := w.repo.Walk(ctx, []string{old}, commitsOf(w.branches.shared()))
		if err != nil {
			return Comparison{}, err
		}
		// So does a topic that has landed. All work since would include that of everybody.
		if len(unshared) > 0 || w.branches.hasSharedName(p.Ref) {
			return w.since(ctx, base{git.Branch{Commit: old}, "the last push"})
		}
	}
	bases := slices.DeleteFunc(w.branches.shared(), func(b base) bool { return git.IsLocalBranch(b.Ref) })
	for _, ref := range slices.Sorted(maps.Keys(w.branches.Branches)) {
		if branch := w.branches.Branches[ref]; git.RemoteOf(ref) == p.Remote && branch.Target == "" {
			bases = append(bases, base{branch, git.ShortName(ref)})
		}
	}
	for _, name := range append([]string{p.Old}, p.Earlier...) {
		if commit, _ := w.repo.Commit(ctx, name); commit != "" {
			bases = append(bases, base{git.Branch{Commit: commit}, "what is pushed"})
		}
	}
	return w.beyondOrAll(ctx, bases)
}
