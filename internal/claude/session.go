package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// Session is one call's conversation with a CLI that serves no other.
type Session struct {
	// ctx ends with the call, or when the session closes. The CLI then ends too.
	ctx     context.Context
	cancel  context.CancelCauseFunc
	conn    *wire.Conn
	request Request
	account Account
	// managedRules are the lists that the CLI has from the organisation.
	managedRules [][]string
	// hooksProved is set once the CLI has called a hook.
	hooksProved bool
	callbacks   sync.WaitGroup
	parkSpare   func()

	binary        string
	cacheLifetime string
	// marked is set once a message has had a cache mark.
	marked bool

	usage Usage
	// messages holds the id of each of the model's messages.
	messages map[string]bool
	turn     *turn
}

// turn is what has happened since the last message was sent.
type turn struct {
	sent   []wire.Part
	answer answer
	hints  failureHints
	// isRepeat is set from the second message on.
	isRepeat bool
	// finished is set once the CLI has sent the turn's result, unless the login has failed.
	finished bool
}

// Reply is how a turn ended. After a failure, Text is what Claude had written so far.
type Reply struct {
	Text string
	// Earlier is what Claude wrote before its last tool use.
	Earlier string
	// JSON holds the spellings of the structured answer, the most faithful first. They are unchecked.
	JSON []json.RawMessage
	// GaveUp is set if the CLI has itself sent the structured answer back as often as it will.
	GaveUp bool
}

func newSession(ctx context.Context, conn *wire.Conn, request Request) *Session {
	s := &Session{conn: conn, request: request, messages: map[string]bool{}, turn: &turn{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(s.ctx, conn.Abort)
	return s
}

// Ask sends a message and waits for the end of the turn.
func (s *Session) Ask(parts []wire.Part) (Reply, error) {
	if s.ctx.Err() != nil {
		return Reply{}, context.Cause(s.ctx)
	}
	if s.usedAllTurns() {
		return Reply{}, s.outOfTurns()
	}
	if err := s.checkSize(parts); err != nil {
		return Reply{}, err
	}
	s.turn = &turn{sent: parts, isRepeat: s.turn.finished}
	s.marked = s.marked || slices.ContainsFunc(parts, func(part wire.Part) bool { return part.CacheLifetime != "" })
	s.conn.Say(parts)
	s.request.Supervisor.Observe(s.ctx, Sent{})

	result, err := s.awaitResult()
	answer := &s.turn.answer
	reply := Reply{Text: answer.final(), Earlier: answer.earlier()}
	if err != nil {
		reply.Text += answer.draft.String()
		return reply, s.explain(err)
	}
	if s.request.Schema == nil && strings.TrimSpace(reply.Text) == "" {
		return Reply{Earlier: reply.Earlier}, fault.CLIFailed.Errorf("Claude ended its turn without an answer. " +
			"Ask again, and say what it should reply with.")
	}
	reply.JSON = answer.json(result)
	reply.GaveUp = result.IsError
	return reply, nil
}

func (s *Session) awaitResult() (wire.Result, error) {
	for {
		event, err := s.conn.Next(s.ctx)
		if err != nil {
			return wire.Result{}, err
		}
		s.observe(event)
		if err := s.check(event); err != nil {
			return wire.Result{}, err
		}
		s.serve(event)
		if result, ok := event.(wire.Result); ok {
			err := s.failure(result)
			s.turn.finished = !fault.NotLoggedIn.Is(err)
			return result, err
		}
	}
}

func (s *Session) observe(event wire.Event) {
	s.turn.answer.observe(event)
	s.turn.hints.observe(event)
	s.usage.observe(event)
	if reply, ok := event.(wire.Reply); ok && !reply.Subagent {
		s.messages[reply.MessageID] = true
	}
	s.request.Supervisor.Observe(s.ctx, event)
}

// check tells why the turn must not go on.
func (s *Session) check(event wire.Event) error {
	if s.turn.answer.tooLarge() {
		return s.dropAnswer()
	}
	switch event := event.(type) {
	case wire.Init:
		return s.checkInit(event)
	case wire.APIFailure:
		return s.checkDropped(event)
	case wire.MessageStart:
		if s.turn.isRepeat && s.usedAllTurns() { // The CLI counts --max-turns anew for each message.
			return s.outOfTurns()
		}
	case wire.Retry:
		if s.turn.hints.loginTries >= maxLoginTries {
			return s.notLoggedIn(fmt.Sprintf("the API refused the credential (status %d)", event.Status))
		}
	case wire.Result:
		if len(event.StructuredOutput) > wire.MaxAnswerBytes {
			return s.dropAnswer()
		}
	}
	return nil
}

func (s *Session) dropAnswer() error {
	s.turn = &turn{}
	return fault.TooLarge.Errorf("the answer is longer than %s. Ask for less.", text.Size(wire.MaxAnswerBytes))
}

func (s *Session) usedAllTurns() bool {
	return s.request.MaxTurns > 0 && len(s.messages) >= s.request.MaxTurns
}

// explain turns a wire.Ended into a failure with a cure. It returns other errors unchanged.
func (s *Session) explain(err error) error {
	if ended, ok := errors.AsType[wire.Ended](err); ok {
		return ended.Explain(s.request.Supervisor.Redact)
	}
	return err
}

// Binary identifies the CLI's program.
func (s *Session) Binary() string { return s.binary }

// ManagedRules are the lists of deny and ask rules that the CLI has from an organisation.
func (s *Session) ManagedRules() [][]string { return s.managedRules }

// Usage is what the session has spent.
func (s *Session) Usage() Usage { return s.usage }

// Close ends the CLI, and does not wait for it.
func (s *Session) Close() {
	if s.turn.finished {
		s.conn.Close()
		s.parkSpare()
	}
	s.cancel(nil)
	s.callbacks.Wait()
}
