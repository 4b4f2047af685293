package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// Root is the top of the working tree that holds dir, or "" if there is none.
func Root(dir string) string {
	for {
		// It is a folder that has a HEAD, or a file that points to one.
		dotGit := filepath.Join(dir, ".git")
		if paths.Exists(filepath.Join(dotGit, "HEAD")) || paths.IsFile(dotGit) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// MainCheckout is the checkout of which root is a linked worktree, or "".
func MainCheckout(root string) string {
	common := follow(follow(root, ".git"), "commondir")
	if common == "" {
		return ""
	}
	return filepath.Dir(common)
}

// follow reads a file in which git keeps a path. It returns "" if there is none.
func follow(dir, file string) string {
	if dir == "" {
		return ""
	}
	content, err := text.ReadFile(filepath.Join(dir, file), 4<<10)
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
	return paths.From(dir, target)
}

// layout is where a working tree's repository is.
type layout struct {
	gitDir string
	// commonDir differs from gitDir in a linked worktree.
	commonDir string
}

func readLayout(root string) layout {
	gitDir := filepath.Join(root, ".git")
	if paths.IsFile(gitDir) {
		gitDir = follow(root, ".git")
	}
	gitDir = realOrSame(gitDir)
	return layout{gitDir, realOrSame(cmp.Or(follow(gitDir, "commondir"), gitDir))}
}

func realOrSame(path string) string {
	resolved, _ := paths.Real(path) // git says what is wrong with one that is missing.
	return cmp.Or(resolved, path)
}

// isWorktreeAt reports whether the repository itself has root on record as a linked worktree.
func (l layout) isWorktreeAt(root string) bool {
	registered := filepath.Dir(l.gitDir) == filepath.Join(l.commonDir, "worktrees")
	return registered && paths.Same(filepath.Dir(follow(l.gitDir, "gitdir")), root)
}

// checkLayout refuses a working tree that borrows the history of a repository which does not know it.
func (r *Repo) checkLayout() error {
	if !r.ownsRepository() {
		return fmt.Errorf("%s points to the repository in %s, which does not point back. "+
			"If this worktree was moved, run `git worktree repair` in it. "+
			"If the layout is meant, start the server with --trust-project",
			filepath.Join(r.Root, ".git"), r.commonDir)
	}
	if slices.ContainsFunc(r.config, locatesRefs) {
		return errors.New("extensions.refStorage names a location, which may be another repository's. " +
			"If that is meant, start the server with --trust-project")
	}
	for _, name := range []string{"refs", "refs/heads", "refs/remotes", "refs/tags", "packed-refs", "reftable"} {
		target, err := paths.Real(filepath.Join(r.commonDir, name))
		if err == nil && !paths.Holds(r.commonDir, target) {
			return fmt.Errorf("%s is a link into another repository. If that is meant, start the server with --trust-project",
				filepath.Join(r.commonDir, name))
		}
	}
	return nil
}

func locatesRefs(s setting) bool {
	return s.key == "extensions.refstorage" && strings.Contains(s.value, ":")
}

func (r *Repo) ownsRepository() bool {
	if r.gitDir != r.commonDir {
		return r.isWorktreeAt(r.Root)
	}
	if paths.Holds(r.Root, r.gitDir) {
		return true
	}
	workTree := r.configured("core.worktree") // A submodule's repository has it.
	return workTree != "" && paths.Same(paths.From(r.gitDir, workTree), r.Root)
}

// OtherWorktrees lists the other working trees of root's repository. Each is on record there and
// points back to it, which the files of an archive cannot bring about for a folder outside it.
func OtherWorktrees(root string) []string {
	ours := readLayout(root)
	isMain := ours.commonDir == filepath.Join(root, ".git")
	if !isMain && !ours.isWorktreeAt(root) {
		return nil
	}
	var roots []string
	if !isMain && filepath.Base(ours.commonDir) == ".git" {
		roots = append(roots, filepath.Dir(ours.commonDir))
	}
	records := filepath.Join(ours.commonDir, "worktrees")
	entries, _ := os.ReadDir(records) // Most repositories have none.
	for _, entry := range entries {
		other := realOrSame(filepath.Dir(follow(filepath.Join(records, entry.Name()), "gitdir")))
		theirs := readLayout(other)
		if other != root && theirs.commonDir == ours.commonDir && theirs.isWorktreeAt(other) {
			roots = append(roots, other)
		}
	}
	return roots
}

// CheckedOut is the branch of the working tree that holds dir, or "". It starts no process, and so
// knows no branch in a repository that keeps its refs in a reftable.
func CheckedOut(dir string) string {
	root := Root(dir)
	if root == "" || paths.TooWide(root) {
		return ""
	}
	head, _ := text.ReadFile(filepath.Join(readLayout(root).gitDir, "HEAD"), 1<<10)
	branch, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !found || branch == ".invalid" {
		return ""
	}
	return branch
}
