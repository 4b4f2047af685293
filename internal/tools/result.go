package tools

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/fault"
)

// runKey is where a result's _meta says what the call spent.
const runKey = "claudecode-mcp/run"

func (c *call) result(err error) *mcp.CallToolResult {
	first, notes := c.answer, strings.Join(c.notes, "\n")
	if err != nil {
		if c.answer != "" {
			notes = strings.TrimSpace(notes + "\nClaude's text so far:\n" + c.answer)
		}
		first, notes = c.redact(fault.From(err).Error()), c.redact(notes)
	}
	result := mcp.NewToolResultText(first)
	result.IsError = err != nil
	if notes != "" {
		result.Content = append(result.Content, mcp.NewTextContent(notes))
	}
	// Some clients hide the text of a result that has structuredContent, or refuse any but an object.
	if err == nil && c.schema != nil && strings.HasPrefix(first, "{") {
		result.StructuredContent = json.RawMessage(first)
	}
	if c.usage != nil {
		result.Meta = &mcp.Meta{AdditionalFields: map[string]any{runKey: c.usage}}
	}
	return result
}

func (c *call) redact(message string) string {
	if c.policy == nil {
		return fault.Redact(message, os.Environ())
	}
	return c.policy.Redact(message)
}
