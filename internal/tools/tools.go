// Package tools has the read-only tools that the server gives to Claude: grep, glob and git.
//
// Each asks the policy for a file before it reads it, so no search result depends on a closed file.
// No argument can become an option of git's.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
)

// maxOutputBytes stays well below the size at which the CLI moves a result to a file.
const maxOutputBytes = 40_000

// Declarations are paid for in every call, so they are short. The names of grep's and glob's
// arguments are those that models know from the CLI's own tools.
var Declarations = []wire.Tool{
	{
		Name:        "grep",
		Description: "Search files, as ripgrep.",
		Schema: schema(`"pattern"`, `
			"pattern":STRING, "path":STRING, "glob":STRING, "type":STRING,
			"output_mode":{"enum":["files_with_matches","content","count"]},
			"-A":NUMBER, "-B":NUMBER, "-C":NUMBER, "-i":SWITCH, "-o":SWITCH, "multiline":SWITCH,
			"head_limit":NUMBER, "offset":NUMBER, "rev":STRING`),
	},
	{
		Name:        "glob",
		Description: "Find files.",
		Schema:      schema(`"pattern"`, `"pattern":STRING, "path":STRING, "offset":NUMBER, "rev":STRING`),
	},
	{
		Name:        "git",
		Description: "path: file, file:10-40 or folder. rev: a commit, staged, HASH^! or A...B. pattern filters log.",
		Schema: schema(`"action"`, `
			"action":{"enum":["log","diff","show","blame"]}, "rev":STRING, "path":STRING, "pattern":STRING,
			"offset":NUMBER`),
	},
}

func schema(required, properties string) json.RawMessage {
	types := strings.NewReplacer(
		"STRING", `{"type":"string"}`, "NUMBER", `{"type":"integer"}`, "SWITCH", `{"type":"boolean"}`)
	properties = types.Replace(strings.Join(strings.Fields(properties), ""))
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]}`, properties, required)
}

// Set serves one call. Its methods may be called concurrently.
type Set struct {
	policy *access.Policy
	// review is the diff that was sent, or nil.
	review *diff.Diff
	seen   *diff.Seen

	mu sync.Mutex
	// instructions are those that were too long to stand beside a tool's result.
	instructions string
}

// New binds the tools by a policy. With no rev, they show the new side of review, which may be nil.
// They record in seen what they show of files and patches.
func New(policy *access.Policy, review *diff.Diff, seen *diff.Seen) *Set {
	return &Set{policy: policy, review: review, seen: seen}
}

// Run answers a use of the tool with this name in Declarations. Its error is for Claude to read.
func (s *Set) Run(ctx context.Context, name string, input json.RawMessage) (string, error) {
	switch name {
	case "grep":
		return run(ctx, input, s.grep)
	case "glob":
		return run(ctx, input, s.glob)
	case "git":
		return run(ctx, input, s.git)
	}
	return "", fmt.Errorf("there is no tool %.40q", name)
}

// run refuses an unknown argument, since the result would not be what was asked for.
func run[T any](ctx context.Context, input []byte, tool func(context.Context, T) (string, error)) (string, error) {
	var args T
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil {
		return "", fmt.Errorf("the arguments do not fit the schema: %w", err)
	}
	output, err := tool(ctx, args)
	if errors.Is(err, git.ErrNoRepository) {
		return "", fmt.Errorf("the path %w. Give one that is, or leave out rev", git.ErrNoRepository)
	}
	return output, err
}

// count is a number that a model may also write as a string.
type count uint32

func (c *count) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(bytes.Trim(data, `"`), (*uint32)(c))
}

func moreAt(offset int) string { return fmt.Sprintf("[Cut. For more, use offset %d]\n", offset) }
