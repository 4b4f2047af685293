package mcpserver

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/schema"
)

// Instructions name the purpose and the tools within 250 characters, all that Codex shows at first.
const Instructions = "Ask Claude Code for an answer, a review or a second opinion. " +
	"Tools: claude_prompt (plain question), claude_prompt_with_context (with files, images or a git diff), " +
	"claude_prompt_structured (find bugs in a diff, or answer as JSON). " +
	"Each call stands alone, so say all that Claude needs. Name files and diffs rather than pasting them. " +
	"Calls can take minutes."

// Tool is one of the three.
type Tool struct {
	Name      string
	Arguments []string

	title, purpose, returns string
}

// All lists the tools.
var All = []Tool{
	{
		Name: "claude_prompt", title: "Ask Claude",
		Arguments: []string{"prompt", "model", "system_prompt", "effort"},
		purpose: "Ask Claude Code a plain question. To send files or a diff use claude_prompt_with_context; " +
			"for JSON, claude_prompt_structured.",
		returns: "Claude's answer as text",
	},
	{
		Name: "claude_prompt_with_context", title: "Ask Claude about files or a diff",
		Arguments: []string{"prompt", "context", "files", "diff", "model", "system_prompt", "effort"},
		purpose: "Ask Claude Code about files, folders, images, PDFs or a git diff. Name them and the server reads them. " +
			"With nothing to send use claude_prompt; to find bugs in a change, or for JSON, claude_prompt_structured.",
		returns: "Claude's answer as text",
	},
	{
		Name: "claude_prompt_structured", title: "Have Claude review a change, or ask for JSON",
		Arguments: []string{"prompt", "schema", "context", "files", "diff", "model", "system_prompt", "effort"},
		purpose: `Have Claude Code review your changes for bugs: prompt "` + ReviewPrompt + `", diff "auto", schema ` +
			schema.FindingsRef + ". Or ask for other JSON, optionally about files or a diff. " +
			"For prose use claude_prompt or claude_prompt_with_context.",
		returns: "JSON that has been validated against `schema`",
	},
}

// property declares an argument. None is a union of types, since some clients drop those.
type property struct {
	Type                 string    `json:"type"`
	Description          string    `json:"description,omitempty"`
	Enum                 []string  `json:"enum,omitempty"`
	Items                *property `json:"items,omitempty"`
	Properties           *struct{} `json:"properties,omitempty"`
	AdditionalProperties bool      `json:"additionalProperties,omitempty"`
}

var properties = map[string]property{
	"prompt": {Type: "string", Description: "The question or task, complete in itself."},
	"model": {Type: "string",
		Description: "An alias (haiku, sonnet, opus) or a full name. Omit for the user's default."},
	"system_prompt": {Type: "string", Description: "Replaces Claude Code's system prompt."},
	"effort":        {Type: "string", Description: "How hard Claude thinks.", Enum: config.Efforts},
	"context": {Type: "string",
		Description: "Background text. To follow up cheaply: same files or diff, the last answer here, a new prompt."},
	"files": {Type: "array", Items: &property{Type: "string"},
		Description: "Each a path, path:10-40, path:-200 (last lines), folder, glob or !glob to exclude. Text, images, PDF."},
	"diff": {Type: "string",
		Description: "auto: my changes, committed or not. main: all work since main. HEAD: uncommitted. staged. " +
			"HASH^!: one commit. main...other: another branch. since:REV. Narrow with: auto -- src :!*_test.go"},
	"schema": {Type: "object", Properties: &struct{}{}, AdditionalProperties: true,
		Description: "Any JSON Schema, with any root, or " + schema.FindingsRef + ". Omit for any JSON object."},
}

// Find returns the tool of this name.
func Find(name string) (Tool, bool) {
	for _, tool := range All {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

func (t Tool) takes(argument string) bool { return slices.Contains(t.Arguments, argument) }

// declare describes the tool truly for these settings.
func (t Tool) declare(settings access.Settings) mcp.Tool {
	input := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required"`
	}{"object", map[string]property{}, []string{"prompt"}}
	for _, name := range t.Arguments {
		input.Properties[name] = properties[name]
	}
	encoded, _ := json.Marshal(input) // Plain structs and strings.

	readOnly := settings.ReadOnly()
	return mcp.Tool{
		Name: t.Name,
		Description: fmt.Sprintf("%s Calls remember nothing. %s Spends the user's own Claude login and limits. "+
			"Returns %s, then notes if there are any.",
			t.purpose, settings.Describe(), t.returns),
		RawInputSchema: encoded,
		Annotations: mcp.ToolAnnotation{
			Title: t.title, ReadOnlyHint: &readOnly, DestructiveHint: new(!readOnly),
			IdempotentHint: new(false), OpenWorldHint: new(true),
		},
	}
}
