package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/message/instructions"
	"claudecode-mcp/internal/tools"
)

// supervisor puts Claude's tool uses to the gate, and serves the server's own tools. It holds no lock:
// each of its parts guards itself.
type supervisor struct {
	policy       *access.Policy
	gate         *access.Gate
	tools        *tools.Set
	instructions *instructions.Loader
	editLock     *editLock
	narrator     *narrator
	record       record
}

// newSupervisor leaves tools to be set once the message has been gathered.
func newSupervisor(policy *access.Policy, narrator *narrator) *supervisor {
	return &supervisor{
		policy: policy, gate: access.NewGate(policy), instructions: instructions.New(policy, nil),
		editLock: newEditLock(), narrator: narrator,
	}
}

func (s *supervisor) Redact(message string) string { return s.policy.Redact(message) }

func (s *supervisor) BeforeTool(ctx context.Context, use wire.ToolUse) wire.Outcome {
	verdict := s.gate.Judge(ctx, asUse(use))
	// The text goes to Claude as a denial, so no change in the CLI can let the disk's text through.
	supplied := ""
	isMasked := errors.Is(verdict.Denial, access.ErrMasked)
	if use.Name == "Read" && (verdict.Denial == nil || isMasked) {
		supplied = s.tools.SupplyRead(ctx, verdict.File, use.Input, isMasked)
	}
	var before []byte
	if verdict.Denial == nil && verdict.Writes {
		waiting := func() { s.narrator.say("Waiting for another call's edit") }
		verdict.Denial = s.editLock.acquire(ctx, use.ID, waiting)
		before = snapshot(verdict.File)
	}
	s.record.update(use.ID, func(a *action) {
		a.use = asUse(use)
		a.verdict = &verdict
		a.before = before
		a.isSupplied = supplied != ""
	})
	if verdict.Denial != nil && supplied == "" {
		denial := fmt.Sprintf("Denied: %v. %s", verdict.Denial, s.policy.Admitted(use.Name))
		return wire.Outcome{Denial: strings.TrimSpace(denial)}
	}
	file := verdict.File
	if use.Name == access.GitTool {
		file = s.tools.PathIn(use.Input)
	}
	if file == "" {
		return wire.Outcome{}
	}
	return wire.Outcome{Denial: supplied, Remark: s.tools.Remark(s.instructions.For(ctx, file))}
}

func (s *supervisor) RunTool(ctx context.Context, name string, input json.RawMessage) (string, error) {
	return s.tools.Run(ctx, name, input)
}

func asUse(use wire.ToolUse) access.Use {
	return access.Use{Tool: use.Name, Input: use.Input, Cwd: use.Cwd}
}

func (s *supervisor) Observe(ctx context.Context, event wire.Event) {
	s.narrator.observe(event, s.gate)
	s.record.observe(event)
	switch event := event.(type) {
	case wire.Init:
		s.record.remark(s.policy.Lacking(event.Tools))
	case wire.ToolResult:
		s.observeResult(ctx, event)
	case wire.ToolRefused:
		s.judgeLate(ctx, event.ID)
		s.record.refusedByCLI(event.ID)
	}
}

func (s *supervisor) observeResult(ctx context.Context, result wire.ToolResult) {
	defer s.editLock.release(result.ID)
	s.gate.OpenSpill(result.Spill)
	a := s.judgeLate(ctx, result.ID)
	if a.verdict == nil {
		return
	}
	var after []byte
	if a.verdict.Writes && !result.Failed {
		after = snapshot(a.verdict.File)
	}
	s.record.finish(result, after)
	if a.use.Tool == "Read" && !result.Failed {
		s.tools.NoteRead(ctx, a.verdict.File, result.FirstLine, result.FirstLine+result.LineCount-1)
	}
}

// judgeLate returns an action that has ended. The CLI refuses some without asking the gate, such as the
// use of a tool which it lacks. Those are judged now, so that the notes can give the reason.
func (s *supervisor) judgeLate(ctx context.Context, id string) action {
	a := s.record.find(id)
	if a.use.Tool == "" || a.verdict != nil {
		return a
	}
	verdict := s.gate.Judge(ctx, a.use)
	return s.record.update(id, func(a *action) { a.verdict = &verdict })
}
