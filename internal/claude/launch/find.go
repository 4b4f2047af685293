package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/paths"
)

// usualDirs are where installers put the CLI, below the home folder. A "*" stands for a version.
var usualDirs = []string{
	".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin", ".volta/bin", ".local/share/pnpm", "Library/pnpm",
	"AppData/Roaming/npm", "AppData/Local/Microsoft/WinGet/Links", ".nvm/versions/node/*/bin",
}

// versionManagerDirs come last, since an old version that is left in one must not hide a current CLI.
var versionManagerDirs = []string{
	".local/share/fnm/node-versions/*/installation/bin",
	"Library/Application Support/fnm/node-versions/*/installation/bin",
	".local/share/mise/installs/node/*/bin", ".asdf/installs/nodejs/*/bin",
}

var windowsExtension = regexp.MustCompile(`(?i)\.(exe|cmd|bat)$`)

// Find returns the path of the CLI: the one named by --claude, or on PATH, or in a usual folder.
func Find(named string) (string, error) {
	if named != "" {
		if path := findNamed(named); path != "" {
			return path, nil
		}
		return "", fault.CLINotFound.Errorf("--claude names %s, which is not a program. Correct that setting.", named)
	}
	if path := findIn("claude", paths.SearchDirs()); path != "" {
		return path, nil
	}
	elsewhere := slices.Concat(underHome(usualDirs), homebrewDirs(), underHome(versionManagerDirs))
	if path := findIn("claude", elsewhere); path != "" {
		return path, nil
	}
	return "", fault.CLINotFound.Errorf(
		"there is no `claude` on PATH (%s), nor where its installers put it, such as %s. "+
			"Install Claude Code, or start the server with --claude=PATH.",
		os.Getenv("PATH"), filepath.Join(paths.Home(), usualDirs[0]))
}

// FindUnderHome is the part of Find that works in any environment. It returns "" if it finds none.
func FindUnderHome() string { return findIn("claude", underHome(usualDirs)) }

func findNamed(named string) string {
	dir, name := filepath.Split(named)
	if runtime.GOOS == "windows" {
		name = windowsExtension.ReplaceAllString(name, "")
	}
	if dir == "" {
		return findIn(name, paths.SearchDirs())
	}
	return findIn(name, versionDirs(dir))
}

func findIn(name string, dirs []string) string {
	for _, dir := range dirs {
		places := []string{dir}
		if runtime.GOOS == "windows" { // There npm's claude is a batch file, with the program below it.
			places = append(places, filepath.Join(dir, "node_modules/@anthropic-ai/claude-code/bin"))
		}
		if path := paths.Program(name, places...); path != "" {
			return path
		}
	}
	return ""
}

func underHome(folders []string) []string {
	var dirs []string
	for _, usual := range folders {
		dirs = append(dirs, versionDirs(filepath.Join(paths.Home(), usual))...)
	}
	return dirs
}

// homebrewDirs are not on the PATH of a client that was started from the desktop.
func homebrewDirs() []string {
	if prefix := os.Getenv("HOMEBREW_PREFIX"); filepath.IsAbs(prefix) {
		return []string{filepath.Join(prefix, "bin")}
	}
	if runtime.GOOS == "windows" {
		return nil
	}
	return []string{"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin"}
}

// versionDirs fills in the "*" of a folder's path, the highest version first.
func versionDirs(dir string) []string {
	parent, below, versioned := strings.Cut(dir, "*")
	if !versioned {
		return []string{dir}
	}
	entries, _ := os.ReadDir(parent) // A folder that cannot be read holds no CLI for us.
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
	var dirs []string
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(parent, entry.Name(), below))
	}
	return dirs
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
