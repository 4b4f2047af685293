package wire

import (
	"claudecode-mcp/internal/text"
)

// Hook is a moment at which the CLI calls back, and waits.
type Hook string

// The hooks.
const (
	BeforePrompt Hook = "UserPromptSubmit"
	BeforeTool   Hook = "PreToolUse"
)

type matcher struct {
	CallbackIDs []Hook `json:"hookCallbackIds"`
	// OnFailure keeps a tool from running if its callback fails.
	OnFailure string `json:"onFailure"`
}

var matchers = map[Hook][]matcher{
	BeforePrompt: {{CallbackIDs: []Hook{BeforePrompt}, OnFailure: "block"}},
	BeforeTool:   {{CallbackIDs: []Hook{BeforeTool}, OnFailure: "block"}},
}

// Outcome answers a callback. An empty one leaves all to the CLI's own rules.
type Outcome struct {
	// Denial is the reason that Claude is given.
	Denial string `json:"permissionDecisionReason,omitempty"`
	// Remark is told to Claude beside the tool's result.
	Remark string `json:"additionalContext,omitempty"`
}

// Answer lets the CLI go on after a callback.
func (c *Conn) Answer(callback Callback, outcome Outcome) {
	var body struct {
		Output struct {
			Hook     Hook   `json:"hookEventName"`
			Decision string `json:"permissionDecision,omitempty"`
			Outcome
		} `json:"hookSpecificOutput"`
	}
	body.Output.Hook = callback.Hook
	body.Output.Outcome = outcome
	if outcome.Denial != "" {
		body.Output.Decision = "deny"
	}
	encoded, _ := text.JSON(body) // Our own struct.
	c.respond(response{Subtype: "success", RequestID: callback.RequestID, Body: encoded})
}

// Refuse answers a request of the CLI's with an error.
func (c *Conn) Refuse(requestID, reason string) {
	c.respond(response{Subtype: "error", RequestID: requestID, Error: reason})
}

func (c *Conn) respond(r response) {
	c.send(jsonLine(struct {
		Type     string   `json:"type"`
		Response response `json:"response"`
	}{"control_response", r}))
}
