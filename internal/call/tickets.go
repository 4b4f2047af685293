package call

import (
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"claudecode-mcp/internal/fault"
)

const (
	// abandonAfter is how long a run goes on while nobody waits for it. A client may first ask its user.
	abandonAfter = 10 * time.Minute
	// refetchFor is how long a result is kept once it has been fetched, since a reply can be lost.
	refetchFor = 10 * time.Minute
	// Beyond these limits results are dropped: those that have been fetched, and then the oldest.
	maxKeptResults = 100
	maxKeptBytes   = 64 << 20
)

var (
	// wellFormedWait allows for a model's quotes, words after it, and a slip in copying. Like every
	// ticket, and no word, its ticket starts with a digit.
	wellFormedWait = regexp.MustCompile(`(?i)^\W*(?:prompt\W*)?wait:\s*(7[a-z2-7]{22,28})\b`)
	// garbledWait matches the other prompts that can only be meant as a wait, such as a bare ticket.
	garbledWait = regexp.MustCompile(`^\W*(?:(?i:wait):|wait:\S*|wait:\s+[A-Z0-9]+|(7[A-Z2-7]{25}))\W*$`)

	errCancelled = fault.LimitReached.Errorf("another call that waited for this ticket was cancelled, " +
		"which stopped the run. Ask again.")
	errAbandoned = fault.LimitReached.Errorf("nobody waited for this call for %v, so it was stopped. "+
		"Ask again, and keep waiting.", abandonAfter)
)

// tickets lets calls outlast a client's patience. A run has one ticket, and any number of calls wait for it.
type tickets struct {
	// patience is how long one call waits. If it is 0, there are no tickets.
	patience time.Duration
	life     context.Context

	mu   sync.Mutex
	runs map[string]*run
	// kept are the runs that have ended, the oldest first.
	kept []*run
}

type run struct {
	ticket string
	began  time.Time
	stop   context.CancelCauseFunc
	// done is closed once result is set.
	done   chan struct{}
	result Result
	// Under tickets.mu, isIssued is set once a caller has had the ticket, and isFetched the result.
	isIssued, isFetched bool

	mu        sync.Mutex
	activity  string
	waiters   []*waiter
	abandoned *time.Timer
}

// starter begins a call that has no ticket.
type starter func(context.Context, Request) <-chan Result

// waiter is a call. Its progress may be nil.
type waiter struct{ progress func(string) }

// named reports whether a prompt asks to wait for a ticket, and returns that ticket.
func (t *tickets) named(prompt string) (string, bool) {
	found := wellFormedWait.FindStringSubmatch(prompt)
	if found == nil && t.patience > 0 {
		found = garbledWait.FindStringSubmatch(prompt)
	}
	if found == nil {
		return "", false
	}
	return strings.ToUpper(found[1]), true
}

// begin starts a run that does not end with its first call.
func (t *tickets) begin(ctx context.Context, request Request, start starter) <-chan Result {
	runCtx, stop := context.WithCancelCause(t.life)
	r := &run{ticket: "7" + rand.Text()[1:], began: time.Now(), stop: stop, done: make(chan struct{}), activity: "Working"}
	t.mu.Lock()
	t.runs[r.ticket] = r
	t.mu.Unlock()

	reply := t.await(ctx, r, request.Progress)
	request.Progress = r.report
	pending := start(runCtx, request)
	go func() {
		defer stop(nil)
		r.result = <-pending
		t.keep(r)
		close(r.done)
	}()
	return reply
}

func (t *tickets) resume(ctx context.Context, ticket string, progress func(string)) <-chan Result {
	t.mu.Lock()
	r := t.runs[ticket]
	t.mu.Unlock()
	if r == nil {
		return Refusal(fault.InvalidArgument.Errorf("there is no such ticket. " +
			"Copy it exactly from the still_running error. " +
			"If its result has expired, or the server has restarted, ask the question again."))
	}
	return t.await(ctx, r, progress)
}

func (t *tickets) await(ctx context.Context, r *run, progress func(string)) <-chan Result {
	w := &waiter{progress}
	r.join(w)
	reply := make(chan Result, 1)
	go func() {
		result := t.outcome(ctx, r)
		r.leave(w)
		reply <- result
	}()
	return reply
}

func (t *tickets) outcome(ctx context.Context, r *run) Result {
	select {
	case <-time.After(t.patience):
		t.mu.Lock()
		defer t.mu.Unlock()
		r.isIssued = true
		return r.stillRunning()
	case <-ctx.Done():
		r.stop(errCancelled)
	case <-r.done:
	}
	<-r.done
	t.mu.Lock()
	defer t.mu.Unlock()
	if !r.isIssued {
		t.forget(r)
	} else if !r.isFetched {
		r.isFetched = true
		ticket := r.ticket // The timer must not keep the result in memory.
		time.AfterFunc(refetchFor, func() { t.expire(ticket) })
	}
	return r.result
}

func (t *tickets) expire(ticket string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.runs[ticket]; r != nil {
		t.forget(r)
	}
}

func (t *tickets) keep(r *run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, r)
	for len(t.kept) > maxKeptResults || t.keptBytes() > maxKeptBytes {
		fetched := slices.IndexFunc(t.kept, func(kept *run) bool { return kept.isFetched })
		t.forget(t.kept[max(0, fetched)])
	}
}

func (t *tickets) keptBytes() int {
	total := 0
	for _, r := range t.kept {
		total += len(r.result.Answer)
		for _, note := range r.result.Notes {
			total += len(note)
		}
	}
	return total
}

func (t *tickets) forget(r *run) {
	delete(t.runs, r.ticket)
	t.kept = slices.DeleteFunc(t.kept, func(kept *run) bool { return kept == r })
}

func (r *run) join(w *waiter) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiters = append(r.waiters, w)
	if r.abandoned != nil {
		r.abandoned.Stop()
	}
}

func (r *run) leave(w *waiter) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiters = slices.DeleteFunc(r.waiters, func(other *waiter) bool { return other == w })
	if len(r.waiters) == 0 {
		stop := r.stop // The timer must not keep the result in memory.
		r.abandoned = time.AfterFunc(abandonAfter, func() { stop(errAbandoned) })
	}
}

func (r *run) report(activity string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.activity = activity
	for _, w := range r.waiters {
		if w.progress != nil {
			w.progress(activity)
		}
	}
}

func (r *run) stillRunning() Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := fault.StillRunning.Errorf("Claude has worked for %v and goes on (%s). "+
		"Call this tool again now, with only the prompt wait:%s "+
		"and repeat that until you get the answer. Do not ask the question again. The run stops if nobody waits for %v.",
		time.Since(r.began).Round(time.Second), r.activity, r.ticket, abandonAfter)
	return Result{Failure: fault.From(err)}
}
