package claude

import (
	"context"
	"fmt"

	"claudecode-mcp/internal/wire"
)

// Supervisor watches a session, and decides what Claude may do. Its methods may be called concurrently.
type Supervisor interface {
	// Observe is told each event in order: those of package wire, and those below.
	Observe(event wire.Event)
	// BeforeTool tells why a tool use is denied. The CLI waits for it.
	BeforeTool(ctx context.Context, use wire.ToolUse) error
	// Redact blanks the credentials in a message of the CLI's.
	Redact(message string) string
}

// Starting says that no spare was there, so that a CLI must start.
type Starting struct{}

// Sent says that a message is on its way to the model.
type Sent struct{}

var hooks = []wire.Hook{wire.BeforeTool}

// serve answers the CLI's own requests. A callback may take a while, so the events go on meanwhile.
func (s *Session) serve(event wire.Event) {
	switch request := event.(type) {
	case wire.Callback:
		s.callbacks.Go(func() { s.conn.Answer(request, s.decide(request)) })
	case wire.Question:
		s.conn.Refuse(request.RequestID, "nobody is there to answer")
	}
}

func (s *Session) decide(callback wire.Callback) wire.Outcome {
	if callback.Use.Name == AnswerTool {
		return wire.Outcome{}
	}
	if err := s.request.Supervisor.BeforeTool(s.ctx, callback.Use); err != nil {
		return wire.Outcome{Denial: fmt.Sprintf("Denied: %v.", err)}
	}
	return wire.Outcome{}
}
