package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"claudecode-mcp/internal/mcpserver"
	"claudecode-mcp/internal/paths"
)

func callCommand(ctx context.Context, in invocation) error {
	name := ""
	if len(in.words) > 0 {
		name = in.words[0]
	}
	tool, ok := mcpserver.Find(name)
	if !ok {
		return usagef("call takes a tool: claude_prompt, claude_prompt_with_context or claude_prompt_structured")
	}
	arguments, err := readArguments(ctx, in.words[1:])
	if err != nil {
		return err
	}
	_, err = oneCall{invocation: in, tool: tool, arguments: arguments}.make(ctx)
	return err
}

// readArguments turns name=value words into a call's arguments. The tool judges the names.
func readArguments(ctx context.Context, words []string) (json.RawMessage, error) {
	arguments := map[string]json.RawMessage{}
	var files []string
	stdinUsed := false
	for _, word := range words {
		name, written, ok := strings.Cut(word, "=")
		switch {
		case !ok:
			return nil, usagef("%.60q is not name=value; write the question as prompt=\"...\"", word)
		case arguments[name] != nil && name != "files":
			return nil, usagef("%s is given twice; only files repeats", name)
		case written == "@-" && stdinUsed:
			return nil, usagef("only one argument can read stdin")
		}
		stdinUsed = stdinUsed || written == "@-"
		value, err := readValue(ctx, written)
		if err != nil {
			return nil, usagef("%s: %w", word, err)
		}
		if name == "files" {
			files = append(files, fileEntries(written, value)...)
			arguments[name], err = json.Marshal(files)
		} else {
			arguments[name], err = json.Marshal(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(arguments)
}

// fileEntries takes a JSON list, one entry or, from a file or a pipe, one entry a line.
func fileEntries(written, value string) []string {
	var list []string
	if json.Unmarshal([]byte(value), &list) == nil {
		return list
	}
	if !strings.HasPrefix(written, "@") {
		return []string{value}
	}
	return strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
}

func readValue(ctx context.Context, written string) (string, error) {
	source, indirect := strings.CutPrefix(written, "@")
	if !indirect || strings.HasPrefix(source, "@") {
		return source, nil
	}
	value, err := readInput(ctx, source)
	if paths.Missing(err) {
		return "", fmt.Errorf("%w; write @@ for a value that starts with @", err)
	}
	return value, err
}
