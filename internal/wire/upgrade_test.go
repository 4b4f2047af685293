package wire

import (
	"strings"
	"testing"
)

func TestUpgradeCure(t *testing.T) {
	const npm = "/node_modules/@anthropic-ai/claude-code/bin/claude.exe"
	for path, want := range map[string]string{
		"/u/.local/share/claude/versions/2.1.1":                   "`claude update`",
		"/u/brew/Caskroom/claude-code@latest/2.1.1/claude":        "Run `brew upgrade claude-code@latest`.",
		"/u/AppData/Local/Microsoft/WinGet/Packages/a/claude.exe": "winget upgrade",
		"/u/.local/share/mise/installs/claude/2.1.1/claude":       "mise upgrade",
		"/u/.local/share/mise/installs/node/22.1.0/lib" + npm:     "`npm install -g",
		"/u/.bun/install/global" + npm:                            "bun add",
		"/u/.local/share/pnpm/global/5" + npm:                     "pnpm add",
		"/u/.asdf/shims/claude":                                   "as you installed it",
		"/nix/store/abc-claude-code/bin/claude":                   "package manager",
	} {
		if got := UpgradeCure(path); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
