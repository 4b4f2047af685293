package wire

import (
	"path/filepath"
	"regexp"

	"claudecode-mcp/internal/paths"
)

// upgrades maps the place of the CLI to the way to update it. `claude update` serves only its own installer.
var upgrades = []struct {
	place *regexp.Regexp
	cure  string
}{
	{regexp.MustCompile(`/Caskroom/([\w@.-]+)/`), "Run `brew upgrade $1`."},
	{regexp.MustCompile(`/WinGet/`), "Run `winget upgrade Anthropic.ClaudeCode`."},
	{regexp.MustCompile(`/mise/installs/[^/]*claude`), "Run `mise upgrade`."},
	{regexp.MustCompile(`/\.bun/`), "Run `bun add -g @anthropic-ai/claude-code@latest`."},
	{regexp.MustCompile(`/\.volta/`), "Run `volta install @anthropic-ai/claude-code@latest`."},
	{regexp.MustCompile(`/pnpm/`), "Run `pnpm add -g @anthropic-ai/claude-code@latest`."},
	{regexp.MustCompile(`/node_modules/`), "Run `npm install -g @anthropic-ai/claude-code@latest`."},
	{regexp.MustCompile(`^/(usr/bin|nix/store)/`), "Update it with your system's package manager."},
}

// UpgradeCure says how the CLI at path is updated.
func UpgradeCure(path string) string {
	if filepath.Base(filepath.Dir(path)) == "shims" {
		return "Update it as you installed it, such as by `npm install -g @anthropic-ai/claude-code@latest` or `mise upgrade`."
	}
	if resolved, err := paths.Real(path); err == nil {
		path = resolved
	}
	for _, upgrade := range upgrades {
		if found := upgrade.place.FindString(filepath.ToSlash(path)); found != "" {
			return upgrade.place.ReplaceAllString(found, upgrade.cure)
		}
	}
	return "Run `claude update`."
}
