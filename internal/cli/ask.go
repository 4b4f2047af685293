package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"claudecode-mcp/internal/mcpserver"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
)

// question holds a tool's arguments.
type question struct {
	Prompt  string   `json:"prompt"`
	Context string   `json:"context,omitempty"`
	Files   []string `json:"files,omitempty"`
	Diff    string   `json:"diff,omitempty"`
	Schema  string   `json:"schema,omitempty"`
}

func askCommand(ctx context.Context, in invocation) error {
	q, err := readQuestion(ctx, in)
	if err != nil {
		return err
	}
	c, err := q.call(in)
	if err != nil {
		return err
	}
	result, err := c.make(ctx)
	if result.FailedWith(diff.ErrEmpty) {
		return nothingChanged
	}
	if err == nil && len(result.Unseen) > 0 {
		return incomplete
	}
	return err
}

func readQuestion(ctx context.Context, in invocation) (q question, err error) {
	if len(in.words) == 0 || paths.IsFile(in.words[0]) {
		return q, usagef(`the question comes first, as in: ask "Review this" main.go`)
	}
	if in.diff != "" && in.afterDashes > 0 && len(in.words) > 1 {
		return q, usagef("after --diff, \"--\" has two meanings. To narrow the diff, quote it all: --diff '%s -- PATH'. "+
			"To send files too, leave out the \"--\"", in.diff)
	}
	q = question{Prompt: in.words[0], Diff: in.diff}
	for _, entry := range in.words[1:] {
		if err := q.addEntry(ctx, entry, in.settings.Access.Project); err != nil {
			return q, usagef("%s: %w", entry, err)
		}
	}
	if in.schemaFile != "" {
		q.Schema, err = readInput(ctx, in.schemaFile)
		if err != nil {
			return q, usagef("--schema takes the name of a file: %w", err)
		}
	}
	if isTerminal(os.Stdin) {
		return q, nil
	}
	reminder := time.AfterFunc(3*time.Second, func() {
		fmt.Fprintln(os.Stderr, "Reading stdin. If nothing is to come, add < /dev/null.")
	})
	defer reminder.Stop()
	piped, err := readInput(ctx, stdin)
	q.Context += piped
	if err != nil && !errors.Is(err, errEmptyInput) {
		return q, usagef("what is piped in: %w", err)
	}
	return q, nil
}

// addEntry reads a pipe such as <(git log) here, as context, since that can be read only once.
func (q *question) addEntry(ctx context.Context, entry, project string) error {
	if info, err := os.Stat(entry); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		q.Files = append(q.Files, fromWorkingDir(entry, project))
		return nil
	}
	content, err := readInput(ctx, entry)
	q.Context += fmt.Sprintf("From %s:\n%s\n", entry, content)
	return err
}

func (q question) call(in invocation) (oneCall, error) {
	arguments, err := json.Marshal(q)
	tool, _ := mcpserver.Find(q.tool())
	return oneCall{invocation: in, tool: tool, arguments: arguments, byPerson: true}, err
}

func (q question) tool() string {
	if q.Schema != "" {
		return "claude_prompt_structured"
	}
	if q.Context != "" || q.Diff != "" || len(q.Files) > 0 {
		return "claude_prompt_with_context"
	}
	return "claude_prompt"
}

// fromWorkingDir makes an entry mean what it means in the shell. A tool starts at the project.
func fromWorkingDir(entry, project string) string {
	if paths.Same(".", project) {
		return entry
	}
	if pattern, excludes := strings.CutPrefix(entry, "!"); excludes {
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") { // It counts at any depth.
			return entry
		}
		return "!" + fromWorkingDir(pattern, project)
	}
	if glob.Is(entry) && !strings.Contains(entry, "/") && !paths.Exists(entry) { // It counts at any depth.
		entry = "**/" + entry
	}
	absolute, err := filepath.Abs(paths.ExpandHome(entry))
	if err != nil {
		return entry
	}
	return absolute
}
