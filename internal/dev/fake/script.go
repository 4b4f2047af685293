package fake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"claudecode-mcp/internal/text"
)

// Setup says what kind of CLI the fake is.
type Setup struct {
	// Version is that of the recordings unless it is set.
	Version string `json:"version,omitempty"`
	// Lacks is a flag that it does not know, such as "--json-schema", or a tool.
	Lacks string `json:"lacks,omitempty"`
	// Banner is printed first, as by a wrapper script.
	Banner string `json:"banner,omitempty"`
	// Refuses and Ignores name a control request that gets an error, or no response.
	Refuses string `json:"refuses,omitempty"`
	Ignores string `json:"ignores,omitempty"`
	// Responses replace what it answers to the control requests of these names.
	Responses map[string]json.RawMessage `json:"responses,omitempty"`
	// Bare makes it call no hook, without a word.
	Bare bool `json:"bare,omitempty"`
	// DeafAfter is the number of lines after which it never reads stdin again.
	DeafAfter *int `json:"deaf_after,omitempty"`
	// SpareDies ends a run with --await-claim at once.
	SpareDies bool `json:"spare_dies,omitempty"`
}

// Turn says what to do with one prompt. Its parts happen in the order of the fields.
type Turn struct {
	// When limits the turn to a prompt that contains this, and Always keeps it from being used up.
	When   string `json:"when,omitempty"`
	Always bool   `json:"always,omitempty"`

	IgnoreSignals bool `json:"ignore_signals,omitempty"`
	// Child starts a process that ignores signals, in a session of its own.
	Child  bool   `json:"child,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	// Print is a line for stdout, and Flood one that never ends.
	Print string `json:"print,omitempty"`
	Flood bool   `json:"flood,omitempty"`
	// Delay is a duration such as "2s", and Until a file to wait for.
	Delay string `json:"delay,omitempty"`
	Until string `json:"until,omitempty"`
	Hang  bool   `json:"hang,omitempty"`
	// Crash is an exit status.
	Crash int `json:"crash,omitempty"`

	// Uses make this a turn without a reply, after which the next turn follows at once.
	Uses []Use `json:"uses,omitempty"`
	// The reply: plain text, structured output, or a recording by its name or path. A recording of
	// several turns goes on at the next prompt.
	Answer string          `json:"answer,omitempty"`
	JSON   json.RawMessage `json:"json,omitempty"`
	Replay string          `json:"replay,omitempty"`

	// Linger keeps it from exiting when stdin closes.
	Linger bool `json:"linger,omitempty"`
}

// Dir is the fake's folder.
type Dir string

// SetSetup applies to the runs that start from now on.
func (d Dir) SetSetup(setup Setup) error { return d.write("setup.json", os.O_TRUNC, setup) }

// AddTurn puts a turn at the end of the queue.
func (d Dir) AddTurn(turn Turn) error { return d.write("turns.jsonl", os.O_APPEND, turn) }

func (d Dir) path(names ...string) string { return filepath.Join(string(d), filepath.Join(names...)) }

func (d Dir) write(name string, mode int, value any) error {
	if err := os.MkdirAll(filepath.Dir(d.path(name)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(d.path(name), os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	line, err := text.JSON(value)
	_, writeErr := file.Write(append(line, '\n'))
	return errors.Join(err, writeErr, file.Close())
}

// readAll decodes a file of JSON values, which may be missing. A misspelt key is an error.
func readAll[T any](path string) ([]T, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	var values []T
	for {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		values = append(values, value)
	}
}

// usedMark goes by the content too, so that a rewritten queue starts afresh.
func (t Turn) usedMark(place int) string {
	content, _ := json.Marshal(t) // It was read from JSON.
	return fmt.Sprintf("used-%d-%08x", place, crc32.ChecksumIEEE(content))
}

// takeTurn claims the first turn that fits, also against other runs at the same time.
func (d Dir) takeTurn(prompt string) (Turn, error) {
	turns, err := readAll[Turn](d.path("turns.jsonl"))
	for i, turn := range turns {
		if strings.Contains(prompt, turn.When) && (turn.Always || os.Mkdir(d.path(turn.usedMark(i)), 0o700) == nil) {
			return turn, nil
		}
	}
	return Turn{}, err
}
