package claude

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/fault"
)

// captureLimit bounds a command, such as --version, that asks no model.
const captureLimit = 30 * time.Second

// Request is how a call wants its CLI set up.
type Request struct {
	Policy       *access.Policy
	Model        string
	Effort       string
	SystemPrompt string
	// Schema, if any, is in the CLI's dialect.
	Schema json.RawMessage
	// Progress is told what Claude is doing.
	Progress func(string)
}

// Runner owns every CLI process of the server.
type Runner struct {
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	spare   spare

	mu      sync.Mutex
	version *versionCheck
}

// NewRunner starts nothing yet.
func NewRunner() *Runner {
	r := &Runner{}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// Close returns when every process has gone.
func (r *Runner) Close() {
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.running.Wait()
}

// enlist counts a process that is about to start, unless Close has begun to wait.
func (r *Runner) enlist() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() == nil {
		r.running.Add(1)
	}
	return r.life.Err()
}

// Start returns a session that is ready for its prompt. Its CLI is stopped when ctx ends.
func (r *Runner) Start(ctx context.Context, request Request) (*Session, error) {
	l, err := newLaunch(request.Policy)
	if err != nil {
		return nil, err
	}
	// A spare needs no check of its version: the same binary has just served a call.
	session := r.startWarm(ctx, request, l)
	if session == nil {
		if session, err = r.startCold(ctx, request, l, r.checkVersion(l)); err != nil {
			return nil, err
		}
	}
	session.afterwards = func() { r.park(request.Policy, l) }
	return session, nil
}

func (r *Runner) startCold(ctx context.Context, request Request, l launch, version *versionCheck) (*Session, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	request.Progress("Starting Claude Code")
	p, err := r.spawn(l, l.coldArgs(request))
	if err != nil {
		return nil, err
	}
	session := newSession(ctx, p, request)
	// The version is known long before the CLI is up, and an old CLI might never answer.
	if err = version.wait(ctx); err == nil {
		err = session.handshake(ctx, request, l, false)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// capture runs the CLI with other arguments, and returns what it prints.
func (r *Runner) capture(l launch, args ...string) (string, error) {
	p, err := r.spawn(l, args)
	if err != nil {
		return "", err
	}
	defer time.AfterFunc(captureLimit, func() { p.stop(0) }).Stop()
	var output strings.Builder
	for line := range p.lines {
		if output.Len() < maxStderrBytes {
			output.WriteString(string(line) + "\n")
		}
	}
	if !p.cmd.ProcessState.Success() {
		err = p.explainExit(func(stderr string) string { return fault.Redact(stderr, l.env) })
	}
	return output.String(), err
}
