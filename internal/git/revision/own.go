package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"claudecode-mcp/internal/git"
)

// This file has the forms that mean the user's own work, committed or not.

// maxCommits bounds the search for copies of commits.
const maxCommits = 1000

func (r *resolver) auto(ctx context.Context) (Comparison, error) {
	if r.head != "" && r.defaultBranch() == "" {
		return Comparison{}, errors.New("no default branch is known here. " + r.cureForNoBase())
	}
	bases := r.defaultBases()
	if r.head == "" || len(bases) == 0 {
		c, err := r.uncommitted(ctx, false)
		c.Description += " (auto: no remote has the default branch)"
		return c, err
	}
	c, err := r.sinceFork(ctx, bases)
	if r.isOnDefault() {
		c.Description += " (auto: what is not pushed)"
		c.CanResume = c.From != r.head
	} else {
		c.Description += " (auto: that is the default branch)"
	}
	return c, err
}

// ownTips includes a merge that is under way. What that brings is on disk, and is not our work.
func (r *resolver) ownTips() []string {
	return append([]string{cmp.Or(r.head, "HEAD")}, r.repo.Merging()...)
}

func (r *resolver) sinceFork(ctx context.Context, bases []base) (Comparison, error) {
	fork, err := r.forkPoint(ctx, bases, r.ownTips()...)
	c := r.workAfter(fork.commit, fork.name)
	c.Bases = fork.tips
	return c, err
}

func (r *resolver) workAfter(commit, name string) Comparison {
	return Comparison{
		Sides:       git.Sides{From: commit},
		Tip:         r.head,
		Description: fmt.Sprintf("all work since %s (%.8s), committed or not", name, commit),
		Commits:     git.LogQuery{Tip: r.head, Not: []string{commit}},
		CanResume:   true,
	}
}

func (r *resolver) since(ctx context.Context, name string) (Comparison, error) {
	start, err := r.named(ctx, name)
	if err != nil {
		return Comparison{}, err
	}
	fork, err := r.forkPoint(ctx, []base{start}, r.ownTips()...)
	if err != nil {
		return Comparison{}, err
	}
	c := r.workAfter(start.Commit, name)
	if fork.commit == start.Commit {
		return r.withoutDefaultBranch(ctx, c, hashSyntax.MatchString(name))
	}
	isEarlierVersion, err := r.repo.WasTip(ctx, r.branches.Current().Ref, start.Commit)
	if err != nil {
		return Comparison{}, err
	}
	if isEarlierVersion { // It has been amended or rebased since.
		c.Commits = git.LogQuery{Tip: r.head, Earlier: start.Commit}
		return r.withoutDefaultBranch(ctx, c, false)
	}
	left, err := r.lastCopied(ctx, fork.commit, start.Commit)
	if err != nil {
		return Comparison{}, err
	}
	c = r.workAfter(left, "this branch left "+name)
	c.Bases = fork.tips
	return r.withoutDefaultBranch(ctx, c, hashSyntax.MatchString(name))
}

// lastCopied finds where this branch left other, which may have been rebased since. If other has copies
// of the oldest commits after fork, it returns the last of those commits. Otherwise it returns fork.
func (r *resolver) lastCopied(ctx context.Context, fork, other string) (string, error) {
	all, allErr := r.repo.Log(ctx, git.LogQuery{Tip: r.head, Not: []string{fork}, Limit: maxCommits})
	if allErr != nil || len(all) == 0 {
		return fork, allErr
	}
	own, err := r.repo.Log(ctx, git.LogQuery{Tip: r.head, Earlier: other, Limit: maxCommits})
	if err != nil || len(own) >= len(all) || !slices.Equal(own, all[:len(own)]) {
		return fork, err
	}
	return r.repo.Commit(ctx, all[len(own)].ID)
}

// ownWorkSince resolves since:NAME. If the result has commits by another author, it adds a Warning, or
// refuses a hash on the default branch, where a pull brings such commits.
func (r *resolver) ownWorkSince(ctx context.Context, name string) (Comparison, error) {
	c, err := r.since(ctx, name)
	me := r.repo.UserName()
	if err != nil || me == "" {
		return c, err
	}
	query := c.Commits
	query.Keep = func(commit git.Commit) bool { return commit.Author != me }
	query.Limit = 1
	theirs, err := r.repo.Log(ctx, query)
	if len(theirs) == 0 {
		return c, err
	}
	if hashSyntax.MatchString(name) && r.isOnDefault() {
		return c, fmt.Errorf("others have committed here since, such as in %s, so that has two meanings. "+
			"Use auto for what you have not pushed, or %s..HEAD for everybody's commits", theirs[0].ID, name)
	}
	c.Warning = fmt.Sprintf("It includes commits by others, such as %s.", theirs[0].ID)
	return c, nil
}

// withoutDefaultBranch moves the old side on by what this branch has taken from the default branch
// since, by a merge or a rebase. isReviewed says that the old side is a hash, as the notes give it.
func (r *resolver) withoutDefaultBranch(ctx context.Context, c Comparison, isReviewed bool) (Comparison, error) {
	fork, err := r.forkPoint(ctx, r.sharedBases(), r.ownTips()...)
	if errors.Is(err, errUnrelated) || errors.Is(err, errShallow) {
		return c, nil // No default branch is known that could have brought anything.
	}
	if err != nil {
		return c, err
	}
	common, err := r.repo.MergeBase(ctx, c.From, fork.commit)
	if err != nil || common == fork.commit {
		return c, err
	}
	// If the old side is a commit of the default branch, such as a release, everybody's work since is meant.
	// The exception is the hash from a review of a new branch, which had no commit of its own yet.
	isInDefault := common == c.From
	wasNewBranch := isReviewed && !r.isOnDefault() && fork.commit != r.head
	if isInDefault && !wasNewBranch {
		return c, nil
	}
	c.Description += fmt.Sprintf(", without what %s has brought since (%.8s)", fork.name, fork.commit)
	c.Commits.Not = append(c.Commits.Not, fork.commit)
	if isInDefault {
		c.From = fork.commit
		return c, nil
	}
	c.Merge, err = r.repo.AutomaticMerge(ctx, c.From, fork.commit)
	c.From = c.Merge.Commit
	return c, err
}

// bare reads a revision alone as "all work since it", unless it is as likely to be what should be reviewed.
func (r *resolver) bare(ctx context.Context, name string) (Comparison, error) {
	start, err := r.named(ctx, name)
	if err != nil {
		return Comparison{}, err
	}
	if start.Ref == "" && hashSyntax.MatchString(name) {
		return Comparison{}, fmt.Errorf(
			"a hash alone has two meanings. Use %s^! for that one commit, or since:%[1]s for all work after it", name)
	}
	if !git.IsBranch(start.Ref) && name != "FETCH_HEAD" {
		return r.since(ctx, name)
	}
	if r.isUsualBase(start.Ref) {
		return r.sinceFork(ctx, r.withRemoteTwins(start, ""))
	}
	// A branch that this one has grown from is a base. The one that is checked out is none.
	isBelow, err := r.repo.Precedes(ctx, start.Commit, cmp.Or(r.head, "HEAD"))
	if err != nil {
		return Comparison{}, err
	}
	if !isBelow || start.Ref == r.branches.Current().Ref {
		return Comparison{}, fmt.Errorf("%s is no usual base, so it has two meanings. Use %s...%[1]s for that "+
			"branch's own commits, or since:%[1]s for the work here since it", name, r.defaultName())
	}
	c, err := r.sinceFork(ctx, r.withRemoteTwins(start, ""))
	if err != nil {
		return c, err
	}
	return r.withoutDefaultBranch(ctx, c, false)
}

func (r *resolver) isUsualBase(ref string) bool {
	name := git.BranchName(ref)
	current := r.branches.Current()
	// The local twin of the upstream counts too, unless that is the current branch itself.
	isUpstream := current.Upstream != "" && name == git.BranchName(current.Upstream) && ref != current.Ref
	return isUpstream || name == r.defaultBranch() || slices.Contains(usualBases, name)
}

// defaultName is a revision for the default branch that works in a range.
func (r *resolver) defaultName() string {
	name := r.defaultBranch()
	if _, isLocal := r.branches["refs/heads/"+name]; isLocal {
		return name
	}
	if bases := r.defaultBases(); len(bases) > 0 {
		return bases[0].name
	}
	return "HEAD"
}
