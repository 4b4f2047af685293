package ask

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
	line []*ticket
}

type ticket struct {
	ctx      context.Context
	queue    *queue
	admitted chan struct{}
	// tell must not block.
	tell func(string)
}

func (q *queue) enter(ctx context.Context, tell func(string)) (*ticket, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	// A call that was cancelled a moment ago may not have left yet, and must not keep this one out.
	q.line = slices.DeleteFunc(q.line, func(t *ticket) bool { return !t.mayRun() && t.ctx.Err() != nil })
	if len(q.line)-q.slots >= maxWaiting {
		return nil, fault.Busy.Errorf("%d calls are waiting already. Try again when some have finished.", maxWaiting)
	}
	t := &ticket{ctx, q, make(chan struct{}), tell}
	q.line = append(q.line, t)
	q.advance(len(q.line) - 1)
	return t, nil
}

// advance lets the calls from this place on know where they now stand.
func (q *queue) advance(from int) {
	for place := from; place < len(q.line); place++ {
		t := q.line[place]
		if place >= q.slots {
			t.tell("Waiting behind " + text.Count(place, "call"))
		} else if !t.mayRun() {
			close(t.admitted)
		}
	}
}

func (t *ticket) mayRun() bool {
	select {
	case <-t.admitted:
		return true
	default:
		return false
	}
}

func (t *ticket) wait() error {
	select {
	case <-t.admitted:
	case <-t.ctx.Done():
	}
	return context.Cause(t.ctx)
}

func (t *ticket) leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.line, t)
	if place < 0 {
		return
	}
	q.line = slices.Delete(q.line, place, place+1)
	q.advance(place)
}
