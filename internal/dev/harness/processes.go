package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// promisedExit is the time within which the server's processes must be gone.
const promisedExit = 5 * time.Second

// gone waits until no claude, and no child of one, is left.
func (s *scenario) gone(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(s.awaitNoClaude()) }

// status N PROGRAM ARG... is exec for a program that must fail in one way.
func (s *scenario) status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func (s *scenario) awaitNoClaude() error {
	if s.Real {
		return poll(promisedExit, "claude and its children to be gone", func() bool { return len(s.realProcesses()) == 0 })
	}
	runs, err := s.fake.Runs()
	if err != nil {
		return err
	}
	return within(promisedExit, "claude and its children to be gone", func() {
		for _, run := range runs {
			run.AwaitExit()
		}
	})
}

// realProcesses finds, on Linux, those that a server of this scenario has started.
func (s *scenario) realProcesses() []string {
	files, _ := filepath.Glob("/proc/[0-9]*/environ") // The pattern is valid.
	var found []string
	for _, file := range files {
		environ, _ := os.ReadFile(file) // It may have gone, or be another user's.
		if bytes.Contains(environ, []byte(s.work+"/")) && bytes.Contains(environ, []byte("CLAUDE_CODE_DISABLE_AUTO_MEMORY=")) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
			found = append(found, string(bytes.ReplaceAll(command, []byte{0}, []byte(" "))))
		}
	}
	return found
}

func within(limit time.Duration, what string, wait func()) error {
	done := make(chan struct{})
	go func() {
		wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-time.After(limit):
		return fmt.Errorf("waited %v for %s", limit, what)
	}
}

// poll waits for an event of which nobody tells us.
func poll(limit time.Duration, what string, happened func() bool) error {
	for deadline := time.Now().Add(limit); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %v for %s", limit, what)
		}
	}
	return nil
}

// isAlive is false on Windows, which has no signal 0.
func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return process.Signal(syscall.Signal(0)) == nil
}
