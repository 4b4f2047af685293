package instructions

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/dev/layouts"
	"claudecode-mcp/internal/paths"
)

func TestLayouts(t *testing.T) {
	for name, layout := range layouts.All {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && strings.Contains(name, "linked") {
				t.Skip("links need privileges here")
			}
			dir, _ := paths.Real(t.TempDir())
			home, project, err := layout.Write(dir)
			if err != nil {
				t.Fatal(err)
			}
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			t.Setenv("CLAUDE_CONFIG_DIR", "")
			policy, err := access.Load(access.Settings{Project: project})
			if err != nil {
				t.Fatal(err)
			}
			file := filepath.Join(project, layouts.Read)

			sent := New(policy, nil)
			if got := layouts.Words(sent.Start(t.Context(), []string{file}) + "\n" + sent.For(t.Context(), file)); got != layout.Want {
				t.Errorf("for a file that is sent:\n got %s\nwant %s", got, layout.Want)
			}
			read := New(policy, nil)
			if got := layouts.Words(read.Start(t.Context(), nil) + "\n" + read.For(t.Context(), file) + "\n" + read.For(t.Context(), file)); got != layout.Want {
				t.Errorf("for a file that is read:\n got %s\nwant %s", got, layout.Want)
			}
		})
	}
}
