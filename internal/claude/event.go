package claude

import (
	"encoding/json"
	"errors"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// Event holds every field that the server reads from a line of the CLI's output.
type Event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	UUID    string `json:"uuid"`
	// Parent is set on the events of a subagent.
	Parent string `json:"parent_tool_use_id"`

	// Control requests and responses.
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string  `json:"subtype"`
		Input   toolUse `json:"input"`
	} `json:"request"`
	Response struct {
		Subtype   string `json:"subtype"`
		RequestID string `json:"request_id"`
		Error     string `json:"error"`
		Body      struct {
			Account      Account `json:"account"`
			HooksApplied *bool   `json:"hooks_applied"`
		} `json:"response"`
	} `json:"response"`

	// System events.
	Model        string   `json:"model"`
	Tools        []string `json:"tools"`
	Attempt      int      `json:"attempt"`
	MaxRetries   int      `json:"max_retries"`
	RetryDelayMS float64  `json:"retry_delay_ms"`
	ErrorStatus  int      `json:"error_status"`
	ToolUseID    string   `json:"tool_use_id"`
	Prompt       struct {
		Reason string `json:"reason"`
	} `json:"prompt_submit_outcome"`
	RateLimit struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	// Assistant and user events.
	Message struct {
		ID      string  `json:"id"`
		Model   string  `json:"model"`
		Content []block `json:"content"`
	} `json:"message"`
	Error            string   `json:"error"`
	APIError         string   `json:"api_error"`
	IsAPIError       bool     `json:"is_api_error_message"`
	IsSynthetic      bool     `json:"isSynthetic"`
	Supersedes       []string `json:"supersedes"`
	Retracted        []string `json:"retracted_message_uuids"`
	RefusedMessageID string   `json:"refused_message_id"`

	// Stream events, which are the API's own.
	Stream struct {
		Type  string `json:"type"`
		Block block  `json:"content_block"`
		Delta struct {
			Text        string `json:"text"`
			PartialJSON string `json:"partial_json"`
		} `json:"delta"`
	} `json:"event"`

	// The result.
	IsError          bool            `json:"is_error"`
	Result           string          `json:"result"`
	Errors           []string        `json:"errors"`
	StopReason       string          `json:"stop_reason"`
	TerminalReason   string          `json:"terminal_reason"`
	APIErrorStatus   int             `json:"api_error_status"`
	StructuredOutput json.RawMessage `json:"structured_output"`
	Denials          []struct {
		ToolUseID string `json:"tool_use_id"`
	} `json:"permission_denials"`
	Turns      int     `json:"num_turns"`
	CostUSD    float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		Input         int `json:"inputTokens"`
		CacheRead     int `json:"cacheReadInputTokens"`
		CacheCreation int `json:"cacheCreationInputTokens"`
		Output        int `json:"outputTokens"`
	} `json:"modelUsage"`
}

// block is one piece of a message: text, a tool use, or a tool's result.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   string `json:"content"`
}

var errNoEvent = errors.New("the line is no event")

// ParseEvent fails for a line that is no event, such as the banner of a wrapper script, and with a
// fault for an event that must not be skipped although it cannot be read.
func ParseEvent(line []byte) (*Event, error) {
	var event Event
	err := json.Unmarshal(line, &event)
	// Events that we do not know use the same names for other types. The rest is decoded anyway.
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case text.TooDeep(err):
		return nil, fault.TooLarge.Errorf("Claude wrote JSON that is nested more than 10,000 levels deep. Ask for something flatter.")
	case err != nil && !otherType || event.Type == "":
		return nil, errNoEvent
	}
	return &event, nil
}
