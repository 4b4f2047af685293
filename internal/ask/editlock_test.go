package ask

import (
	"context"
	"errors"
	"testing"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/wire"
)

func TestOneCallEditsAtATime(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	project, err := paths.Real(t.TempDir())
	policy, loadErr := access.Load(access.Settings{Project: project, Level: access.Edit})
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	first, second := newSupervisor(policy, func(string) {}), newSupervisor(policy, func(string) {})
	defer first.close()
	defer second.close()
	write := wire.ToolUse{ID: "1", Name: "Write", Input: []byte(`{"file_path":"a.txt"}`)}

	if outcome := first.BeforeTool(t.Context(), write); outcome.Denial != "" {
		t.Fatal(outcome.Denial)
	}
	impatient, cancel := context.WithTimeout(t.Context(), 3*lockPoll)
	defer cancel()
	if outcome := second.BeforeTool(impatient, write); outcome.Denial == "" {
		t.Error("two edits run at once")
	}
	first.Observe(t.Context(), wire.ToolResult{ID: "1"})
	if outcome := second.BeforeTool(t.Context(), write); outcome.Denial != "" {
		t.Error(outcome.Denial)
	}
}
