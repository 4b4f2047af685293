package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"claudecode-mcp/internal/ask"
	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/mcpserver"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const clearLine = "\r\x1b[K"

func call(ctx context.Context, settings *config.Settings, words []string, asJSON bool) error {
	if len(words) == 0 {
		words = []string{""}
	}
	tool, ok := mcpserver.Find(words[0])
	if !ok {
		return usageError{errors.New("call takes a tool: claude_prompt, claude_prompt_with_context or claude_prompt_structured")}
	}
	arguments, err := interruptibly(ctx, func() (json.RawMessage, error) { return readArguments(words[1:]) })
	if err != nil {
		return err
	}

	settings.Warm = 0 // No second call will come.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		settings.Access.GitIndex, _ = filepath.Abs(index)
	}
	service := newService(settings)
	defer service.Close()
	var progress func(string)
	if isTerminal(os.Stderr) && !settings.Debug {
		width, _, _ := term.GetSize(int(os.Stderr.Fd())) // Zero if unknown.
		progress = func(message string) { fmt.Fprint(os.Stderr, clearLine, text.Clip(message, max(40, width)-4)) }
	}
	result := <-tool.Call(ctx, service, arguments, progress)
	if progress != nil {
		fmt.Fprint(os.Stderr, clearLine)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := show(result, asJSON); err != nil || result.Failure == nil {
		return err
	}
	return errReported
}

func show(result ask.Result, asJSON bool) error {
	if asJSON {
		encoded, err := mcpserver.Encode(result)
		if err != nil {
			return err
		}
		_, err = fmt.Printf("%s\n", encoded)
		return err
	}
	if result.Failure != nil {
		fmt.Fprintln(os.Stderr, result.Failure)
	} else if _, err := fmt.Println(strings.TrimSuffix(result.Answer, "\n")); err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, strings.TrimSuffix(note, "\n"))
	}
	return nil
}

// readArguments turns name=value words into a call's arguments. The tool judges the names.
func readArguments(words []string) (json.RawMessage, error) {
	arguments := map[string]json.RawMessage{}
	var files []string
	stdinUsed := false
	for _, word := range words {
		name, written, ok := strings.Cut(word, "=")
		switch {
		case !ok:
			return nil, usageError{fmt.Errorf("%.60q is not name=value; write the question as prompt=\"...\"", word)}
		case arguments[name] != nil && name != "files":
			return nil, usageError{fmt.Errorf("%s is given twice; only files repeats", name)}
		case written == "@-" && stdinUsed:
			return nil, usageError{errors.New("only one argument can read stdin")}
		}
		stdinUsed = stdinUsed || written == "@-"
		value, err := readValue(written)
		if err != nil {
			return nil, usageError{fmt.Errorf("%s: %w", word, err)}
		}
		if name != "files" {
			arguments[name], err = json.Marshal(value)
		} else {
			files = append(files, fileEntries(written, value)...)
			arguments[name], err = json.Marshal(files)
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

func readValue(written string) (string, error) {
	source, indirect := strings.CutPrefix(written, "@")
	if !indirect || strings.HasPrefix(source, "@") {
		return source, nil
	}
	var from io.Reader = os.Stdin
	if source != "-" {
		file, err := os.Open(paths.ExpandHome(source)) // It may be a pipe: context=@<(git log).
		if err != nil {
			return "", fmt.Errorf("%w; write @@ for a value that starts with @", err)
		}
		defer file.Close()
		from = file
	}
	value, err := text.ReadAll(from, attach.MaxTextBytes)
	if err == nil && len(bytes.TrimSpace(value)) == 0 { // The command before the pipe may have failed.
		err = errors.New("it is empty; check where it comes from, or leave the argument out")
	}
	value, replaced := text.Repair(value)
	if replaced {
		fmt.Fprintf(os.Stderr, "%s: %s\n", omit.NotUTF8, written)
	}
	return string(value), err
}

// interruptibly lets Ctrl-C end a wait for stdin.
func interruptibly[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
