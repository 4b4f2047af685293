package git

import (
	"path/filepath"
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
