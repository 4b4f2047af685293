package mcpserver

import (
	"encoding/json"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/ask"
)

// runKey is where a result's _meta says what the call spent.
const runKey = "claudecode-mcp/run"

// Encode writes a result as it is sent to a client.
func Encode(result ask.Result) ([]byte, error) {
	var encoded mcp.CallToolResult
	fill(&encoded, result)
	return json.Marshal(encoded)
}

func fill(into *mcp.CallToolResult, result ask.Result) {
	first := result.Answer
	if result.Failure != nil {
		first = result.Failure.Error()
		into.IsError = true
	}
	into.Content = []mcp.Content{mcp.NewTextContent(first)}
	if len(result.Notes) > 0 {
		into.Content = append(into.Content, mcp.NewTextContent(strings.Join(result.Notes, "\n")))
	}
	// Some clients hide the text of a result that has structuredContent, or refuse any but an object.
	if result.IsJSON && strings.HasPrefix(result.Answer, "{") {
		into.StructuredContent = json.RawMessage(result.Answer)
	}
	if result.Usage == nil {
		return
	}
	if into.Meta == nil {
		into.Meta = &mcp.Meta{AdditionalFields: map[string]any{}}
	}
	into.Meta.AdditionalFields[runKey] = result.Usage
}
