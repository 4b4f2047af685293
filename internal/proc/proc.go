// Package proc starts a process, and ends it together with all that it has started.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxStderrBytes = 32 << 10
	// termGrace is the time between TERM and KILL.
	termGrace = 2 * time.Second
	busyLimit = 30 * time.Second
	busyPoll  = 20 * time.Millisecond
	// drainGrace bounds the wait for a pipe that a process beyond our reach holds open.
	drainGrace = time.Second
)

// Command is a program to run. No shell is involved.
type Command struct {
	Path string
	Args []string
	Dir  string
	Env  []string
	// Detaches is set if children may leave the process group even in a run that ends by itself.
	// Looking for them reads the environment of every process on the machine.
	Detaches bool
	// Busy, if set, reports work that must not be cut short. A stop waits for it, up to busyLimit.
	Busy func() bool
}

// Process is a running command. Its owner reads Stdout to the end, and then calls Wait.
type Process struct {
	Command
	Stdin  io.WriteCloser
	Stdout io.Reader

	cmd    *exec.Cmd
	pipes  pipes
	family *family
	stderr []byte

	stopOnce sync.Once
	grace    time.Duration
	stopping chan struct{}
	exited   chan struct{}
	// gone is closed once the children have gone too.
	gone    chan struct{}
	workers sync.WaitGroup
}

// Start runs a command, and stops it when ctx ends.
func Start(ctx context.Context, command Command) (*Process, error) {
	ours, theirs, err := newPipes()
	if err != nil {
		return nil, err
	}
	defer theirs.close()

	mark := "CLAUDECODE_MCP_RUN=" + rand.Text()
	p := &Process{
		Command:  command,
		Stdin:    ours.stdin,
		cmd:      exec.Command(command.Path, command.Args...),
		pipes:    ours,
		stopping: make(chan struct{}),
		exited:   make(chan struct{}),
		gone:     make(chan struct{}),
	}
	p.Stdout = output{ours.stdout, p.gone}
	p.cmd.Dir = command.Dir
	p.cmd.Env = append(slices.Clone(command.Env), mark)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirs.stdin, theirs.stdout, theirs.stderr

	started := make(chan error)
	go p.run(mark, started)
	if err := <-started; err != nil {
		ours.close()
		return nil, err
	}
	p.workers.Go(p.readStderr)
	p.workers.Go(func() {
		release := context.AfterFunc(ctx, func() { p.Stop(0) })
		defer release()
		p.end()
	})
	return p, nil
}

func (p *Process) run(mark string, started chan<- error) {
	// Linux signals the process when the thread that started it ends, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var err error
	p.family, err = startFamily(p.cmd, mark)
	started <- err
	if err != nil {
		return
	}
	_ = p.cmd.Wait() // ProcessState tells how it ended.
	close(p.exited)
}

// Stop gives the process grace to exit by itself, and returns at once.
func (p *Process) Stop(grace time.Duration) {
	p.stopOnce.Do(func() {
		p.grace = grace
		close(p.stopping)
	})
}

// Stopping is closed once the process has been told to stop.
func (p *Process) Stopping() <-chan struct{} { return p.stopping }

// Exited is closed once the process itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// end waits until the process exits or Stop is called, and then ends all of its family.
func (p *Process) end() {
	stopped := false
	select {
	case <-p.exited:
	case <-p.stopping:
		stopped = true
		p.askToExit()
	}
	if stopped || p.Detaches {
		p.family.killDetached()
	}
	p.family.kill()
	<-p.exited

	close(p.gone)
	limitWait(p.pipes.stdout)
	limitWait(p.pipes.stderr)
}

// askToExit sends TERM before KILL: only then does a process end its commands and remove its scratch files.
func (p *Process) askToExit() {
	p.awaitIdle()
	p.Stdin.Close()
	if p.exitsWithin(p.grace) {
		return
	}
	p.family.terminate()
	p.exitsWithin(termGrace)
}

func (p *Process) awaitIdle() {
	deadline := time.Now().Add(busyLimit)
	for p.Busy != nil && p.Busy() && time.Now().Before(deadline) {
		if p.exitsWithin(busyPoll) {
			return
		}
	}
}

func (p *Process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// Exit is how a process ended.
type Exit struct {
	*os.ProcessState
	// Stderr is the end of what it printed there.
	Stderr string
}

// Wait returns when the process and its children have gone.
func (p *Process) Wait() Exit {
	p.workers.Wait()
	p.pipes.close()
	return Exit{p.cmd.ProcessState, strings.TrimSpace(string(p.stderr))}
}

func (p *Process) readStderr() {
	stderr := output{p.pipes.stderr, p.gone}
	chunk := make([]byte, 4<<10)
	for {
		n, err := stderr.Read(chunk)
		p.stderr = append(p.stderr, chunk[:n]...)
		excess := max(0, len(p.stderr)-maxStderrBytes)
		p.stderr = p.stderr[excess:]
		if err != nil {
			return
		}
	}
}

// output is a pipe that ends with its process, also if a process beyond our reach holds it open.
type output struct {
	pipe *os.File
	gone <-chan struct{}
}

func (o output) Read(into []byte) (int, error) {
	select {
	case <-o.gone:
		limitWait(o.pipe) // Anew for each read, so that a slow reader loses nothing.
	default:
	}
	n, err := o.pipe.Read(into)
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed) {
		return n, io.EOF
	}
	return n, err
}
