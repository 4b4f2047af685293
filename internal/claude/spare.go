package claude

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/fault"
)

const (
	// claimLimit is many times what a claim takes, even of a spare that is still starting.
	claimLimit = 4 * time.Second
	// maxStrikes is how many spares in a row may die or hang before we stop starting them.
	maxStrikes = 3
)

// spare is at most one CLI that has started and waits for its call.
type spare struct {
	mu      sync.Mutex
	process *process
	expiry  *time.Timer
	// born is the state in which the latest spare was started.
	born    state
	strikes int
	// unable is a binary that lacks the flag, and unclaimable the settings under which a claim failed.
	unable      string
	unclaimable state
}

func (l launch) spareArgs() []string { return append(slices.Clone(l.args), "--await-claim") }

// park makes sure that a spare waits for --warm from now.
func (r *Runner) park(policy *access.Policy, l launch) {
	if policy.Warm == 0 {
		return
	}
	now := currentState(policy, l)
	s := &r.spare
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.born != now {
		s.strikes = 0
	}
	p := s.take(now)
	if p == nil {
		if s.unable == l.binary || s.unclaimable == now || s.strikes >= maxStrikes {
			return
		}
		var err error
		if p, err = r.spawn(l, l.spareArgs()); err != nil {
			return // The next call starts cold, and reports what is wrong.
		}
	}
	s.process, s.born = p, now
	s.expiry = time.AfterFunc(policy.Warm, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.process == p {
			s.process = nil
			p.stop(exitGrace)
		}
	})
}

func (s *spare) waiting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process != nil
}

// take removes the spare, and returns it if it would still behave as a new process.
func (s *spare) take(now state) *process {
	p := s.process
	if p == nil {
		return nil
	}
	s.process = nil
	s.expiry.Stop()
	if s.born != now {
		p.stop(0)
		return nil
	}
	return p
}

// startWarm returns nil if the call must start cold. No prompt has then been sent.
func (r *Runner) startWarm(ctx context.Context, request Request, l launch) *Session {
	s := &r.spare
	if !s.waiting() { // Reading the state takes a dozen files.
		return nil
	}
	now := currentState(request.Policy, l)
	s.mu.Lock()
	p := s.take(now)
	s.mu.Unlock()
	if p == nil {
		return nil
	}
	session, err := claim(ctx, p, request, l)

	s.mu.Lock()
	defer s.mu.Unlock()
	exit, _ := errors.AsType[exitError](err)
	refused, _ := errors.AsType[refusal](err)
	switch {
	case err == nil:
		s.strikes = 0
	case exit.lacks != "":
		s.unable = l.binary
	case refused.subtype == "claim_session":
		s.unclaimable = now
	case ctx.Err() == nil && refused.subtype != "set_model": // Neither is the spare's fault.
		s.strikes++
	}
	return session
}

func claim(ctx context.Context, p *process, request Request, l launch) (*Session, error) {
	session := newSession(ctx, p, request)
	ctx, cancel := context.WithTimeoutCause(ctx, claimLimit, fault.CLIFailed.Errorf("the spare did not answer within %v.", claimLimit))
	defer cancel()
	if err := session.handshake(ctx, request, l, true); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}
