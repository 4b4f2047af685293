package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/text"
)

// work is the new side of a form that means somebody's own work: what it has, and its bases do not.
type work struct {
	*resolver
	// tips has more than one commit while a merge is under way.
	tips []string
	// name is "" for the checkout, whose uncommitted changes count too.
	name string
}

func (r *resolver) checkout() work {
	return work{resolver: r, tips: append([]string{cmp.Or(r.head, "HEAD")}, r.repo.Merging()...)}
}

func (r *resolver) auto(ctx context.Context) (Comparison, error) {
	shared := r.branches.shared()
	if r.head != "" && r.branches.main == "" && len(shared) == 0 {
		return Comparison{}, errors.New("no default branch is known here. " + r.cureForNoBase())
	}
	if r.head == "" || len(shared) == 0 {
		c, err := r.uncommitted(ctx, false)
		c.Description += " (auto: no remote has the default branch)"
		return c, err
	}
	return r.checkout().beyondOrAll(ctx, shared)
}

// beyondOrAll takes all of the work if it has nothing in common with the bases, as on an orphan branch.
func (w work) beyondOrAll(ctx context.Context, bases []base) (Comparison, error) {
	c, err := w.beyond(ctx, bases)
	if errors.Is(err, errUnrelated) {
		return w.after(ctx, nil, "the very start")
	}
	return c, err
}

// bare reads a revision alone as "all work since it", unless it is as likely to be what should be reviewed.
func (r *resolver) bare(ctx context.Context, start base) (Comparison, error) {
	if start.Ref == "" && hashSyntax.MatchString(start.name) {
		return Comparison{}, fmt.Errorf(
			"a hash alone has two meanings. Use %s^! for that one commit, or since:%[1]s for all work after it", start.name)
	}
	if r.branches.isBase(start.Ref) {
		return r.checkout().beyond(ctx, r.branches.withTwins(start))
	}
	// A branch that this one has grown from is a base. The one that is checked out is none.
	isBelow, err := r.repo.Precedes(ctx, start.Commit, cmp.Or(r.head, "HEAD"))
	if err != nil {
		return Comparison{}, err
	}
	if start.isBranch() && (!isBelow || start.IsCurrent) {
		return Comparison{}, fmt.Errorf("%s is no usual base, so it has two meanings. Use %s...%[1]s for that "+
			"branch's own commits, or since:%[1]s for the work here since it", start.name, r.branches.defaultName())
	}
	return r.checkout().since(ctx, start)
}

// beyond compares the work with where it has left the bases.
func (w work) beyond(ctx context.Context, bases []base) (Comparison, error) {
	left, err := w.findFork(ctx, w.tips, commitsOf(bases))
	if len(left.points) == 0 {
		return Comparison{}, cmp.Or(err, w.whyNoFork())
	}
	var holders []base
	var names []string
	for _, point := range left.points {
		holders, err = w.holders(ctx, bases, point)
		if err != nil {
			return Comparison{}, err
		}
		nearest := slices.Concat(holders, bases)[0] // A clock that is far off can hide every holder.
		names = append(names, fmt.Sprintf("%s (%.8s)", nearest.name, point))
	}
	c, err := w.after(ctx, left.points, strings.Join(names, " and "))
	// With commits by others, or at a tag, the work may be a backport to something that we do not know as shared.
	if len(left.points) == 1 && c.Remark == "" && !w.repo.IsTagged(ctx, left.points[0]) {
		c.Bases = movedOn(holders, left.points[0])
	}
	hasLeftDefault := len(left.points) == 1 && slices.ContainsFunc(holders, w.branches.isDefault)
	if err != nil || w.name != "" || hasLeftDefault {
		return c, err
	}
	remark, err := w.takenAway(ctx, left, bases)
	c.Remark += remark
	return c, err
}

// after compares the work with the automatic merge of some commits, or with nothing.
func (w work) after(ctx context.Context, commits []string, name string) (Comparison, error) {
	c := Comparison{Tip: w.tips[0], Description: "all work since " + name + ", committed or not"}
	if w.name != "" {
		c.To = c.Tip
		c.Description = fmt.Sprintf("the commits of %s (%.8s) since %s", w.name, c.To, name)
	}
	c.Commits = git.LogQuery{Tip: c.Tip, Not: commits}
	c.CanResume = c.Tip == w.head
	included, err := w.repo.Walk(ctx, w.tips, commits)
	if err != nil {
		return c, err
	}
	if others := len(included) - countBy(included, w.me(included)); others > 0 {
		c.Remark = fmt.Sprintf(" It includes %s by others.", text.Count(others, "commit"))
	}
	c.From, c.Merge, err = w.oldSide(ctx, commits)
	return c, err
}
