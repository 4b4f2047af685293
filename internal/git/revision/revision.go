// Package revision knows what each form of the `diff` argument means in a repository.
package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
)

var (
	rangeSyntax = regexp.MustCompile(`^(.*?)(\.\.\.?)(.*)$`)
	// stashedIndex is the message of the second parent of a stash.
	stashedIndex = regexp.MustCompile(`^index on (\S+|\(no branch\)): [0-9a-f]{4,} `)
	hashSyntax   = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)

	errRebasing = errors.New("a rebase is under way, so the branch lacks some of its commits. Finish or abort it " +
		"first. Until then, use HEAD for the uncommitted changes, or ORIG_HEAD in a range for the branch as it was")
)

// Comparison is a form of the `diff` argument, resolved.
type Comparison struct {
	git.Sides
	// Description completes "Diff of ...".
	Description string
	// Warning, if set, is for both the caller and Claude.
	Warning string
	// Remark tells the caller what the rule cannot know. It starts with a space.
	Remark string
	// Head is the commit that is checked out, and Tip the last one of the new side. Either may be "".
	Head, Tip string
	// Commits selects those of the change. Its Tip is "" if there can be none.
	Commits git.LogQuery
	// Bases are the tips of the branch that the work has left, which may have some of the change already.
	Bases []string
	// CanResume is set if "since:" and Tip would name the work that comes after this.
	CanResume bool

	// Merge is set if an old side is an automatic merge: Extra's if there is one, and else that of Sides.
	Merge git.Merge

	// Extra, if ExtraLabel is set, is more of the same change that Sides cannot show.
	Extra      git.Sides
	ExtraLabel string
}

// resolver reads the forms in one repository.
type resolver struct {
	repo *git.Repo
	// head is "" before the first commit.
	head     string
	branches branchSet
}

// Resolve refuses a form that has two likely meanings, and shows the spelling of each. The caller must
// Close the repository, in which it may have made a merge.
func Resolve(ctx context.Context, repo *git.Repo, form string) (Comparison, error) {
	head, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		return Comparison{}, err
	}
	r := &resolver{repo: repo, head: head}
	comparison, err := r.resolve(ctx, form)
	comparison.Head = head
	return comparison, err
}

func (r *resolver) resolve(ctx context.Context, form string) (Comparison, error) {
	if form == "" || form == "HEAD" || form == "@" || form == "staged" {
		return r.uncommitted(ctx, form == "staged")
	}
	if name, ok := strings.CutSuffix(form, "^!"); ok {
		return r.oneCommit(ctx, name)
	}
	branches, err := r.repo.Branches(ctx)
	if err != nil {
		return Comparison{}, err
	}
	r.branches = newBranchSet(branches, r.repo.Remotes())
	if cure := r.cureForMistake(form); cure != "" {
		return Comparison{}, errors.New(cure)
	}
	if parts := rangeSyntax.FindStringSubmatch(form); parts != nil && !strings.HasPrefix(form, "since:") {
		return r.between(ctx, cmp.Or(parts[1], "HEAD"), parts[2], cmp.Or(parts[3], "HEAD"))
	}
	if r.repo.Rebasing() {
		return Comparison{}, errRebasing
	}
	if form == "auto" {
		return r.auto(ctx)
	}
	name, isSince := strings.CutPrefix(form, "since:")
	start, err := r.named(ctx, strings.TrimSpace(name))
	if err != nil {
		return Comparison{}, err
	}
	if isSince {
		return r.checkout().since(ctx, start)
	}
	return r.bare(ctx, start)
}

func (r *resolver) named(ctx context.Context, name string) (base, error) {
	if branch, ok := r.branches.Named(name); ok {
		return base{branch, name}, nil
	}
	commit, err := Commit(ctx, r.repo, name)
	if twins := r.branches.twins(name); err != nil && len(twins) > 0 { // A clone for CI often has no local main.
		return twins[0], nil
	}
	if name == "HEAD" || name == "@" { // On the left of a range, it is no other branch.
		return base{git.Branch{Commit: commit}, "HEAD"}, err
	}
	return base{git.Branch{Ref: r.repo.Ref(ctx, name), Commit: commit}, name}, err
}

// oldSide is the one commit, or else the automatic merge of them all, or the empty tree for none.
func (r *resolver) oldSide(ctx context.Context, commits []string) (string, git.Merge, error) {
	if len(commits) == 0 {
		tree, err := r.repo.EmptyTree(ctx)
		return tree, git.Merge{}, err
	}
	if len(commits) == 1 {
		return commits[0], git.Merge{}, nil
	}
	merge, err := r.repo.AutomaticMerge(ctx, commits[0], commits[1:]...)
	return merge.Commit, merge, err
}

// Log selects the commits of a revision, or of a form that spans several. A..B has git's meaning here.
func Log(ctx context.Context, repo *git.Repo, form string) (query git.LogQuery, err error) {
	parts := rangeSyntax.FindStringSubmatch(form)
	if parts != nil && parts[2] == ".." {
		from, fromErr := Commit(ctx, repo, cmp.Or(parts[1], "HEAD"))
		to, toErr := Commit(ctx, repo, cmp.Or(parts[3], "HEAD"))
		return git.LogQuery{Tip: to, Not: []string{from}}, cmp.Or(fromErr, toErr)
	}
	if parts != nil || form == "auto" || strings.HasSuffix(form, "^!") || strings.HasPrefix(form, "since:") {
		comparison, err := Resolve(ctx, repo, form)
		return comparison.Commits, err
	}
	query.Tip, err = Commit(ctx, repo, form)
	return query, err
}

func (r *resolver) uncommitted(ctx context.Context, staged bool) (c Comparison, err error) {
	c = Comparison{Sides: git.Sides{From: r.head, Staged: staged}, Tip: r.head, Description: "the uncommitted changes"}
	if staged {
		c.Description = "the staged changes"
	}
	parents := r.repo.Merging()
	if len(parents) > 0 {
		c.Description += " of a merge, against what git merged by itself"
	}
	if r.head != "" {
		parents = slices.Insert(parents, 0, r.head)
	}
	c.From, c.Merge, err = r.oldSide(ctx, parents)
	return c, err
}

func (r *resolver) oneCommit(ctx context.Context, name string) (Comparison, error) {
	commit, err := Commit(ctx, r.repo, name)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Sides: git.Sides{To: commit}, Tip: commit, Description: fmt.Sprintf("the commit %.8s", commit)}
	c.Commits.Tip = commit
	parents, err := r.repo.Parents(ctx, commit)
	if err != nil {
		return c, err
	}
	if len(parents) == 0 {
		c.From, err = r.repo.EmptyTree(ctx)
		return c, err
	}
	if first, err := r.repo.Commit(ctx, parents[0]); first == "" {
		return c, cmp.Or(err, errors.New("this shallow clone lacks the commit before it. Run `git fetch --deepen=1`"))
	}
	c.From = parents[0]
	c.Commits.Not = parents[:1]
	if len(parents) == 1 {
		return c, nil
	}
	return r.withOtherParents(ctx, c, parents)
}

// withOtherParents adds what a diff against the first parent hides.
func (r *resolver) withOtherParents(ctx context.Context, c Comparison, parents []string) (Comparison, error) {
	second, err := r.repo.Log(ctx, git.LogQuery{Tip: parents[1], Limit: 1})
	if err != nil {
		return c, err
	}
	if len(second) == 0 || !stashedIndex.MatchString(second[0].Message) {
		c.Description += ", a merge: what it brought, and what differs from the merge that git would make by itself"
		c.ExtraLabel = "against the automatic merge"
		c.Extra.To = c.To
		c.Merge, err = r.repo.AutomaticMerge(ctx, parents[0], parents[1:]...)
		c.Extra.From = c.Merge.Commit
		return c, err
	}
	c.Commits.Not = parents
	if len(parents) == 3 { // `git stash -u` keeps the untracked files in a commit of their own.
		c.ExtraLabel = "untracked"
		c.Extra.To = parents[2]
		c.Extra.From, err = r.repo.EmptyTree(ctx)
	}
	return c, err
}

func (r *resolver) between(ctx context.Context, fromName, dots, toName string) (Comparison, error) {
	to, err := r.named(ctx, toName)
	if err != nil {
		return Comparison{}, err
	}
	toTip := work{r, []string{to.Commit}, to.name}
	if git.IsNothing(fromName) {
		return toTip.after(ctx, nil, "the very start")
	}
	from, err := r.named(ctx, fromName)
	if err != nil {
		return Comparison{}, err
	}
	if dots == ".." {
		return r.twoDots(ctx, from, to)
	}
	if to.name == "HEAD" && r.repo.Rebasing() {
		return Comparison{}, errRebasing
	}
	bases := r.branches.withTwins(from)
	if slices.ContainsFunc(bases, func(b base) bool { return b.Ref == to.Ref }) {
		bases = bases[:1] // main...origin/main asks what is new there.
	}
	return toTip.beyond(ctx, bases)
}

func (r *resolver) twoDots(ctx context.Context, from, to base) (Comparison, error) {
	c := Comparison{
		Sides:       git.Sides{From: from.Commit, To: to.Commit},
		Tip:         to.Commit,
		Description: fmt.Sprintf("%s..%s (%.8s to %.8s)", from.name, to.name, from.Commit, to.Commit),
		Commits:     git.LogQuery{Tip: to.Commit, Not: []string{from.Commit}},
	}
	isAncestor, err := r.repo.Precedes(ctx, from.Commit, to.Commit)
	if err != nil || isAncestor {
		return c, err
	}
	if git.IsBranch(from.Ref) {
		return c, fmt.Errorf("%s has commits that %s lacks, so two dots have two meanings. Use %[1]s...%[2]s "+
			"for the work of %[2]s alone, or %[3]s..%[2]s to see those commits too, reversed",
			from.name, to.name, from.Commit[:12])
	}
	c.Warning = fmt.Sprintf("%s has commits that %s lacks. Their changes are shown reversed.", from.name, to.name)
	return c, nil
}
