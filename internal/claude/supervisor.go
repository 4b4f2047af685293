package claude

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
)

// Supervisor watches a session, and decides what Claude may do. Its methods may be called concurrently.
type Supervisor interface {
	// Observe is told each event in order: those of package wire, and those below.
	Observe(ctx context.Context, event wire.Event)
	// BeforeTool can deny a tool use. The CLI waits for it.
	BeforeTool(ctx context.Context, use wire.ToolUse) wire.Outcome
	// RunTool answers a use of one of Request.Served. Its error is for Claude to read.
	RunTool(ctx context.Context, name string, input json.RawMessage) (string, error)
	// Redact blanks the credentials in a message of the CLI's.
	Redact(message string) string
}

// Starting says that no spare was there, so that a CLI must start.
type Starting struct{}

// Sent says that a message is on its way to the model.
type Sent struct{}

var errNoHooks = fault.CLIFailed.Errorf("the CLI calls no hooks, as in bare mode, "+
	"so the server cannot check Claude's tool uses. "+
	"Remove CLAUDE_CODE_SIMPLE from \"env\" in the Claude settings, and --bare from any wrapper script. %s",
	wire.UseTested)

// serve answers the CLI's own requests. A callback may take a while, so the events go on meanwhile.
func (s *Session) serve(event wire.Event) {
	switch request := event.(type) {
	case wire.Callback:
		s.hooksProved = true
		s.inBackground(func() { s.answerCallback(request) })
	case wire.ToolMessage:
		s.inBackground(func() { s.answerTool(request) })
	case wire.Question:
		s.conn.Refuse(request.RequestID, "nobody is there to answer")
	}
}

// inBackground ends the session if work panics. The CLI then waits for its answer until it is stopped.
func (s *Session) inBackground(work func()) {
	s.callbacks.Go(func() {
		err := fault.Catch(func() error {
			work()
			return nil
		})
		if err != nil {
			s.cancel(err)
		}
	})
}

func (s *Session) answerCallback(callback wire.Callback) {
	var outcome wire.Outcome
	if callback.Hook != wire.BeforePrompt && callback.Use.Name != AnswerTool {
		outcome = s.request.Supervisor.BeforeTool(s.ctx, callback.Use)
	}
	s.conn.Answer(callback, outcome)
}

func (s *Session) answerTool(message wire.ToolMessage) {
	if !message.IsCall() {
		s.conn.AnswerHandshake(message, s.request.Served)
		return
	}
	if len(s.request.Served) == 0 {
		s.conn.AnswerTool(message, "", errors.New("the server offers no tools in this call"))
		return
	}
	output, err := s.request.Supervisor.RunTool(s.ctx, message.Params.Name, message.Params.Arguments)
	s.conn.AnswerTool(message, output, err)
}

// checkInit demands proof that the gate is on. The hook for the prompt comes before this event, and
// this event before the first request to the API.
func (s *Session) checkInit(init wire.Init) error {
	if !s.hooksProved {
		return errNoHooks
	}
	if s.request.Schema != nil && !slices.Contains(init.Tools, AnswerTool) {
		return fault.CLIFailed.Errorf("the CLI did not take the schema. "+
			"Check that no deny rule names %s, or simplify the schema.", AnswerTool)
	}
	return nil
}
