package call

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"claudecode-mcp/internal/fault"
)

const patience = 50 * time.Second

func newTickets(t *testing.T) *tickets {
	t.Helper()
	return &tickets{patience: patience, life: t.Context(), runs: map[string]*run{}}
}

// slowCall answers after a time, unless it is stopped.
func slowCall(takes time.Duration, answer string) func(context.Context, Request) <-chan Result {
	return func(ctx context.Context, _ Request) <-chan Result {
		result := make(chan Result, 1)
		go func() {
			select {
			case <-time.After(takes):
				result <- Result{Answer: answer}
			case <-ctx.Done():
				result <- Result{Failure: fault.From(context.Cause(ctx))}
			}
		}()
		return result
	}
}

func ticketOf(t *testing.T, result Result) string {
	t.Helper()
	if result.Failure == nil || result.Failure.Kind != fault.StillRunning {
		t.Fatalf("got %+v, want still_running", result)
	}
	return regexp.MustCompile(`wait:(\w+)`).FindStringSubmatch(result.Failure.Message)[1]
}

func TestTicketLives(t *testing.T) {
	for name, test := range map[string]struct {
		takes, pause time.Duration
		want         fault.Kind
	}{
		"pauses under ten minutes never stop a run": {takes: time.Hour, pause: 10*time.Minute - time.Second},
		"a longer pause stops it":                   {takes: time.Hour, pause: abandonAfter + time.Second, want: fault.LimitReached},
		"a result waits for its caller":             {takes: time.Minute, pause: 24 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tickets := newTickets(t)
				result := <-tickets.begin(t.Context(), Request{}, slowCall(test.takes, "Done."))
				ticket := ticketOf(t, result)
				for result.Failure != nil && result.Failure.Kind == fault.StillRunning {
					time.Sleep(test.pause)
					result = <-tickets.resume(t.Context(), ticket, nil)
				}
				if test.want == "" && result.Answer != "Done." || test.want != "" && (result.Failure == nil || result.Failure.Kind != test.want) {
					t.Errorf("got %+v, want the failure %q", result, test.want)
				}
				time.Sleep(refetchFor - time.Second)
				if again := <-tickets.resume(t.Context(), ticket, nil); again.Answer != result.Answer || again.Failure != result.Failure {
					t.Errorf("a second fetch gives %+v", again)
				}
				time.Sleep(2 * time.Second)
				if expired := <-tickets.resume(t.Context(), ticket, nil); !fault.InvalidArgument.Is(expired.Failure) {
					t.Error("a result that was fetched never expires")
				}
			})
		})
	}
}

func TestKeptResultsAreLimited(t *testing.T) {
	for name, test := range map[string]struct{ results, bytes int }{
		"by number": {maxKeptResults + 1, 1},
		"by size":   {5, maxKeptBytes / 4},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tickets := newTickets(t)
				answer := strings.Repeat("x", test.bytes)
				var issued []string
				for range test.results {
					issued = append(issued, ticketOf(t, <-tickets.begin(t.Context(), Request{}, slowCall(time.Minute, answer))))
				}
				time.Sleep(time.Minute)
				if oldest := <-tickets.resume(t.Context(), issued[0], nil); oldest.Failure == nil {
					t.Error("the oldest result is kept")
				}
				if next := <-tickets.resume(t.Context(), issued[1], nil); next.Answer != answer {
					t.Errorf("the second result is lost: %v", next.Failure)
				}
			})
		})
	}
}

func TestAFetchedResultIsDroppedFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets := newTickets(t)
		answer := strings.Repeat("x", maxKeptBytes/2)
		finish := func() string {
			defer time.Sleep(time.Minute)
			return ticketOf(t, <-tickets.begin(t.Context(), Request{}, slowCall(time.Minute, answer)))
		}
		unfetched := finish()
		<-tickets.resume(t.Context(), finish(), nil)
		finish()
		if result := <-tickets.resume(t.Context(), unfetched, nil); result.Failure != nil {
			t.Errorf("the result that nobody has had is lost: %v", result.Failure)
		}
	})
}

func TestWaitPrompts(t *testing.T) {
	const ticket = "7BCDEFGHIJKLMNOPQRSTUVWXYZ"
	for prompt, want := range map[string]struct{ on, off bool }{
		"wait:" + ticket:                              {true, true},
		" `wait: " + ticket + "` please":              {true, true},
		"prompt: WAIT:" + ticket[:25] + " and repeat": {true, true},
		ticket:       {true, false},
		"Wait: why?": {false, false},
		"Wait: IndexOutOfBoundsException is thrown here, why?": {false, false},
		"wait: DATABASECONNECTIONTIMEOUT is unset":             {false, false},
		"Wait: 404?":             {false, false},
		"wait:ABCD":              {true, false},
		"Wait:":                  {true, false},
		"wait: is this a race?":  {false, false},
		"Explain wait:" + ticket: {false, false},
	} {
		_, on := (&tickets{patience: patience}).named(prompt)
		_, off := (&tickets{}).named(prompt)
		if on != want.on || off != want.off {
			t.Errorf("%q names a ticket: %v with --reply-within and %v without, want %+v", prompt, on, off, want)
		}
	}
}
