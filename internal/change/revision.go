package change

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
	hashSyntax  = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)
	usualBases  = []string{"main", "master", "develop", "trunk"}

	errUnrelated = errors.New("the two sides have no commit in common. Fetch more history, or use a range with two dots")
	errRebasing  = errors.New("a rebase is under way, so the branch lacks some of its commits. " +
		"Finish or abort it first. Until then, use HEAD for the uncommitted changes, or ORIG_HEAD in a range for the branch as it was")
)

// Comparison is a form of the `diff` argument, resolved.
type Comparison struct {
	git.Sides
	// Tip is the last commit of the new side, or "" if there is none yet.
	Tip string
	// description completes "Diff of ...".
	description string
	// head is the commit that is checked out.
	head string
}

// resolver reads the forms of the `diff` argument in one repository.
type resolver struct {
	repo *git.Repo
	// head is "" before the first commit.
	head string
}

// Resolve refuses a form that has two likely meanings, and shows the spelling of each.
func Resolve(ctx context.Context, repo *git.Repo, form string) (Comparison, error) {
	head, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		return Comparison{}, err
	}
	comparison, err := resolver{repo, head}.resolve(ctx, form)
	comparison.head = head
	return comparison, err
}

func (r resolver) resolve(ctx context.Context, form string) (Comparison, error) {
	if form == "" || form == "HEAD" || form == "@" || form == "staged" {
		return r.uncommitted(ctx, form == "staged")
	}
	if name, ok := strings.CutPrefix(form, "since:"); ok {
		return r.since(ctx, strings.TrimSpace(name), "")
	}
	if name, ok := strings.CutSuffix(form, "^!"); ok {
		return r.oneCommit(ctx, name)
	}
	if parts := rangeSyntax.FindStringSubmatch(form); parts != nil {
		return r.between(ctx, cmp.Or(parts[1], "HEAD"), parts[2], cmp.Or(parts[3], "HEAD"))
	}
	return r.bare(ctx, form)
}

// Commit returns the id for a name, or an error that shows what to write.
func Commit(ctx context.Context, repo *git.Repo, name string) (string, error) {
	id, err := repo.Commit(ctx, name)
	if id != "" || err != nil {
		return id, err
	}
	recent, err := repo.RecentBranches(ctx)
	if err != nil {
		return "", err
	}
	return "", fmt.Errorf("%.100q is not a commit. Use staged, HEAD, HASH^!, a range such as A...B, or a branch (%s). Paths go after \" -- \"",
		name, cmp.Or(strings.Join(recent, ", "), "there is none yet"))
}

func (r resolver) uncommitted(ctx context.Context, staged bool) (c Comparison, err error) {
	c = Comparison{Sides: git.Sides{From: r.head, Staged: staged}, Tip: r.head, description: "the uncommitted changes"}
	if staged {
		c.description = "the staged changes"
	}
	if r.head == "" {
		c.From, err = r.repo.EmptyTree(ctx)
	}
	return c, err
}

func (r resolver) oneCommit(ctx context.Context, name string) (Comparison, error) {
	commit, err := Commit(ctx, r.repo, name)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Sides: git.Sides{To: commit}, Tip: commit, description: fmt.Sprintf("the commit %.8s", commit)}
	parent, err := r.repo.FirstParent(ctx, commit)
	if err != nil {
		return c, err
	}
	if parent == "" {
		c.From, err = r.repo.EmptyTree(ctx)
		return c, err
	}
	c.From, err = r.repo.Commit(ctx, parent)
	if err == nil && c.From == "" {
		err = errors.New("this shallow clone lacks the commit before it. Run `git fetch --deepen=1`")
	}
	return c, err
}

func (r resolver) between(ctx context.Context, fromName, dots, toName string) (Comparison, error) {
	from, err := Commit(ctx, r.repo, fromName)
	if err != nil {
		return Comparison{}, err
	}
	to, err := Commit(ctx, r.repo, toName)
	if err != nil {
		return Comparison{}, err
	}
	if dots == "..." && toName == "HEAD" && r.repo.Rebasing() {
		return Comparison{}, errRebasing
	}
	if dots == "..." {
		upstream := r.repo.Upstream(ctx, r.repo.Ref(ctx, fromName))
		if upstream != "" && upstream == r.repo.Ref(ctx, toName) { // main...origin/main asks what is new there.
			upstream = ""
		}
		from, fromName, err = r.forkPoint(ctx, fromName, upstream, to)
	}
	description := fmt.Sprintf("%s%s%s (%.8s to %.8s)", fromName, dots, toName, from, to)
	return Comparison{Sides: git.Sides{From: from, To: to}, Tip: to, description: description}, err
}

func (r resolver) since(ctx context.Context, name, upstream string) (Comparison, error) {
	if r.repo.Rebasing() {
		return Comparison{}, errRebasing
	}
	// What a merge that is under way brings in is on disk already, and is not this branch's work.
	tips := append([]string{cmp.Or(r.head, "HEAD")}, r.repo.Merging()...)
	base, used, err := r.forkPoint(ctx, name, upstream, tips...)
	description := fmt.Sprintf("all work since %s (%.8s), committed or not", used, base)
	return Comparison{Sides: git.Sides{From: base}, Tip: r.head, description: description}, err
}

// forkPoint is the later of the merge bases with a branch and with its upstream: a local main is
// often behind, and the work of others would count as ours. It also returns the name that gave it.
func (r resolver) forkPoint(ctx context.Context, name, upstream string, tips ...string) (base, used string, err error) {
	commit, err := Commit(ctx, r.repo, name)
	if err != nil {
		return "", "", err
	}
	base, err = r.repo.MergeBase(ctx, commit, tips...)
	if err != nil {
		return "", "", err
	}
	if other := r.laterBase(ctx, base, upstream, tips); other != "" {
		return other, git.ShortName(upstream), nil
	}
	if base == "" {
		return "", "", errUnrelated
	}
	return base, name, nil
}

// laterBase is the merge base with upstream if that comes after base, and otherwise "".
func (r resolver) laterBase(ctx context.Context, base, upstream string, tips []string) string {
	if upstream == "" {
		return ""
	}
	other, _ := r.repo.MergeBase(ctx, upstream, tips...) // An upstream may have been deleted.
	if other == "" || other == base {
		return ""
	}
	if base == "" {
		return other
	}
	if later, _ := r.repo.Precedes(ctx, base, other); !later {
		return ""
	}
	return other
}

// bare reads a revision alone as "all work since it", unless it is as likely to be what should be reviewed.
func (r resolver) bare(ctx context.Context, name string) (Comparison, error) {
	ref := r.repo.Ref(ctx, name)
	if !slices.Contains(usualBases, git.BranchName(ref)) {
		if err := r.checkMeantAsBase(ctx, name, ref); err != nil {
			return Comparison{}, err
		}
	}
	return r.since(ctx, name, r.repo.Upstream(ctx, ref))
}

func (r resolver) checkMeantAsBase(ctx context.Context, name, ref string) error {
	commit, err := Commit(ctx, r.repo, name)
	if err != nil {
		return err
	}
	if ref == "" && hashSyntax.MatchString(name) {
		return fmt.Errorf("a hash alone has two meanings. Use %s^! for that one commit, or since:%[1]s for all work after it", name)
	}
	isBranch := name == "FETCH_HEAD" || strings.HasPrefix(ref, "refs/") && !strings.HasPrefix(ref, "refs/tags/")
	if !isBranch || r.head == "" {
		return nil
	}
	defaults, err := r.repo.DefaultBranches(ctx)
	if err != nil {
		return err
	}
	current := r.repo.Ref(ctx, "HEAD")
	if isOneOf(ref, defaults) || r.isUpstreamOf(ctx, ref, current) {
		return nil
	}
	// A branch that this one has grown from is a base. The one that is checked out is none.
	behindUs, err := r.repo.Precedes(ctx, commit, r.head)
	if err != nil || behindUs && ref != current {
		return err
	}
	base := r.defaultBase(ctx, defaults)
	if ref == current && base == "" { // It is the only base that there is.
		return nil
	}
	return fmt.Errorf("%s is no usual base, so it has two meanings. Use %s...%[1]s for that branch's own commits, or since:%[1]s for the work here since it",
		name, cmp.Or(base, "HEAD"))
}

func isOneOf(ref string, branches []string) bool {
	return slices.ContainsFunc(branches, func(branch string) bool { return git.BranchName(branch) == git.BranchName(ref) })
}

// isUpstreamOf also holds for the local twin of the upstream, unless that is the current branch itself.
func (r resolver) isUpstreamOf(ctx context.Context, ref, current string) bool {
	upstream := r.repo.Upstream(ctx, current)
	return upstream != "" && ref != current && isOneOf(ref, []string{upstream})
}

// defaultBase is a name for the branch from which others start, or "".
func (r resolver) defaultBase(ctx context.Context, defaults []string) string {
	var candidates []string
	for _, ref := range defaults {
		candidates = append(candidates, git.BranchName(ref), git.ShortName(ref))
	}
	for _, name := range append(candidates, usualBases...) {
		if r.repo.Ref(ctx, name) != "" {
			return name
		}
	}
	return ""
}
