package claude

import (
	"context"
	"encoding/json"
	"time"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
)

const (
	// startLimit leaves time for a slow refresh of the login on a busy machine.
	startLimit = time.Minute
	// claimLimit is many times what a claim takes, even of a spare that is still starting.
	claimLimit = 4 * time.Second
)

// Request is how a call wants its CLI set up.
type Request struct {
	launch.Setup
	launch.Options
	// Schema, if any, is in the CLI's dialect.
	Schema       json.RawMessage
	SystemPrompt string
	// Instructions follow the system prompt.
	Instructions string
	// Bulk names the largest parts of the message, for an error about its size.
	Bulk       string
	Supervisor Supervisor
	// Served are the tools that the supervisor runs.
	Served []wire.Tool
}

// Start returns a session that is ready for its prompt. Its CLI is stopped when ctx ends.
func Start(ctx context.Context, launcher *launch.Launcher, request Request) (*Session, error) {
	plan, err := launch.NewPlan(request.Setup)
	if err != nil {
		return nil, err
	}
	var session *Session
	launcher.UseSpare(plan, func(conn *wire.Conn) error {
		session, err = claim(ctx, conn, request)
		if ctx.Err() != nil {
			return nil // That is not the spare's fault.
		}
		return err
	})
	if session == nil { // No prompt has been sent.
		session, err = startCold(ctx, launcher, plan, request)
	}
	if err != nil {
		return nil, err
	}
	session.binary = plan.Binary()
	session.parkSpare = func() { launcher.Park(plan) }
	return session, nil
}

func startCold(ctx context.Context, launcher *launch.Launcher, plan launch.Plan, request Request) (*Session, error) {
	request.Supervisor.Observe(ctx, Starting{})
	conn, err := launcher.Cold(ctx, plan, request.Options)
	if err != nil {
		return nil, err
	}
	session := newSession(ctx, conn, request)
	if err := session.handshake(startLimit); err != nil {
		session.Close()
		return nil, session.explain(err)
	}
	return session, nil
}

func claim(ctx context.Context, conn *wire.Conn, request Request) (*Session, error) {
	session := newSession(ctx, conn, request)
	session.usage.Warm = true
	if err := session.handshake(claimLimit); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// handshake sets the CLI up. A spare is also claimed, and told what a cold start has in its arguments.
func (s *Session) handshake(limit time.Duration) (err error) {
	warm := s.usage.Warm
	setup := wire.Setup{
		SystemPrompt: s.request.SystemPrompt,
		Instructions: s.request.Instructions,
		// As a flag, it would put the tools in another order than a spare has, and so miss the cache.
		Schema:   s.request.Schema,
		HasTools: len(s.request.Served) > 0,
	}
	var greeting wire.Greeting
	requests := []wire.Request{wire.Initialize(setup, &greeting)}
	if warm {
		requests = append(requests, wire.Claim(s.request.Dir))
	}
	if warm && s.request.Model != "" {
		requests = append(requests, wire.SetModel(s.request.Model))
	}
	if s.request.Effort != "" {
		requests = append(requests, wire.SetEffort(s.request.Effort))
	}
	var rules wire.Rules
	var hookStatus wire.HookStatus
	requests = append(requests, wire.ListRules(&rules), wire.GetHookStatus(&hookStatus))
	var settings wire.Settings
	if s.request.CacheLifetime != "" {
		requests = append(requests, wire.GetSettings(&settings))
	}
	if err := s.conn.Exchange(s.ctx, limit, s.beforePrompt, requests...); err != nil {
		return err
	}
	if greeting.HooksApplied != nil && !*greeting.HooksApplied {
		return fault.CLIFailed.Errorf("the CLI did not take the hook through which the server checks each tool use. %s",
			wire.UseTested)
	}
	if hookStatus.Bare != nil {
		return errNoHooks
	}
	s.account = Account(greeting.Account)
	s.managedRules, err = rules.Managed()
	if err != nil || settings.Sources == nil { // Without the settings, the lifetime of the CLI's marks is unknown.
		return err
	}
	return s.settleCache(settings)
}

func (s *Session) beforePrompt(event wire.Event) error {
	s.serve(event)
	if result, ok := event.(wire.Result); ok && result.IsError { // The CLI could not start, say for a broken .claude.json.
		return s.failure(result)
	}
	return nil
}
