package tools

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
	queue *queue
	turn  chan struct{}
	// tell must not block.
	tell func(string)
}

func (q *queue) enter(tell func(string)) (*ticket, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.line)-q.slots >= maxWaiting {
		return nil, fault.Busy.Errorf("%d calls are waiting already. Try again when some have finished.", maxWaiting)
	}
	t := &ticket{q, make(chan struct{}), tell}
	q.line = append(q.line, t)
	q.advance(len(q.line) - 1)
	return t, nil
}

// advance lets the calls from this place on know where they now stand.
func (q *queue) advance(from int) {
	for place := from; place < len(q.line); place++ {
		if t := q.line[place]; place >= q.slots {
			t.tell("Waiting behind " + text.Count(place, "call"))
		} else if !t.hasTurn() {
			close(t.turn)
		}
	}
}

func (t *ticket) hasTurn() bool {
	select {
	case <-t.turn:
		return true
	default:
		return false
	}
}

func (t *ticket) wait(ctx context.Context) error {
	select {
	case <-t.turn:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (t *ticket) leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.line, t)
	q.line = slices.Delete(q.line, place, place+1)
	q.advance(place)
}
