package wire

import (
	"cmp"
	"encoding/json"
	"fmt"

	"claudecode-mcp/internal/text"
)

// The CLI takes our tools as those of an MCP server that it reaches through control requests. This
// file has the little of MCP that this needs.

// toolServer is that server's name.
const toolServer = "repo"

// Tool is one that we serve. Claude knows it as mcp__repo__Name.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"`
}

// ToolMessage is a message to that server, which waits for [Conn.AnswerTool] or [Conn.AnswerHandshake].
type ToolMessage struct {
	RequestID string          `json:"-"`
	ID        json.RawMessage `json:"id"`
	Method    string          `json:"method"`
	Params    struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
		Version   string          `json:"protocolVersion"`
	} `json:"params"`
}

// IsCall reports whether Claude has used a tool.
func (m ToolMessage) IsCall() bool { return m.Method == "tools/call" }

// AnswerHandshake answers a message that is no call.
func (c *Conn) AnswerHandshake(message ToolMessage, tools []Tool) {
	switch message.Method {
	case "initialize":
		const greeting = `{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":%q,"version":"1"}}`
		c.answerMessage(message, fmt.Appendf(nil, greeting, text.Quote(message.Params.Version), toolServer))
	case "tools/list":
		c.answerMessage(message, listTools(tools))
	default:
		c.answerMessage(message, []byte("{}"))
	}
}

func listTools(tools []Tool) []byte {
	type declaration struct {
		Tool
		Annotations json.RawMessage `json:"annotations"`
		Meta        json.RawMessage `json:"_meta"`
	}
	var list struct {
		Tools []declaration `json:"tools"`
	}
	// Without these, the CLI would run our tools one at a time, hide them behind a search for tools, and
	// move a result of many tokens to a file.
	annotations := []byte(`{"readOnlyHint":true}`)
	meta := []byte(`{"anthropic/alwaysLoad":true,"anthropic/maxResultSizeChars":100000}`)
	for _, tool := range tools {
		list.Tools = append(list.Tools, declaration{tool, annotations, meta})
	}
	encoded, _ := text.JSON(list) // Our own struct.
	return encoded
}

// AnswerTool gives Claude the output of a call, or its error.
func (c *Conn) AnswerTool(message ToolMessage, output string, err error) {
	if err != nil {
		output = err.Error()
	}
	const result = `{"content":[{"type":"text","text":%s}],"isError":%t}`
	c.answerMessage(message, fmt.Appendf(nil, result, text.Quote(output), err != nil))
}

func (c *Conn) answerMessage(message ToolMessage, result []byte) {
	id := cmp.Or(string(message.ID), "0") // The CLI waits for the answer to a notification too.
	body := fmt.Appendf(nil, `{"mcp_response":{"jsonrpc":"2.0","id":%s,"result":%s}}`, id, result)
	c.respond(response{Subtype: "success", RequestID: message.RequestID, Body: body})
}
