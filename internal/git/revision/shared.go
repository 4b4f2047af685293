package revision

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"claudecode-mcp/internal/git"
)

// This file knows which branches are shared. It goes by names alone, and starts no process.

const (
	// version has a dot or a "v". A plain number is usually that of an issue.
	version       = `v\d+|v?\d+(?:\.(?:\d+|[xX]))+`
	releasePrefix = `(?:releases?|stable|support|maint|maintenance)[/-]`
)

var (
	// usualDefaults are in the order in which they are taken for the default branch.
	usualDefaults = []string{"main", "master", "trunk", "develop"}
	longLived     = regexp.MustCompile(`^(?:main|master|trunk|develop|development|dev|stable|release|` +
		version + `|` + releasePrefix + `(?:\d+|` + version + `))$`)
)

// base is a revision that work may have started from. Its Ref is "" unless it is a branch or a tag.
type base struct {
	git.Branch
	// name is as the caller wrote it, or would.
	name string
}

func (b base) isBranch() bool { return git.IsBranch(b.Ref) || b.name == "FETCH_HEAD" }

func commitsOf(bases []base) []string {
	var commits []string
	for _, b := range bases {
		commits = append(commits, b.Commit)
	}
	return commits
}

// branchSet is the branches of a repository, and what their names say.
type branchSet struct {
	git.Branches
	// remotes are those that hold the shared branches.
	remotes []string
	// main is the name of the default branch, or "".
	main string
}

func newBranchSet(branches git.Branches, remotes []string) branchSet {
	set := branchSet{Branches: branches}
	set.remotes = set.sharedRemotes(remotes)
	set.main = set.defaultBranch()
	if len(branches) == 1 && len(remotes) == 0 {
		set.main = cmp.Or(set.main, git.BranchName(branches.Current().Ref))
	}
	return set
}

// sharedRemotes leaves out others, such as one to deploy to, whose main may be this very branch.
func (s branchSet) sharedRemotes(all []string) []string {
	isMissing := func(remote string) bool { return !slices.Contains(all, remote) }
	if usual := slices.DeleteFunc([]string{"origin", "upstream"}, isMissing); len(usual) > 0 {
		return usual
	}
	for _, name := range usualDefaults {
		if remote := git.RemoteOf(s.local(name).Upstream); remote != "" {
			return []string{remote}
		}
	}
	if len(all) == 1 {
		return all
	}
	return []string{"origin", "upstream"} // A tool for CI may fetch their branches, and configure no remote.
}

func (s branchSet) defaultBranch() string {
	for _, remote := range s.remotes {
		name := git.BranchName(s.remote(remote, "HEAD").Target)
		wasRenamed := name == "master" && s.remote(remote, "main").Ref != "" // A fetch leaves HEAD as it was.
		if name != "" && !wasRenamed {
			return name
		}
	}
	for _, name := range usualDefaults {
		if s.local(name).Ref != "" || len(s.twins(name)) > 0 {
			return name
		}
	}
	return ""
}

func (s branchSet) local(name string) git.Branch { return s.Branches["refs/heads/"+name] }

func (s branchSet) remote(remote, name string) git.Branch {
	return s.Branches["refs/remotes/"+remote+"/"+name]
}

// twins are the remote branches that a local one of this name follows.
func (s branchSet) twins(name string) []base {
	candidates := []git.Branch{s.Branches[s.local(name).Upstream]}
	for _, remote := range s.remotes {
		candidates = append(candidates, s.remote(remote, name))
	}
	var twins []base
	for _, branch := range candidates {
		if branch.Ref != "" {
			twins = append(twins, base{branch, git.ShortName(branch.Ref)})
		}
	}
	return twins
}

// withTwins adds its twins to a local branch. A local main is often behind them, and the work of others
// would then count as ours.
func (s branchSet) withTwins(b base) []base {
	if !git.IsLocalBranch(b.Ref) {
		return []base{b}
	}
	return append([]base{b}, s.twins(git.BranchName(b.Ref))...)
}

func (s branchSet) isDefault(b base) bool { return git.BranchName(b.Ref) == s.main }

func (s branchSet) hasSharedName(ref string) bool {
	name := git.BranchName(ref)
	return name == s.main || longLived.MatchString(name)
}

// shared lists the shared branches, the default one first. The local ones count only if no remote has
// the default branch, and then there are none for work on that branch.
func (s branchSet) shared() []base {
	isOnRemote := func(ref string) bool { return slices.Contains(s.remotes, git.RemoteOf(ref)) }
	localsCount := !slices.ContainsFunc(s.twins(s.main), func(twin base) bool { return isOnRemote(twin.Ref) })
	if localsCount && s.local(s.main).IsCurrent {
		return nil
	}
	var defaults, others []base
	for _, ref := range slices.Sorted(maps.Keys(s.Branches)) {
		b := base{s.Branches[ref], git.ShortName(ref)}
		counts := isOnRemote(ref) || localsCount && git.IsLocalBranch(ref) && !b.IsCurrent
		if counts && s.isDefault(b) {
			defaults = append(defaults, b)
		} else if counts && s.hasSharedName(ref) {
			others = append(others, b)
		}
	}
	return append(defaults, others...)
}

// isBase reports whether a bare name can only mean the branch that this one has left.
func (s branchSet) isBase(ref string) bool {
	current := s.Current()
	// The local twin of the upstream counts too, unless that is the current branch itself.
	isUpstream := git.BranchName(ref) == git.BranchName(current.Upstream) && ref != current.Ref
	return git.IsBranch(ref) && (isUpstream || s.hasSharedName(ref))
}

// defaultName is a revision for the default branch that works in a range.
func (s branchSet) defaultName() string {
	if twins := s.twins(s.main); len(twins) > 0 && s.local(s.main).Ref == "" {
		return twins[0].name
	}
	return cmp.Or(s.main, "HEAD")
}
