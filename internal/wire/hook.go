package wire

import "claudecode-mcp/internal/text"

// Hook is a moment at which the CLI calls back, and waits.
type Hook string

// BeforeTool comes before each tool use, and can deny it.
const BeforeTool Hook = "PreToolUse"

type matcher struct {
	CallbackIDs []Hook `json:"hookCallbackIds"`
}

func matchers(hooks []Hook) map[Hook][]matcher {
	all := map[Hook][]matcher{}
	for _, hook := range hooks {
		all[hook] = []matcher{{CallbackIDs: []Hook{hook}}}
	}
	return all
}

// Outcome answers a callback. An empty one leaves all to the CLI's own rules.
type Outcome struct {
	// Denial is the reason that Claude is given.
	Denial string
}

type hookOutput struct {
	Hook     Hook   `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Answer lets the CLI go on after a callback.
func (c *Conn) Answer(callback Callback, outcome Outcome) {
	var body struct {
		Output *hookOutput `json:"hookSpecificOutput,omitempty"`
	}
	if outcome.Denial != "" {
		body.Output = &hookOutput{callback.Hook, "deny", outcome.Denial}
	}
	encoded, _ := text.JSON(body) // Our own struct.
	c.respond(response{Subtype: "success", RequestID: callback.RequestID, Body: encoded})
}

// Refuse answers a request of the CLI's with an error.
func (c *Conn) Refuse(requestID, reason string) {
	c.respond(response{Subtype: "error", RequestID: requestID, Error: reason})
}

func (c *Conn) respond(r response) {
	c.sendJSON(struct {
		Type     string   `json:"type"`
		Response response `json:"response"`
	}{"control_response", r})
}
