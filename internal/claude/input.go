package claude

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/text"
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

func (c control) writeTo(w io.Writer) {
	writeJSON(w, struct {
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

func (r controlReply) writeTo(w io.Writer) {
	writeJSON(w, struct {
		Type     string       `json:"type"`
		Response controlReply `json:"response"`
	}{"control_response", r})
}

// userMessage is written piece by piece, so that its megabytes are never copied whole.
type userMessage []attach.Part

func (m userMessage) writeTo(w io.Writer) {
	// Without client_composed, the CLI would run "/clear" and attach any "@path" in the text.
	fmt.Fprint(w, `{"type":"user","parent_tool_use_id":null,"client_composed":true,"message":{"role":"user","content":[`)
	for i, part := range m {
		if i > 0 {
			fmt.Fprint(w, ",")
		}
		if part.MediaType == "" {
			writeText(w, part.Text)
		} else {
			writeMedia(w, part)
		}
	}
	fmt.Fprintln(w, "]}}")
}

func writeText(w io.Writer, rest string) {
	fmt.Fprint(w, `{"type":"text","text":"`)
	for rest != "" {
		end := min(len(rest), 64<<10)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		quoted, _ := text.JSON(rest[:end]) // A string always encodes.
		_, _ = w.Write(quoted[1 : len(quoted)-1])
		rest = rest[end:]
	}
	fmt.Fprint(w, `"}`)
}

func writeMedia(w io.Writer, part attach.Part) {
	kind := "document"
	if strings.HasPrefix(part.MediaType, "image/") {
		kind = "image"
	}
	fmt.Fprintf(w, `{"type":%q,"source":{"type":"base64","media_type":%q,"data":"`, kind, part.MediaType)
	for piece := range slices.Chunk(part.Data, 3<<14) { // Three bytes make four, so no piece but the last is padded.
		fmt.Fprint(w, base64.StdEncoding.EncodeToString(piece))
	}
	fmt.Fprint(w, `"}}`)
}

func writeJSON(w io.Writer, value any) {
	line, _ := text.JSON(value) // Our own structs, and a schema that we have written.
	fmt.Fprintf(w, "%s\n", line)
}
