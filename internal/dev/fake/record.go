package fake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Run is what one process of the fake was given.
type Run struct {
	Args []string `json:"args"`
	Env  []string `json:"env"`
	Cwd  string   `json:"cwd"`
	PID  int      `json:"pid"`

	// Stdin holds the complete lines that it has read so far.
	Stdin []byte `json:"-"`
	dir   Dir
}

// recordRun writes down this process. It counts as alive for as long as the lock is reachable.
func (c *cli) recordRun() (alive *lockedfile.File, err error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	// The folder gets its name last, so that nobody reads half of it.
	name := fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid())
	draft := Dir(c.dir.path("starting", name))
	c.run = Dir(c.dir.path("runs", name))
	if err := draft.write("run.json", 0, Run{Args: os.Args[1:], Env: os.Environ(), Cwd: cwd, PID: os.Getpid()}); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.dir.path("runs"), 0o700); err != nil {
		return nil, err
	}
	if err := os.Rename(string(draft), string(c.run)); err != nil {
		return nil, err
	}
	c.record, err = os.Create(c.run.path("stdin.jsonl"))
	if err != nil {
		return nil, err
	}
	return lockedfile.Create(c.run.path("alive"))
}

// Runs lists the runs so far, oldest first. A child is a run with the argument "child".
func (d Dir) Runs() ([]Run, error) {
	entries, err := os.ReadDir(d.path("runs"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	runs := make([]Run, len(entries))
	for i, entry := range entries {
		run := &runs[i]
		run.dir = Dir(filepath.Join(d.path("runs"), entry.Name()))
		content, readErr := os.ReadFile(run.dir.path("run.json"))
		err = errors.Join(err, readErr, json.Unmarshal(content, run))
		stdin, _ := os.ReadFile(run.dir.path("stdin.jsonl")) // It may not have got that far.
		run.Stdin = stdin[:bytes.LastIndexByte(stdin, '\n')+1]
	}
	return runs, err
}

// AwaitExit returns when the process has ended, however it ends.
func (r Run) AwaitExit() {
	_, _ = lockedfile.Read(r.dir.path("alive")) // A process that was killed early has no such file.
}

// Outcomes are those of the run's tool uses, in their order.
func (r Run) Outcomes() ([]Outcome, error) { return readAll[Outcome](r.dir.path("outcomes.jsonl")) }
