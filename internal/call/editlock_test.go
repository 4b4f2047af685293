package call

import (
	"context"
	"errors"
	"sync"
	"testing"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/paths"
)

func TestOneCallEditsAtATime(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	project, err := paths.Real(t.TempDir())
	policy, loadErr := access.Load(access.Settings{Project: project, Level: access.Edit})
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithCancel(t.Context())
	defer cancel()
	first := newSupervisor(policy, newNarrator(func(string) {}))
	second := newSupervisor(policy, newNarrator(func(progress string) {
		if progress == "Waiting for another call's edit" {
			cancel()
		}
	}))
	defer first.editLock.close()
	defer second.editLock.close()
	write := wire.ToolUse{ID: "1", Name: "Write", Input: []byte(`{"file_path":"a.txt"}`)}

	if outcome := first.BeforeTool(t.Context(), write); outcome.Denial != "" {
		t.Fatal(outcome.Denial)
	}
	if outcome := second.BeforeTool(impatient, write); outcome.Denial == "" {
		t.Error("two edits run at once")
	}
	first.Observe(t.Context(), wire.ToolResult{ID: "1"})
	if outcome := second.BeforeTool(t.Context(), write); outcome.Denial != "" {
		t.Error(outcome.Denial)
	}
}

// One use of a call ends while the next begins.
func TestTheLockOutlastsEachHolder(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	lock := newEditLock()
	defer lock.close()
	for range 20_000 {
		errs := []error{lock.acquire(t.Context(), "first", func() {})}
		var ending sync.WaitGroup
		ending.Go(func() { lock.release("first") })
		errs = append(errs, lock.acquire(t.Context(), "second", func() {}))
		ending.Wait()
		if err := errors.Join(errs...); err != nil || !lock.file.Locked() {
			t.Fatalf("a holder has lost the lock (%v)", err)
		}
		lock.release("second")
	}
}
