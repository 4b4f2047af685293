package call

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/text"
)

var errRefusedByCLI = errors.New("by the Claude settings")

// record keeps what the notes tell of a session. Its methods wait for nothing but its own lock.
type record struct {
	mu      sync.Mutex
	actions []*action
	remarks []string
	edits   editLog
	// startedWith and answeredBy are models.
	startedWith string
	answeredBy  string
}

// action is a tool use and what became of it.
type action struct {
	id  string
	use access.Use
	// verdict is nil until the use has been judged.
	verdict *access.Verdict
	done    bool
	failed  bool
	// isSupplied is set for a Read that the server has answered itself.
	isSupplied bool
	// before is the content of the file that the use writes.
	before []byte
}

// update changes the action with this id, which it adds if need be, and returns a copy.
func (r *record) update(id string, change func(*action)) action {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.actions, func(a *action) bool { return a.id == id })
	if i < 0 {
		i = len(r.actions)
		r.actions = append(r.actions, &action{id: id})
	}
	change(r.actions[i])
	return *r.actions[i]
}

func (r *record) find(id string) action { return r.update(id, func(*action) {}) }

// finish takes the content that the action's file has now, if it has written one.
func (r *record) finish(result wire.ToolResult, after []byte) {
	r.update(result.ID, func(a *action) {
		a.done = true
		a.failed = result.Failed
		if a.verdict.Writes && !a.failed {
			r.edits.add(a.verdict.Subject, a.before, after)
		}
		a.before = nil
	})
}

func (r *record) refusedByCLI(id string) {
	r.update(id, func(a *action) {
		if a.verdict != nil {
			a.verdict.Denial = cmp.Or(a.verdict.Denial, errRefusedByCLI)
		}
	})
}

func (r *record) observe(event wire.Event) {
	switch event := event.(type) {
	case wire.Init:
		r.startedWith = cmp.Or(r.startedWith, event.Model)
	case wire.Reply:
		if !event.Subagent {
			r.answeredBy = event.Model
		}
		for _, use := range event.Uses {
			if use.Name != claude.AnswerTool {
				r.update(use.ID, func(a *action) { a.use = asUse(use) })
			}
		}
	case wire.RateLimit:
		if event.Overage {
			r.remark("This call was billed as extra usage, beyond the plan.")
		}
	case wire.APIFailure:
		if event.Dropped != "" {
			r.remark("The API refused an image or a PDF, and the CLI dropped it.")
		}
	case wire.Compaction:
		r.remark("The conversation outgrew the model's context, so the CLI replaced its start by a summary. " +
			"Details may be lost.")
	}
}

func (r *record) remark(note string) {
	if note != "" {
		r.remarks = appendNew(r.remarks, note)
	}
}

// outcomes sorts the actions that the notes name. The session must have been closed.
func (r *record) outcomes() (denied, changed, unfinished []string) {
	for _, a := range r.actions {
		if a.verdict == nil || a.isSupplied { // Without a verdict, the call ended before the use could run.
			continue
		}
		succeeded := a.done && !a.failed
		switch {
		case succeeded && a.verdict.Writes:
			changed = appendNew(changed, a.verdict.Subject)
		case !succeeded && a.verdict.Denial != nil:
			denied = appendNew(denied, fmt.Sprintf("%s %s (%v)", a.use.Tool, a.verdict.Subject, a.verdict.Denial))
		case !a.done && a.verdict.Writes:
			unfinished = appendNew(unfinished, a.verdict.Subject)
		}
	}
	return denied, changed, unfinished
}

// notes tell the caller what Claude was denied and what it changed. The session must have been closed.
func (r *record) notes(askedModel string) []string {
	var notes []string
	denied, changed, unfinished := r.outcomes()
	if len(denied) > 0 {
		notes = append(notes, "Denied: "+text.List(denied, "; ", 10))
	}
	if len(changed) > 0 {
		notes = append(notes, "Changed: "+strings.Join(changed, ", ")+r.edits.lines())
	}
	if len(unfinished) > 0 {
		notes = append(notes, "Perhaps changed, as the call ended during the edit: "+strings.Join(unfinished, ", "))
	}
	for _, expected := range []string{askedModel, r.startedWith} {
		if isOtherModel(expected, r.answeredBy) {
			notes = append(notes, fmt.Sprintf("The answer is from %s, and not from %s.", r.answeredBy, expected))
			break
		}
	}
	return append(notes, r.remarks...)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// isOtherModel allows for aliases, and for a provider's spelling of a name.
func isOtherModel(expected, answered string) bool {
	if slices.Contains([]string{"default", "best", "opusplan"}, expected) || strings.HasPrefix(expected, "arn:") {
		return false
	}
	plain := strings.NewReplacer("[1m]", "", "@", "-", "-latest", "")
	expected = plain.Replace(strings.ToLower(expected))
	answered = plain.Replace(strings.ToLower(answered))
	return !strings.Contains(answered, expected) && !strings.Contains(expected, answered)
}
