package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// request is as much of a message as the loop needs.
type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
	Params struct {
		Name      string          `json:"name"`
		RequestID json.RawMessage `json:"requestId"`
		Arguments json.RawMessage `json:"arguments"`
		Client    clientInfo      `json:"clientInfo"`
		Meta      struct {
			ProgressToken json.RawMessage `json:"progressToken"`
			// Client is in every request of a protocol version that has no handshake.
			Client clientInfo `json:"io.modelcontextprotocol/clientInfo"`
		} `json:"_meta"`
	} `json:"params"`
}

type clientInfo struct {
	Name string `json:"name"`
}

// parse leaves members of the wrong type to mcp-go, which knows what each method wants.
func parse(line []byte) (request, mcp.JSONRPCMessage) {
	var r request
	err := json.Unmarshal(line, &r)
	_, syntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case text.TooDeep(err):
		return r, refuse(salvageID(line), mcp.PARSE_ERROR, "The line is nested too deeply. Send a flatter message.")
	case syntax:
		return r, refuse(nil, mcp.PARSE_ERROR, fmt.Sprintf("The line is not JSON (%v). Send one message a line.", err))
	case bytes.TrimSpace(line)[0] != '{':
		return r, refuse(nil, mcp.INVALID_REQUEST, "The line is not a JSON object. Send one message a line.")
	}
	return r, nil
}

func (r request) hasID() bool { return present(r.ID) }

func (r request) isResponse() bool { return r.Method == "" && (r.Result != nil || r.Error != nil) }

func present(value json.RawMessage) bool { return value != nil && string(value) != "null" }

// withoutArguments returns line with {} for the arguments. They can have megabytes, which mcp-go would
// parse several times and only Tool.Parse needs.
func (r request) withoutArguments(line []byte) []byte {
	// An object with a key cannot be mistaken for a piece of a string, in which quotes are escaped.
	if !bytes.HasPrefix(r.Params.Arguments, []byte("{")) || !bytes.ContainsRune(r.Params.Arguments, '"') {
		return line
	}
	before, after, _ := bytes.Cut(line, r.Params.Arguments)
	return slices.Concat(before, []byte("{}"), after)
}

// idKey is the same for every spelling of one string.
func idKey(id json.RawMessage) string {
	var name string
	if json.Unmarshal(id, &name) == nil {
		return "string " + name
	}
	return string(id)
}

const idMember = `"id"\s*:\s*(-?\d+|"[\w .:/-]*")\s*`

// Clients write the id either before the params or after them.
var (
	idAtStart = regexp.MustCompile(`^\s*\{\s*(?:"\w+"\s*:\s*"[^"\\]*"\s*,\s*)*` + idMember + `,`)
	idAtEnd   = regexp.MustCompile(`[^\\]` + idMember + `(?:,\s*"\w+"\s*:\s*"[^"\\]*"\s*)*\}\s*$`)
)

// salvageID looks for the id of a line that cannot be parsed, so that its sender need not wait forever.
func salvageID(line []byte) json.RawMessage {
	found := idAtStart.FindSubmatch(line)
	if found == nil {
		found = idAtEnd.FindSubmatch(line[max(0, len(line)-256):])
	}
	if found == nil || !json.Valid(found[1]) {
		return nil
	}
	return found[1]
}

func tooLong(edges []byte) mcp.JSONRPCMessage {
	err := fault.TooLarge.Errorf("a line may have %s. Name files in `files` rather than pasting them.",
		text.Size(maxLineBytes))
	return refuse(salvageID(edges), mcp.INVALID_REQUEST, err.Error())
}

// refusal is an error response. Where the request's id is unknown it has none: null is valid in no version.
type refusal struct {
	Version string                  `json:"jsonrpc"`
	ID      json.RawMessage         `json:"id,omitempty"`
	Error   mcp.JSONRPCErrorDetails `json:"error"`
}

func refuse(id json.RawMessage, code int, message string) mcp.JSONRPCMessage {
	return refusal{mcp.JSONRPC_VERSION, id, mcp.JSONRPCErrorDetails{Code: code, Message: message}}
}

// optionalIDVersion is the first in which an error may lack an id.
const optionalIDVersion = "2025-11-25"

// sendable makes a response valid in a version of the protocol. What cannot be goes to stderr.
func sendable(response mcp.JSONRPCMessage, version string) mcp.JSONRPCMessage {
	if theirs, ok := response.(mcp.JSONRPCError); ok && theirs.ID.IsNil() {
		response = refuse(nil, theirs.Error.Code, theirs.Error.Message)
	}
	ours, ok := response.(refusal)
	if ok && ours.ID == nil && version != "" && version < optionalIDVersion {
		fmt.Fprintln(os.Stderr, "claudecode-mcp:", ours.Error.Message)
		return nil
	}
	return response
}

func progress(token json.RawMessage, step int, message string) mcp.JSONRPCMessage {
	params := mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(step), Message: message}
	return struct {
		Version string                         `json:"jsonrpc"`
		Method  string                         `json:"method"`
		Params  mcp.ProgressNotificationParams `json:"params"`
	}{mcp.JSONRPC_VERSION, "notifications/progress", params}
}
