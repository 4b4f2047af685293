package access

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/text"
)

// GitRoot is the top of the working tree that holds dir, or "" if there is none.
func GitRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		// It is a folder that has a HEAD, or a file that points to one.
		if Exists(filepath.Join(dir, ".git", "HEAD")) {
			return dir
		} else if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil && info.Mode().IsRegular() {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Lineage lists the folders whose instructions and rules count, from the git root down to the
// project. A repository of dotfiles does not make the home folder part of every project.
func (p *Policy) Lineage() []string {
	if p.Project == "" {
		return nil
	}
	dirs := []string{p.Project}
	if root := GitRoot(p.Project); root != "" && !config.TooWide(root) {
		for dir := p.Project; dir != root; {
			dir = filepath.Dir(dir)
			dirs = append(dirs, dir)
		}
	}
	slices.Reverse(dirs)
	return dirs
}

// mainCheckout is the checkout of which root is a linked worktree, or "".
func mainCheckout(root string) string {
	follow := func(dir, file, prefix string) string {
		content, err := text.ReadFile(filepath.Join(dir, file), 4<<10)
		if dir == "" || err != nil {
			return ""
		}
		target := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
		if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(dir, target)
	}
	if common := follow(follow(root, ".git", "gitdir:"), "commondir", ""); common != "" {
		return filepath.Dir(common)
	}
	return ""
}
