package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// line holds every field that is read from a line of the CLI's output.
type line struct {
	Type string `json:"type"`
	UUID string `json:"uuid"`
	// Parent is set on the lines of a subagent.
	Parent string `json:"parent_tool_use_id"`

	// Control requests and responses.
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string `json:"subtype"`
		Input   struct {
			Hook Hook `json:"hook_event_name"`
			ToolUse
		} `json:"input"`
		Message ToolMessage `json:"message"`
	} `json:"request"`
	Response response `json:"response"`

	// System lines.
	Model        string    `json:"model"`
	Tools        []string  `json:"tools"`
	Attempt      int       `json:"attempt"`
	MaxRetries   int       `json:"max_retries"`
	RetryDelayMS float64   `json:"retry_delay_ms"`
	ErrorStatus  int       `json:"error_status"`
	ToolUseID    string    `json:"tool_use_id"`
	RateLimit    RateLimit `json:"rate_limit_info"`
	Prompt       struct {
		Reason string `json:"reason"`
	} `json:"prompt_submit_outcome"`

	// Assistant and user lines.
	Message struct {
		ID      string  `json:"id"`
		Model   string  `json:"model"`
		Content []block `json:"content"`
	} `json:"message"`
	Error          string `json:"error"`
	APIError       string `json:"api_error"`
	APIErrorParams struct {
		Media string `json:"media"`
	} `json:"api_error_params"`
	IsAPIError       bool     `json:"is_api_error_message"`
	IsSynthetic      bool     `json:"isSynthetic"`
	Supersedes       []string `json:"supersedes"`
	Retracted        []string `json:"retracted_message_uuids"`
	RefusedMessageID string   `json:"refused_message_id"`
	ToolOutput       struct {
		Kind  string `json:"type"`
		Spill string `json:"persistedOutputPath"`
		File  struct {
			FirstLine int `json:"startLine"`
			LineCount int `json:"numLines"`
		} `json:"file"`
	} `json:"tool_use_result"`

	// The API's own stream.
	Stream struct {
		Type  string `json:"type"`
		Block block  `json:"content_block"`
		Delta struct {
			Text        string `json:"text"`
			PartialJSON string `json:"partial_json"`
		} `json:"delta"`
	} `json:"event"`

	Result
	Denials []struct {
		ToolUseID string `json:"tool_use_id"`
	} `json:"permission_denials"`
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

// Parse finds the events in a line. It may have none, as the banner of a wrapper script has.
func Parse(raw []byte) ([]Event, error) {
	var l line
	err := json.Unmarshal(raw, &l)
	if text.TooDeep(err) { // Skipping it could leave the CLI waiting for ever.
		return nil, fault.TooLarge.Errorf("Claude wrote JSON that is nested more than 10,000 levels deep. " +
			"Ask for something flatter.")
	}
	// Lines that we do not know use the same names for other types. The rest is decoded anyway.
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	if err != nil && !otherType {
		return nil, nil
	}

	var events []Event
	retracted := slices.Concat(l.Supersedes, l.Retracted)
	if len(retracted) > 0 || l.RefusedMessageID != "" {
		events = append(events, Retraction{retracted, l.RefusedMessageID})
	}
	if l.Prompt.Reason != "" {
		events = append(events, PromptBlocked{l.Prompt.Reason})
	}
	return append(events, l.events()...), nil
}

func (l *line) events() []Event {
	switch l.Type {
	case "control_response":
		return []Event{l.Response}
	case "control_request":
		return []Event{l.request()}
	case "system":
		return l.system()
	case "rate_limit_event":
		return []Event{l.RateLimit}
	case "stream_event":
		return l.stream()
	case "assistant":
		return []Event{l.assistant()}
	case "user":
		return l.user()
	case "result":
		return l.result()
	}
	return nil
}

func (l *line) request() Event {
	switch l.Request.Subtype {
	case "hook_callback":
		return Callback{l.RequestID, l.Request.Input.Hook, l.Request.Input.ToolUse}
	case "mcp_message":
		message := l.Request.Message
		message.RequestID = l.RequestID
		return message
	}
	return Question{l.RequestID}
}

func (l *line) system() []Event {
	switch l.Subtype {
	case "init":
		return []Event{Init{l.Model, l.Tools}}
	case "permission_denied":
		return []Event{ToolRefused{l.ToolUseID}}
	case "compact_boundary":
		return []Event{Compaction{}}
	case "api_retry":
		delay := time.Duration(l.RetryDelayMS) * time.Millisecond
		return []Event{Retry{Kind: l.Error, Status: l.ErrorStatus, Attempt: l.Attempt, Of: l.MaxRetries, Delay: delay}}
	}
	return nil
}

func (l *line) stream() []Event {
	if l.Parent != "" {
		return nil
	}
	switch l.Stream.Type {
	case "message_start":
		return []Event{MessageStart{}}
	case "content_block_start":
		return []Event{BlockStart{l.Stream.Block.Type, l.Stream.Block.ID, l.Stream.Block.Name}}
	case "content_block_delta":
		return []Event{Delta{l.Stream.Delta.Text, l.Stream.Delta.PartialJSON}}
	}
	return nil
}

func (l *line) assistant() Event {
	if l.IsAPIError {
		failure := APIFailure{Kind: l.Error, Text: l.text()}
		if l.APIError == "media_removed" {
			failure.Dropped = cmp.Or(l.APIErrorParams.Media, "document")
		}
		return failure
	}
	reply := Reply{ID: l.UUID, MessageID: l.Message.ID, Model: l.Message.Model, Text: l.text(), Subagent: l.Parent != ""}
	for _, b := range l.Message.Content {
		if b.Type == "tool_use" {
			reply.Uses = append(reply.Uses, ToolUse{ID: b.ID, Name: b.Name, Input: b.Input})
		}
	}
	return reply
}

func (l *line) user() []Event {
	if l.IsSynthetic && l.Parent == "" && strings.HasPrefix(l.text(), "Stop hook feedback") {
		return []Event{DraftRejected{}}
	}
	var events []Event
	for _, b := range l.Message.Content {
		if b.Type == "tool_result" {
			events = append(events, l.toolResult(b))
		}
	}
	return events
}

var spillNotice = regexp.MustCompile(`\A<persisted-output>\n.* saved to: (.+)\n`)

func (l *line) toolResult(b block) ToolResult {
	output := l.ToolOutput
	result := ToolResult{b.ToolUseID, b.IsError, output.Spill, output.File.FirstLine, output.File.LineCount}
	if output.Kind == "notebook" { // It is read as cells, all or none.
		result.FirstLine, result.LineCount = 1, math.MaxInt32
	}
	// Only a command's spill has a field of its own. A project's file can imitate the notice, so that
	// counts only if the file is named after this tool use, which no earlier file is.
	notice := spillNotice.FindStringSubmatch(b.Content)
	if notice != nil && filepath.Base(notice[1]) == b.ToolUseID+".txt" {
		result.Spill = filepath.Clean(notice[1])
	}
	return result
}

func (l *line) result() []Event {
	var events []Event
	for _, denial := range l.Denials {
		events = append(events, ToolRefused{denial.ToolUseID})
	}
	return append(events, l.Result)
}

func (l *line) text() string {
	var texts []string
	for _, b := range l.Message.Content {
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "")
}
