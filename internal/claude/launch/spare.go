package launch

import (
	"errors"
	"sync"
	"time"

	"claudecode-mcp/internal/claude/wire"
)

// maxStrikes is how many spares in a row may die or hang before we stop starting them.
const maxStrikes = 3

// spare is at most one CLI that has started and waits for its call.
type spare struct {
	mu     sync.Mutex
	conn   *wire.Conn
	expiry *time.Timer
	// startedWith is the state in which the latest spare was started.
	startedWith state
	strikes     int
	// unable is a binary that lacks the flag, and unclaimable the state in which a claim failed.
	unable      string
	unclaimable state
}

// Park makes sure that a spare waits for plan.Warm from now.
func (l *Launcher) Park(plan Plan) {
	if plan.Warm == 0 {
		return
	}
	now := l.currentState(plan)
	s := &l.spare
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.startedWith != now {
		s.strikes = 0
	}
	conn := s.take(now)
	if conn == nil {
		hopeless := s.unable == plan.binary || s.unclaimable == now || s.strikes >= maxStrikes
		if hopeless {
			return
		}
		var err error
		conn, err = l.Parked(plan)
		if err != nil {
			return // The next call starts cold, and reports what is wrong.
		}
	}
	s.conn = conn
	s.startedWith = now
	s.expiry = time.AfterFunc(plan.Warm, func() { s.expire(conn) })
}

// UseSpare calls claim with the spare, if one waits that would behave as a new process. An error from
// claim counts towards maxStrikes.
// A spare needs no check of its version: the same binary has just served a call.
func (l *Launcher) UseSpare(plan Plan, claim func(*wire.Conn) error) {
	s := &l.spare
	if !s.waiting() { // Reading the state takes a dozen files.
		return
	}
	now := l.currentState(plan)
	s.mu.Lock()
	conn := s.take(now)
	s.mu.Unlock()
	if conn == nil {
		return
	}
	err := claim(conn)

	s.mu.Lock()
	defer s.mu.Unlock()
	ended, _ := errors.AsType[wire.Ended](err)
	refusal, _ := errors.AsType[wire.Refusal](err)
	switch {
	case err == nil:
		s.strikes = 0
	case ended.UnknownFlag() != "":
		s.unable = plan.binary
	case refusal.Request == wire.ClaimRequest:
		s.unclaimable = now
	case refusal.Request != wire.ModelRequest: // A wrong model is not the spare's fault.
		s.strikes++
	}
}

func (s *spare) waiting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn != nil
}

// take removes the spare, and returns it if it was started in this state.
func (s *spare) take(now state) *wire.Conn {
	conn := s.conn
	if conn == nil {
		return nil
	}
	s.conn = nil
	s.expiry.Stop()
	if s.startedWith != now {
		conn.Abort()
		return nil
	}
	return conn
}

func (s *spare) expire(conn *wire.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == conn {
		s.conn = nil
		conn.Close()
	}
}
