package revision

import (
	"context"
	"fmt"
	"slices"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/text"
)

// This file goes by authors. That may add a remark or show more, and never leaves anything out.

func countBy(commits []git.Node, author git.Person) int {
	count := 0
	for _, commit := range commits {
		if commit.Author.Is(author) {
			count++
		}
	}
	return count
}

// me is git's user or, where none is configured, the author of the latest of the commits.
func (r *resolver) me(commits []git.Node) git.Person {
	if user := r.repo.User(); user != (git.Person{}) || len(commits) == 0 {
		return user
	}
	return commits[0].Author
}

// haveCommonOrigin reports whether a commit is in both lists, as itself or rebased.
func haveCommonOrigin(some, others []git.Node) bool {
	origins := map[git.Origin]bool{}
	for _, commit := range some {
		origins[commit.Origin] = true
	}
	return slices.ContainsFunc(others, func(commit git.Node) bool { return origins[commit.Origin] })
}

// takenAway is a remark on the commits of mine that a fork leaves out and the default branch lacks, as
// when I have merged into dev to test.
func (r *resolver) takenAway(ctx context.Context, left fork, bases []base) (string, error) {
	defaults := slices.DeleteFunc(slices.Clone(bases), func(b base) bool { return !r.branches.isDefault(b) })
	if len(defaults) == 0 || len(defaults) == len(bases) {
		return "", nil
	}
	taken, err := r.repo.Walk(ctx, left.points, commitsOf(defaults))
	count := countBy(taken, r.me(slices.Concat(left.own, taken)))
	if count == 0 {
		return "", err
	}
	main := r.branches.main
	cure := main
	if local := r.branches.local(main); local.Ref != "" {
		if isPushed, _ := r.repo.Precedes(ctx, local.Commit, defaults[0].Commit); !isPushed {
			cure = defaults[0].name // The local one may have those very commits.
		}
	}
	return fmt.Sprintf(" It leaves out %s of yours that another shared branch has and %s lacks. "+
		"To include them, use %s.", text.Count(count, "commit"), main, cure), err
}
