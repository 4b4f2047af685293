package mcpserver

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/call"
)

// The keys of a result's _meta.
const (
	runKey        = "claudecode-mcp/run"
	incompleteKey = "claudecode-mcp/incomplete"
)

const maxIncompleteNames = 100

// hidesText matches the clients that show their model only the structuredContent of a result that has one.
var hidesText = regexp.MustCompile(`^(claude-code|codex|Visual Studio Code|Code - OSS|VSCodium)`)

// incomplete names changed source that Claude has not seen.
type incomplete struct {
	Count int      `json:"count"`
	Files []string `json:"files"`
}

// Encode writes a result as it is sent to a client.
func Encode(result call.Result) ([]byte, error) {
	var encoded mcp.CallToolResult
	fill(&encoded, result, "")
	return json.Marshal(encoded)
}

func fill(into *mcp.CallToolResult, result call.Result, clientName string) {
	first := result.Answer
	if result.Failure != nil {
		first = result.Failure.Error()
		into.IsError = true
	}
	into.Content = []mcp.Content{mcp.NewTextContent(first)}
	if len(result.Notes) > 0 {
		into.Content = append(into.Content, mcp.NewTextContent(strings.Join(result.Notes, "\n")))
	}
	isObject := result.IsJSON && strings.HasPrefix(result.Answer, "{") // Clients refuse any other value.
	wouldHideNotes := len(result.Notes) > 0 && hidesText.MatchString(clientName)
	if isObject && !wouldHideNotes {
		into.StructuredContent = json.RawMessage(result.Answer)
	}
	if result.Usage == nil {
		return
	}
	if into.Meta == nil {
		into.Meta = &mcp.Meta{AdditionalFields: map[string]any{}}
	}
	into.Meta.AdditionalFields[runKey] = result.Usage
	if count := len(result.Unseen); count > 0 {
		into.Meta.AdditionalFields[incompleteKey] = incomplete{count, result.Unseen[:min(count, maxIncompleteNames)]}
	}
}
