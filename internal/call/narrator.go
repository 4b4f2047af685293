package call

import (
	"fmt"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/wire"
)

// narrator words a session's events for the caller, as they happen.
type narrator struct {
	say func(progress string)
	// write and warn are those of the Request.
	write func(text string)
	warn  func(message string)
	// responded is called once the API has answered at all.
	responded func()
	// hasWritten is set if write has been given text that still counts.
	hasWritten bool
}

func newNarrator(say func(string)) *narrator { return &narrator{say: say, responded: func() {}} }

func (n *narrator) observe(event wire.Event, gate *access.Gate) {
	switch event := event.(type) {
	case claude.Starting:
		n.say("Starting Claude Code")
	case claude.Sent:
		n.say("Waiting for the model")
	case wire.MessageStart:
		n.responded()
	case wire.Retry:
		n.responded()
		n.sayRetry(event)
	case wire.BlockStart:
		if activity := map[string]string{"thinking": "Thinking", "text": Writing}[event.Kind]; activity != "" {
			n.say(activity)
		}
	case wire.Reply:
		for _, use := range event.Uses {
			if use.Name != claude.AnswerTool {
				n.say(gate.Activity(asUse(use)))
			}
		}
	case wire.Delta:
		if n.write != nil && event.Text != "" {
			n.write(event.Text)
			n.hasWritten = true
		}
	case wire.Retraction, wire.DraftRejected:
		if n.hasWritten {
			n.write("\n[The text above is withdrawn.]\n")
			n.hasWritten = false
		}
	}
}

func (n *narrator) sayRetry(retry wire.Retry) {
	cause := fmt.Sprint("API error ", retry.Status)
	if retry.Kind == "rate_limit" {
		cause = "Rate limited"
	} else if retry.Status == 0 {
		cause = "No answer from the API (check the network, a proxy or a sandbox)"
	}
	message := fmt.Sprintf("%s, retry %d of %d in %.0f s", cause, retry.Attempt, retry.Of, max(1, retry.Delay.Seconds()))
	n.say(message)
	if n.warn != nil {
		n.warn(message)
		n.warn = nil
	}
}
