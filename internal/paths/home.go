package paths

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// Home is the user's home folder, found as the CLI finds it when a client withholds the variable.
func Home() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if current, err := user.Current(); err == nil {
		return current.HomeDir
	}
	return ""
}

// ExpandHome replaces a leading "~" as a shell would.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(Home(), path[1:])
	}
	return path
}

// ClaudeDir holds the CLI's settings, login and past chats.
func ClaudeDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(Home(), ".claude"))
}

// ClaudeState is the file in which the CLI keeps its account and its list of MCP servers.
func ClaudeState() string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), Home()), ".claude.json")
}

// TooWide reports whether dir is the root, the home folder or in Windows' own, where desktop clients
// start servers.
func TooWide(dir string) bool {
	inWindows := runtime.GOOS == "windows" && Holds(os.Getenv("SystemRoot"), dir)
	return dir == filepath.Dir(dir) || Same(dir, Home()) || inWindows
}

// ManagedDir holds the settings that an organisation gives the CLI.
func ManagedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}
