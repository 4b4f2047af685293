package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/history"
	"claudecode-mcp/internal/instructions"
	"claudecode-mcp/internal/wire"
)

var errRefusedByCLI = errors.New("by the Claude settings")

// supervisor puts Claude's tool uses to the gate, and keeps a record for progress and notes.
type supervisor struct {
	policy  *access.Policy
	gate    *access.Gate
	history *history.Tool
	edits   *editLock
	say     func(progress string)
	// write, if set, is given Claude's text, and responded is called once the API has answered at all.
	write        func(text string)
	responded    func()
	instructions *instructions.Loader

	mu sync.Mutex
	// withheld names the files that were taken out of search results.
	withheld []string
	actions  []*action
	byID     map[string]*action
	remarks  []string
	changes  editLog
	// hasShown is set if write has been given text that still counts.
	hasShown bool
	// startedWith and answeredBy are models.
	startedWith string
	answeredBy  string
}

// action is a tool use and what became of it.
type action struct {
	use access.Use
	// verdict is nil until the use has been judged.
	verdict *access.Verdict
	done    bool
	failed  bool
	// before is the file that it writes, as that was.
	before []byte
}

func newSupervisor(policy *access.Policy, say func(string)) *supervisor {
	return &supervisor{
		policy:       policy,
		gate:         access.NewGate(policy),
		history:      history.New(policy),
		edits:        newEditLock(),
		say:          say,
		responded:    func() {},
		instructions: instructions.New(policy),
		byID:         map[string]*action{},
	}
}

func (s *supervisor) Redact(message string) string { return s.policy.Redact(message) }

func (s *supervisor) close() { s.edits.close() }

func (s *supervisor) BeforeTool(ctx context.Context, use wire.ToolUse) wire.Outcome {
	verdict := s.gate.Judge(ctx, asUse(use))
	if verdict.Denial == nil && verdict.Writes {
		verdict.Denial = s.edits.acquire(ctx, use.ID)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.record(use)
	a.verdict = &verdict
	if verdict.Denial != nil {
		return wire.Outcome{Denial: strings.TrimSpace(fmt.Sprintf("Denied: %v. %s", verdict.Denial, s.policy.Admitted(use.Name)))}
	}
	if verdict.Writes {
		a.before = snapshot(verdict.File)
	}
	file := verdict.File
	if use.Name == access.HistoryTool {
		file = s.history.PathIn(use.Input)
	}
	if file == "" {
		return wire.Outcome{}
	}
	return wire.Outcome{Remark: s.instructions.For(file)}
}

func (s *supervisor) AfterTool(use wire.ToolUse) (wire.Outcome, error) {
	screening, err := s.gate.Screen(asUse(use), use.Output)
	if err != nil {
		return wire.Outcome{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.withheld = append(s.withheld, screening.Withheld...)
	outcome := wire.Outcome{Output: screening.Output}
	// Once it has been said, it is said of every search. Otherwise patterns could spell out a secret.
	if len(s.withheld) > 0 && screening.IsSearch {
		outcome.Remark = "Results from likely secrets, .git and denied files are withheld."
	}
	return outcome, nil
}

func (s *supervisor) RunTool(ctx context.Context, input json.RawMessage) (string, error) {
	return s.history.Run(ctx, input)
}

func asUse(use wire.ToolUse) access.Use {
	return access.Use{Tool: use.Name, Input: use.Input, Cwd: use.Cwd}
}

func (s *supervisor) Observe(ctx context.Context, event wire.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if activity := describe(event); activity != "" {
		s.say(activity)
	}
	switch event := event.(type) {
	case wire.Reply:
		s.observeUses(event.Uses)
		if !event.Subagent {
			s.answeredBy = event.Model
		}
	case wire.Init:
		s.startedWith = cmp.Or(s.startedWith, event.Model)
		if lacking := s.policy.Lacking(event.Tools); lacking != "" {
			s.remark(lacking)
		}
	case wire.MessageStart, wire.Retry:
		s.responded()
	case wire.Delta:
		s.show(event.Text)
	case wire.Retraction, wire.DraftRejected:
		s.withdraw()
	case wire.RateLimit:
		if event.Overage {
			s.remark("This call was billed as extra usage, beyond the plan.")
		}
	case wire.ToolResult:
		s.observeResult(ctx, event)
	case wire.ToolRefused:
		s.observeRefusal(ctx, event.ID)
	case wire.APIFailure:
		if event.Dropped != "" {
			s.remark("The API refused an image or a PDF, and the CLI dropped it.")
		}
	case wire.Compaction:
		s.remark("The conversation outgrew the model's context, so the CLI replaced its start by a summary. Details may be lost.")
	}
}

func (s *supervisor) show(text string) {
	if s.write != nil && text != "" {
		s.write(text)
		s.hasShown = true
	}
}

func (s *supervisor) withdraw() {
	if s.hasShown {
		s.write("\n[The text above is withdrawn.]\n")
		s.hasShown = false
	}
}

// describe words an event for a line of progress, if it is worth one.
func describe(event wire.Event) string {
	switch event := event.(type) {
	case claude.Starting:
		return "Starting Claude Code"
	case claude.Sent:
		return "Waiting for the model"
	case wire.BlockStart:
		return map[string]string{"thinking": "Thinking", "text": Writing}[event.Kind]
	case wire.Retry:
		cause := "API error"
		if event.Kind == "rate_limit" {
			cause = "Rate limited"
		}
		return fmt.Sprintf("%s, retry %d of %d in %.0f s", cause, event.Attempt, event.Of, max(1, event.Delay.Seconds()))
	}
	return ""
}

func (s *supervisor) observeUses(uses []wire.ToolUse) {
	for _, use := range uses {
		if use.Name != claude.AnswerTool {
			s.say(s.gate.Activity(s.record(use).use))
		}
	}
}

func (s *supervisor) observeResult(ctx context.Context, result wire.ToolResult) {
	defer s.edits.release(result.ID)
	s.gate.NoteResult(result.ID, result.Text)
	a := s.judged(ctx, result.ID)
	if a == nil {
		return
	}
	a.done = true
	a.failed = result.Failed
	if a.verdict.Writes && !a.failed {
		s.changes.add(a.verdict.Subject, a.before, snapshot(a.verdict.File))
	}
	a.before = nil
}

func (s *supervisor) observeRefusal(ctx context.Context, id string) {
	if a := s.judged(ctx, id); a != nil && a.verdict.Denial == nil {
		a.verdict.Denial = errRefusedByCLI
	}
}

// judged returns a use that has ended. The CLI refuses some without asking the gate, such as that
// of a tool which it lacks. Those are judged now, so that the notes can give the reason.
func (s *supervisor) judged(ctx context.Context, id string) *action {
	a := s.byID[id]
	if a != nil && a.verdict == nil {
		a.verdict = new(s.gate.Judge(ctx, a.use))
	}
	return a
}

// record returns the action of a use, of which both a callback and an event tell.
func (s *supervisor) record(use wire.ToolUse) *action {
	a := s.byID[use.ID]
	if a == nil {
		a = &action{}
		s.byID[use.ID] = a
		s.actions = append(s.actions, a)
	}
	a.use = asUse(use)
	return a
}
