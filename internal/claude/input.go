package claude

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"claudecode-mcp/internal/attach"
)

// control is a request to the CLI. Its subtype says which fields count, and serves as its id.
type control struct {
	Subtype string `json:"subtype"`

	SystemPrompt       []string        `json:"systemPrompt,omitempty"`
	AppendSystemPrompt string          `json:"appendSystemPrompt,omitempty"`
	JSONSchema         json.RawMessage `json:"jsonSchema,omitempty"`
	Hooks              json.RawMessage `json:"hooks,omitempty"`

	Cwd      string          `json:"cwd,omitempty"`
	Model    string          `json:"model,omitempty"`
	Settings *effortSettings `json:"settings,omitempty"`
}

// effortSettings beat CLAUDE_CODE_EFFORT_LEVEL in the user's settings, which --effort does not.
type effortSettings struct {
	Level string `json:"effortLevel"`
	Env   struct {
		Level string `json:"CLAUDE_CODE_EFFORT_LEVEL"`
	} `json:"env"`
}

func (c control) writeTo(w io.Writer) error {
	return writeJSON(w, struct {
		Type      string  `json:"type"`
		RequestID string  `json:"request_id"`
		Request   control `json:"request"`
	}{"control_request", c.Subtype, c})
}

// controlReply answers a request of the CLI's.
type controlReply struct {
	Subtype   string       `json:"subtype"`
	RequestID string       `json:"request_id"`
	Response  *hookVerdict `json:"response,omitempty"`
	Error     string       `json:"error,omitempty"`
}

// hookVerdict leaves the decision to the CLI's own rules when it is empty.
type hookVerdict struct {
	Denial *hookDenial `json:"hookSpecificOutput,omitempty"`
}

type hookDenial struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

func (r controlReply) writeTo(w io.Writer) error {
	return writeJSON(w, struct {
		Type     string       `json:"type"`
		Response controlReply `json:"response"`
	}{"control_response", r})
}

// userMessage is written piece by piece, so that 20 MiB of images are never copied.
type userMessage []attach.Part

func (m userMessage) writeTo(w io.Writer) error {
	// Without client_composed, the CLI would run "/clear" and attach any "@path" in the text.
	_, err := io.WriteString(w, `{"type":"user","parent_tool_use_id":null,"client_composed":true,"message":{"role":"user","content":[`)
	for i, part := range m {
		if i > 0 && err == nil {
			_, err = io.WriteString(w, ",")
		}
		err = errors.Join(err, writePart(w, part))
	}
	_, end := io.WriteString(w, "]}}\n")
	return errors.Join(err, end)
}

func writePart(w io.Writer, part attach.Part) error {
	if part.MediaType == "" {
		return writeJSON(withoutNewline{w}, struct {
			Type string `json:"type"`
			Text string `json:"text"`
		}{"text", part.Text})
	}
	kind := "document"
	if strings.HasPrefix(part.MediaType, "image/") {
		kind = "image"
	}
	_, head := fmt.Fprintf(w, `{"type":%q,"source":{"type":"base64","media_type":%q,"data":"`, kind, part.MediaType)
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	_, body := encoder.Write(part.Data)
	padding := encoder.Close()
	_, tail := io.WriteString(w, `"}}`)
	return errors.Join(head, body, padding, tail)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// withoutNewline drops the newline with which a json.Encoder ends each value.
type withoutNewline struct{ io.Writer }

func (w withoutNewline) Write(value []byte) (int, error) {
	n, err := w.Writer.Write(bytes.TrimSuffix(value, []byte("\n")))
	if err != nil {
		return n, err
	}
	return len(value), nil
}
