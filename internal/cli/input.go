package cli

import (
	"bytes"
	"context"
	"errors"
	"os"

	"claudecode-mcp/internal/message"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const stdin = "-"

var errEmptyInput = errors.New("it is empty; check where it comes from, or leave the argument out")

// readInput reads the text of a file, a pipe or stdin. Ctrl-C ends the wait.
func readInput(ctx context.Context, source string) (string, error) {
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = readAll(source)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", err
		}
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return "", errEmptyInput
	}
	content, replaced := text.Repair(content)
	if source == stdin {
		source = "stdin"
	}
	if replaced {
		printNote(omit.NotUTF8 + ": " + source)
	}
	return string(content), nil
}

func readAll(source string) ([]byte, error) {
	if source == stdin {
		return text.ReadAll(os.Stdin, message.MaxTextBytes)
	}
	file, err := os.Open(paths.ExpandHome(source)) // It may be a pipe: context=@<(git log).
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, message.MaxTextBytes)
}
