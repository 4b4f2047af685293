package wire

import (
	"encoding/json"
	"time"
)

// Event is one of the types in this file.
type Event any

// Init starts a turn.
type Init struct {
	Model string
	Tools []string
}

// MessageStart says that the API has begun a response.
type MessageStart struct{}

// BlockStart begins a block of the response. Kind is "text", "thinking" or "tool_use".
type BlockStart struct {
	Kind     string
	ToolID   string
	ToolName string
}

// Delta is the next piece of that block: text, or a tool's input as the model writes it.
type Delta struct {
	Text string
	JSON string
}

// Reply is a finished part of one of the model's messages.
type Reply struct {
	// ID is the event's, by which it can be retracted.
	ID        string
	MessageID string
	Model     string
	Text      string
	Uses      []ToolUse
	Subagent  bool
}

// ToolUse is what the model wants to do.
type ToolUse struct {
	ID    string          `json:"tool_use_id"`
	Name  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	// Cwd is known only in a Callback.
	Cwd string `json:"cwd"`
}

// ToolResult says that a tool use has ended.
type ToolResult struct {
	ID     string
	Failed bool
	// Spill is the file to which the CLI has moved a long result, if it has.
	Spill string
	// A result of Read has LineCount lines, which start at FirstLine.
	FirstLine, LineCount int
}

// ToolRefused says that the CLI's own rules have denied a tool use.
type ToolRefused struct{ ID string }

// Retraction takes back replies by their ids, or all of one message.
type Retraction struct {
	Replies   []string
	MessageID string
}

// DraftRejected says that a Stop hook has sent the answer back.
type DraftRejected struct{}

// PromptBlocked says that a hook has refused the prompt.
type PromptBlocked struct{ Reason string }

// APIFailure is a request that the CLI has given up on. The turn may go on.
type APIFailure struct {
	// Kind is the CLI's name for the cause, such as "rate_limit".
	Kind string
	Text string
	// Dropped is "image" or "document" if the CLI goes on without one.
	Dropped string
}

// Retry announces another try of a request that failed.
type Retry struct {
	Kind    string
	Status  int
	Attempt int
	Of      int
	Delay   time.Duration
}

// RateLimit is the state of the plan's limits.
type RateLimit struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	// Overage is set if the call is billed beyond the plan.
	Overage bool `json:"isUsingOverage"`
}

// Compaction says that the start of the conversation was replaced by a summary.
type Compaction struct{}

// Result ends a turn. Cost and tokens add up over the turns of a process; Turns does not.
type Result struct {
	Subtype          string            `json:"subtype"`
	IsError          bool              `json:"is_error"`
	Text             string            `json:"result"`
	Errors           []string          `json:"errors"`
	StopReason       string            `json:"stop_reason"`
	TerminalReason   string            `json:"terminal_reason"`
	APIErrorStatus   int               `json:"api_error_status"`
	StructuredOutput json.RawMessage   `json:"structured_output"`
	Turns            int               `json:"num_turns"`
	CostUSD          float64           `json:"total_cost_usd"`
	TokensByModel    map[string]Tokens `json:"modelUsage"`
}

// Tokens are what one model has read and written.
type Tokens struct {
	Input      int `json:"inputTokens"`
	CacheRead  int `json:"cacheReadInputTokens"`
	CacheWrite int `json:"cacheCreationInputTokens"`
	Output     int `json:"outputTokens"`
}

// Callback is a hook that waits for [Conn.Answer] or [Conn.Refuse].
type Callback struct {
	RequestID string
	Hook      Hook
	Use       ToolUse
}

// Question is any other request of the CLI's.
type Question struct{ RequestID string }

// response answers a request of ours.
type response struct {
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Error     string          `json:"error,omitempty"`
	Body      json.RawMessage `json:"response,omitempty"`
}
