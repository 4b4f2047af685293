package call

import (
	"sync"
	"sync/atomic"
	"time"
)

// Writing is the progress message while Claude's text comes in.
const Writing = "Writing"

// heartbeat stays under the 5 s that keep some clients from timing out.
const heartbeat = 4 * time.Second

// progress tells a caller what is going on, and repeats it while nothing else happens.
type progress struct {
	latest atomic.Pointer[string]

	mu sync.Mutex
	// send is nil if nobody listens, or no longer.
	send  func(string)
	timer *time.Timer
}

func startProgress(send func(string)) *progress {
	p := &progress{send: send}
	p.note("Working")
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, p.flush)
	return p
}

// note sets the message of the next heartbeat. say also sends the message at once.
func (p *progress) note(message string) { p.latest.Store(&message) }

func (p *progress) say(message string) {
	p.note(message)
	p.flush()
}

func (p *progress) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.send != nil {
		p.send(*p.latest.Load())
		p.timer.Reset(heartbeat)
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send = nil
	p.timer.Stop()
}
