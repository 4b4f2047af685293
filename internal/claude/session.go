package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// Session is one call's conversation with a CLI that serves no other.
type Session struct {
	process    *process
	policy     *access.Policy
	structured bool
	account    Account
	gate       *gate
	report     report
	answer     *answer
	// replies holds the id of each message of the model's.
	replies map[string]bool
	// finished is set while the last turn has run to its result, on a login that works.
	finished bool
	// afterwards runs when a finished session closes.
	afterwards func()
	release    func() bool
}

// Reply is how a turn ended. After a failure, Text is what Claude had written so far.
type Reply struct {
	Text string
	// JSON holds the spellings of the structured answer, the most faithful first. They are unchecked.
	JSON []json.RawMessage
	// GaveUp is set if the CLI has itself sent the structured answer back as often as it will.
	GaveUp bool
}

func newSession(ctx context.Context, p *process, request Request) *Session {
	g := &gate{policy: request.Policy}
	return &Session{
		gate:    g,
		process: p, policy: request.Policy, structured: request.Schema != nil, answer: &answer{}, replies: map[string]bool{},
		report:  report{gate: g, progress: request.Progress, byID: map[string]*action{}},
		release: context.AfterFunc(ctx, func() { p.stop(0) }),
	}
}

// Ask sends a message and waits for the end of the turn.
func (s *Session) Ask(ctx context.Context, parts []attach.Part) (Reply, error) {
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	// The CLI counts --max-turns anew for each message.
	again := s.finished && s.policy.MaxTurns > 0
	if again && len(s.replies) >= s.policy.MaxTurns {
		return Reply{}, s.outOfTurns()
	}
	s.answer, s.finished = &answer{}, false
	s.process.send(userMessage(parts))
	s.report.progress("Waiting for the model")

	result, err := s.awaitResult(ctx, again)
	s.finished = result != nil && (err == nil || fault.From(err).Kind != fault.NotLoggedIn)
	if err != nil {
		return Reply{Text: s.answer.final() + s.answer.draft.String()}, err
	}
	reply := Reply{Text: s.answer.final(), JSON: s.answer.json(result), GaveUp: result.IsError}
	if !s.structured && strings.TrimSpace(reply.Text) == "" {
		return Reply{}, fault.CLIFailed.Errorf("Claude ended its turn without an answer. Ask again, and say what it should reply with.")
	}
	return reply, nil
}

func (s *Session) awaitResult(ctx context.Context, countTurns bool) (*Event, error) {
	var omens omens
	for {
		e, err := s.next(ctx)
		if err != nil {
			return nil, err
		}
		s.gate.observe(e)
		s.answer.observe(e)
		s.report.observe(e)
		omens.observe(e)
		if e.Type == "assistant" && e.Parent == "" && !e.IsAPIError {
			s.replies[e.Message.ID] = true
		}
		switch {
		case countTurns && e.Stream.Type == "message_start" && len(s.replies) >= s.policy.MaxTurns:
			return nil, s.outOfTurns()
		case s.answer.tooLarge() || len(e.StructuredOutput) > maxAnswerBytes:
			s.answer = &answer{}
			return nil, fault.TooLarge.Errorf("the answer is longer than %s. Ask for less.", text.Size(maxAnswerBytes))
		case e.Type == "result":
			return e, s.failure(e, omens)
		case omens.loginTries >= maxLoginTries:
			return nil, s.notLoggedIn(fmt.Sprintf("the API refused the credential (status %d)", e.ErrorStatus))
		case e.Subtype == "init" && s.structured && !slices.Contains(e.Tools, AnswerTool):
			return nil, fault.CLIFailed.Errorf("the CLI did not take the schema. Check that no deny rule names %s, or simplify the schema.", AnswerTool)
		}
	}
}

// next returns the next event, and answers the CLI's own requests on the way.
func (s *Session) next(ctx context.Context) (*Event, error) {
	for {
		var line []byte
		var open bool
		select {
		case line, open = <-s.process.lines:
		case <-ctx.Done():
		}
		switch e, err := ParseEvent(line); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !open:
			return nil, s.process.explainExit(s.policy.Redact)
		case errors.Is(err, errNoEvent):
		case err == nil && e.Type == "control_request":
			s.process.send(s.decide(e))
		default:
			return e, err
		}
	}
}

func (s *Session) decide(e *Event) controlReply {
	if e.Request.Subtype != "hook_callback" {
		return controlReply{Subtype: "error", RequestID: e.RequestID, Error: "nobody is there to answer"}
	}
	var verdict hookVerdict
	if err := s.gate.judge(e.Request.Input); err != nil {
		verdict.Denial = &hookDenial{"PreToolUse", "deny", fmt.Sprintf("Denied: %v.", err)}
	}
	return controlReply{Subtype: "success", RequestID: e.RequestID, Response: &verdict}
}

// Notes tells what the caller should know beside an answer of this length.
func (s *Session) Notes(answerLength int) []string {
	notes := s.report.notes()
	if earlier := s.answer.earlier(); len(earlier) > answerLength {
		notes = append(notes, "Before its last tool call, Claude wrote:\n"+earlier)
	}
	return notes
}

// Usage is what the session has spent.
func (s *Session) Usage() Usage { return s.report.usage }

// Close ends the CLI, and does not wait for it.
func (s *Session) Close() {
	s.release()
	if !s.finished {
		s.process.stop(0)
		return
	}
	s.process.stop(exitGrace)
	s.afterwards()
}
