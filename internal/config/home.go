package config

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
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

// ClaudeDir holds the CLI's settings, login and past chats.
func ClaudeDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(Home(), ".claude"))
}

// ClaudeState is the file in which the CLI keeps its account and its list of MCP servers.
func ClaudeState() string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), Home()), ".claude.json")
}
