package call

import (
	"context"
	"slices"
	"sync"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

const maxWaiting = 256

// queue lets calls run in the order in which they entered. Unlike a semaphore, it gives a call its
// place before the call waits, and can tell it how many are ahead.
type queue struct {
	slots int

	mu sync.Mutex
	// line holds the running calls, then the waiting ones.
	line []*place
}

type place struct {
	ctx      context.Context
	queue    *queue
	admitted chan struct{}
	// tell must not block.
	tell func(string)
}

func (q *queue) enter(ctx context.Context, tell func(string)) (*place, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	// A call that was cancelled a moment ago may not have left yet, and must not keep this one out.
	q.line = slices.DeleteFunc(q.line, func(p *place) bool { return !p.mayRun() && p.ctx.Err() != nil })
	if len(q.line)-q.slots >= maxWaiting {
		return nil, fault.Busy.Errorf("%d calls are waiting already. Try again when some have finished.", maxWaiting)
	}
	p := &place{ctx, q, make(chan struct{}), tell}
	q.line = append(q.line, p)
	q.advance(len(q.line) - 1)
	return p, nil
}

// advance lets the calls from this index on know where they now stand.
func (q *queue) advance(from int) {
	for i := from; i < len(q.line); i++ {
		p := q.line[i]
		if i >= q.slots {
			p.tell("Waiting behind " + text.Count(i, "call"))
		} else if !p.mayRun() {
			close(p.admitted)
		}
	}
}

func (p *place) mayRun() bool {
	select {
	case <-p.admitted:
		return true
	default:
		return false
	}
}

func (p *place) wait() error {
	select {
	case <-p.admitted:
	case <-p.ctx.Done():
	}
	return context.Cause(p.ctx)
}

func (p *place) leave() {
	q := p.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.line, p)
	if i < 0 {
		return
	}
	q.line = slices.Delete(q.line, i, i+1)
	q.advance(i)
}
