package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/paths"
)

// usualDirs are where installers put the CLI, below the home folder.
var usualDirs = []string{
	".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin", ".volta/bin",
	".local/share/pnpm", "Library/pnpm", "AppData/Roaming/npm", ".nvm/versions/node/*/bin",
}

// Find returns the path of the CLI: the one named by --claude, or on PATH, or in a usual folder.
func Find(named string) (string, error) {
	if named != "" {
		if path := executable(named); path != "" {
			return path, nil
		}
		return "", fault.CLINotFound.Errorf("--claude names %s, which is not a program. Correct that setting.", named)
	}
	if path := executable("claude"); path != "" {
		return path, nil
	}
	if path := FindUnderHome(); path != "" {
		return path, nil
	}
	return "", fault.CLINotFound.Errorf(
		"there is no `claude` on PATH (%s), nor under %s in %s. Install Claude Code, or start the server with --claude=PATH.",
		os.Getenv("PATH"), paths.Home(), strings.Join(usualDirs, ", "))
}

// FindUnderHome is the part of Find that works with any PATH. It returns "" if it finds none.
func FindUnderHome() string {
	for _, usual := range usualDirs {
		parent, below, versioned := strings.Cut(usual, "*")
		dirs := []string{filepath.Join(paths.Home(), parent)}
		if versioned {
			dirs = versionDirs(dirs[0], below)
		}
		for _, dir := range dirs {
			if path := executable(filepath.Join(dir, "claude")); path != "" {
				return path
			}
		}
	}
	return ""
}

// versionDirs lists parent/VERSION/below, the highest version first.
func versionDirs(parent, below string) []string {
	entries, _ := os.ReadDir(parent) // A folder that cannot be read holds no CLI for us.
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
	var dirs []string
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(parent, entry.Name(), below))
	}
	return dirs
}

func executable(name string) string {
	path, err := exec.LookPath(name)
	if err != nil || !filepath.IsAbs(path) {
		return ""
	}
	// A batch file would pass the arguments through a shell. npm keeps the program beside it.
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".cmd" || ext == ".bat" {
		return executable(filepath.Join(filepath.Dir(path), "node_modules/@anthropic-ai/claude-code/bin/claude.exe"))
	}
	return path
}

// identify returns a text that changes when the program at path is replaced.
func identify(path string) string {
	resolved, _ := paths.Real(path) // A program that has gone fails when it is started.
	info, err := os.Stat(resolved)
	if err != nil {
		return path
	}
	return fmt.Sprint(resolved, info.Size(), info.ModTime().UnixNano())
}
