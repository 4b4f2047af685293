// Package call makes one call: it waits in the queue, gathers the message, asks Claude under the
// policy, repairs a structured answer, and writes the notes. It knows nothing of MCP.
package call

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/message"
)

// Request is a question for Claude.
type Request struct {
	Material     message.Request
	SystemPrompt string
	// Model and Effort default to the settings.
	Model  string
	Effort string
	// Schema is the JSON Schema of a structured answer, or nil for text.
	Schema []byte

	// DryRun makes the message itself the answer, and calls no model.
	DryRun bool

	// Label names the call in the log.
	Label string
	// Progress, if set, is told what is going on: one message at a time, and none after the call.
	Progress func(message string)
	// Write, if set, is given Claude's text as it comes, and the notes do not repeat it. Not all of it
	// need be in the answer.
	Write func(text string)
	// Warn, if set, is told of the API's first retry, after which a call may be silent for minutes.
	Warn func(message string)
}

// Result is what came of a request. It holds no credential in a failure.
type Result struct {
	// Answer is set on a success, and Failure otherwise.
	Answer  string
	Failure *fault.Error
	// IsJSON is set if Answer satisfies the request's schema.
	IsJSON bool
	Notes  []string
	// Unseen names the changed source that was neither sent nor fetched. The answer then covers only the rest.
	Unseen []string
	// Usage is set if Claude was asked.
	Usage *claude.Usage
}

// FailedWith reports whether this cause is all that is wrong.
func (r Result) FailedWith(cause error) bool { return r.Failure != nil && errors.Is(r.Failure, cause) }

// Service makes calls under one set of settings.
type Service struct {
	settings *config.Settings
	log      *slog.Logger
	launcher *launch.Launcher
	queue    queue
	cache    cacheState
	tickets  tickets
	stopRuns context.CancelFunc
	calls    sync.WaitGroup
}

// NewService starts no process.
func NewService(settings *config.Settings, log *slog.Logger) *Service {
	life, stopRuns := context.WithCancel(context.Background())
	return &Service{
		tickets:  tickets{patience: settings.ReplyWithin, life: life, runs: map[string]*run{}},
		stopRuns: stopRuns,
		settings: settings,
		log:      log,
		launcher: launch.New(),
		queue:    queue{slots: settings.MaxConcurrent},
		cache:    cacheState{writing: map[materialKey]chan struct{}{}},
	}
}

// Close returns when every process has gone. The caller must have cancelled the calls that still run.
func (s *Service) Close() {
	s.stopRuns()
	s.launcher.Close()
	s.calls.Wait()
}

// Start returns once the call has its place in the queue, so that calls run in their order.
func (s *Service) Start(ctx context.Context, request Request) <-chan Result {
	if ticket, ok := s.tickets.named(request.Material.Prompt); ok {
		return s.tickets.resume(ctx, ticket, request.Progress)
	}
	if s.tickets.patience > 0 {
		return s.tickets.begin(ctx, request, s.start)
	}
	return s.start(ctx, request)
}

// Refusal is the result of a call that never starts.
func Refusal(err error) <-chan Result {
	result := make(chan Result, 1)
	result <- Result{Failure: fault.From(err)}
	return result
}

func (s *Service) start(ctx context.Context, request Request) <-chan Result {
	c := &call{service: s, request: request, began: time.Now(), progress: startProgress(request.Progress)}
	result := make(chan Result, 1)
	place, err := c.enter(ctx)
	if err != nil {
		result <- c.finish(ctx, err)
		return result
	}
	s.calls.Go(func() {
		err := fault.Catch(func() error { return c.run(ctx, place) })
		place.leave()
		result <- c.finish(ctx, err)
	})
	return result
}

func (c *call) finish(ctx context.Context, err error) Result {
	c.progress.stop()
	took := time.Since(c.began)
	if c.usage != nil {
		c.usage.DurationMS = took.Milliseconds()
	}
	result := c.result(err)

	outcome := "ok"
	if ctx.Err() != nil {
		outcome = "cancelled"
	} else if err != nil {
		outcome = string(result.Failure.Kind)
	}
	spent := cmp.Or(c.usage, &claude.Usage{})
	c.service.log.Debug("call", "tool", c.request.Label, "outcome", outcome, "duration", took.Round(time.Millisecond),
		"model", spent.Model, "turns", spent.Turns, "cost_usd", spent.CostUSD, "warm", spent.Warm)
	return result
}
