package wire

import (
	"cmp"
	"encoding/json"
	"fmt"

	"claudecode-mcp/internal/text"
)

// The CLI takes a tool of ours as the one tool of an MCP server that it reaches through control
// requests. This file has the little of MCP that this needs.

// Tool is one that we serve. Claude knows it as mcp__Server__Name.
type Tool struct {
	Server      string          `json:"-"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"`
}

// manifest spares the CLI the server's handshake, where it heeds it.
type manifest struct {
	Initialize json.RawMessage `json:"initializeResult"`
	List       json.RawMessage `json:"toolsListResult"`
}

func (t Tool) manifest() manifest {
	declaration, _ := text.JSON(struct { // Our own struct.
		Tool
		Annotations json.RawMessage `json:"annotations"`
		Meta        json.RawMessage `json:"_meta"`
	}{t, []byte(`{"readOnlyHint":true}`), []byte(`{"anthropic/alwaysLoad":true}`)})
	return manifest{
		Initialize: fmt.Appendf(nil, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":%q,"version":"1"}}`, t.Server),
		List:       fmt.Appendf(nil, `{"tools":[%s]}`, declaration),
	}
}

// ToolMessage is a message to that server, which waits for [Conn.AnswerTool] or [Conn.AnswerHandshake].
type ToolMessage struct {
	RequestID string          `json:"-"`
	ID        json.RawMessage `json:"id"`
	Method    string          `json:"method"`
	Params    struct {
		Arguments json.RawMessage `json:"arguments"`
	} `json:"params"`
}

// IsCall reports whether Claude has used the tool.
func (m ToolMessage) IsCall() bool { return m.Method == "tools/call" }

// AnswerHandshake answers a message that is no call.
func (c *Conn) AnswerHandshake(message ToolMessage, tool Tool) {
	switch message.Method {
	case "initialize":
		c.answerMessage(message, tool.manifest().Initialize)
	case "tools/list":
		c.answerMessage(message, tool.manifest().List)
	default:
		c.answerMessage(message, []byte("{}"))
	}
}

// AnswerTool gives Claude the output of a call, or its error.
func (c *Conn) AnswerTool(message ToolMessage, output string, err error) {
	if err != nil {
		output = err.Error()
	}
	c.answerMessage(message, fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":%t}`, text.Quote(output), err != nil))
}

func (c *Conn) answerMessage(message ToolMessage, result []byte) {
	id := cmp.Or(string(message.ID), "0") // The CLI waits for the answer to a notification too.
	body := fmt.Appendf(nil, `{"mcp_response":{"jsonrpc":"2.0","id":%s,"result":%s}}`, id, result)
	c.respond(response{Subtype: "success", RequestID: message.RequestID, Body: body})
}
