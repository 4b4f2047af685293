package revision

import (
	"cmp"
	"context"
	"errors"

	"claudecode-mcp/internal/git"
)

// ErrNotHere says that a submodule lacks a commit, which was therefore made elsewhere.
var ErrNotHere = errors.New("the submodule lacks that commit")

// Unpublished is the work that was done in a nested repository after the commit from, which may be "".
// It ends at the commit to, or with the files on disk if that is "".
func Unpublished(ctx context.Context, repo *git.Repo, from, to string) (c Comparison, err error) {
	r := &resolver{repo: repo}
	r.head, err = repo.Commit(ctx, "HEAD")
	if err != nil {
		return c, err
	}
	if to == "" && (r.head == "" || r.head == from) {
		return r.uncommitted(ctx, false)
	}
	w := r.checkout()
	if to != "" {
		if tip, err := repo.Commit(ctx, to); tip == "" {
			return c, cmp.Or(err, ErrNotHere)
		}
		w = work{r, []string{to}, to}
	}
	bases, err := repo.Received(ctx)
	if err != nil {
		return c, err
	}
	if known, _ := repo.Commit(ctx, from); known != "" { // A shallow submodule may lack it.
		bases = append(bases, known)
	}
	left, err := r.findFork(ctx, w.tips, bases)
	if err != nil {
		return c, err
	}
	c, err = w.after(ctx, left.points, "what is published")
	c.Head = r.head
	return c, err
}
