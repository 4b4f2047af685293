package revision

import (
	"context"
	"errors"
	"slices"

	"claudecode-mcp/internal/git"
)

var (
	// usualBases are in the order in which they are taken for the default branch.
	usualBases = []string{"main", "master", "trunk", "develop"}
	// usualRemotes leaves out others, such as one to deploy to, whose main may be this very branch.
	usualRemotes = []string{"origin", "upstream"}

	errUnrelated = errors.New("the two sides have no commit in common. Check that both are of this project")
	errShallow   = errors.New("this shallow clone lacks the commit at which the branches parted. " +
		"Run `git fetch --unshallow`")
)

// base is a revision that work may have started from. Its Ref is "" unless it is a branch or a tag.
type base struct {
	git.Branch
	// name is as the caller wrote it, or would.
	name string
}

// fork is where work left a base.
type fork struct {
	commit string
	name   string
	// tips are those of the bases that have moved on since.
	tips []string
}

func (r *resolver) named(ctx context.Context, name string) (base, error) {
	if branch, ok := r.branches.Named(name); ok {
		return base{branch, name}, nil
	}
	commit, err := Commit(ctx, r.repo, name)
	if twins := r.remoteTwins(name); err != nil && len(twins) > 0 { // A clone for CI often has no local main.
		return twins[0], nil
	}
	ref := r.repo.Ref(ctx, name)
	if name == "HEAD" {
		ref = "" // On the left of a range, it is no other branch.
	}
	return base{git.Branch{Ref: ref, Commit: commit, Upstream: r.branches[ref].Upstream}, name}, err
}

// withRemoteTwins adds to a local branch the remote ones that it follows, but for one ref. A local
// main is often behind them, and the work of others would then count as ours.
func (r *resolver) withRemoteTwins(local base, except string) []base {
	bases := []base{local}
	if !git.IsLocalBranch(local.Ref) {
		return bases
	}
	twins := r.remoteTwins(git.BranchName(local.Ref))
	if slices.ContainsFunc(twins, func(twin base) bool { return twin.Ref == except }) {
		return bases
	}
	return append(bases, twins...)
}

func (r *resolver) remoteTwins(name string) []base {
	refs := []string{r.branches["refs/heads/"+name].Upstream}
	for _, remote := range usualRemotes {
		refs = append(refs, "refs/remotes/"+remote+"/"+name)
	}
	var twins []base
	for _, ref := range refs {
		if branch, exists := r.branches[ref]; exists {
			twins = append(twins, base{branch, git.ShortName(ref)})
		}
	}
	return twins
}

// defaultBranch is the name, such as "main", of the branch from which others start, or "".
func (r *resolver) defaultBranch() string {
	for _, remote := range slices.Concat(usualRemotes, r.repo.Remotes()) {
		if target := r.branches["refs/remotes/"+remote+"/HEAD"].Target; target != "" {
			return git.BranchName(target)
		}
	}
	for _, name := range usualBases {
		if _, isLocal := r.branches["refs/heads/"+name]; isLocal || len(r.remoteTwins(name)) > 0 {
			return name
		}
	}
	if len(r.branches) == 1 && len(r.repo.Remotes()) == 0 {
		return git.BranchName(r.branches.Current().Ref)
	}
	return ""
}

// defaultBases are the default branch and its remote twins. On that branch they are the twins alone.
func (r *resolver) defaultBases() []base {
	name := r.defaultBranch()
	twins := r.remoteTwins(name)
	for _, remote := range r.repo.Remotes() { // The one remote may have an unusual name.
		target := r.branches["refs/remotes/"+remote+"/HEAD"].Target
		if len(twins) == 0 && target != "" {
			twins = append(twins, base{r.branches[target], git.ShortName(target)})
		}
	}
	if local, exists := r.branches["refs/heads/"+name]; exists && !local.IsCurrent {
		return append([]base{{local, name}}, twins...)
	}
	return twins
}

// sharedBases are defaultBases and the other usual ones, such as develop, unless that is checked out.
func (r *resolver) sharedBases() []base {
	bases := r.defaultBases()
	for _, name := range usualBases {
		local, exists := r.branches["refs/heads/"+name]
		if name == r.defaultBranch() || local.IsCurrent || r.isOnDefault() {
			continue
		}
		if exists {
			bases = append(bases, base{local, name})
		}
		bases = append(bases, r.remoteTwins(name)...)
	}
	return bases
}

func (r *resolver) isOnDefault() bool {
	return r.branches.Current().Ref == "refs/heads/"+r.defaultBranch()
}

// forkPoint is the latest commit that any of the bases has in common with a merge of the tips.
func (r *resolver) forkPoint(ctx context.Context, bases []base, tips ...string) (fork, error) {
	var latest fork
	for _, b := range bases {
		if slices.Contains(latest.tips, b.Commit) {
			continue
		}
		latest.tips = append(latest.tips, b.Commit)
		common, err := r.repo.MergeBase(ctx, b.Commit, tips...)
		if err != nil {
			return fork{}, err
		}
		isLater := common != "" && common != latest.commit
		if isLater && latest.commit != "" {
			isLater, err = r.repo.Precedes(ctx, latest.commit, common)
		}
		if err != nil {
			return fork{}, err
		}
		if isLater {
			latest.commit = common
			latest.name = b.name
		}
	}
	if latest.commit == "" && r.repo.IsShallow() {
		return fork{}, errShallow
	}
	if latest.commit == "" {
		return fork{}, errUnrelated
	}
	// A tip at or behind the fork point has nothing new.
	latest.tips = slices.DeleteFunc(latest.tips, func(tip string) bool {
		if tip == latest.commit {
			return true
		}
		isBehind, _ := r.repo.Precedes(ctx, tip, latest.commit) // If in doubt, nothing is taken as already there.
		return isBehind
	})
	return latest, nil
}
