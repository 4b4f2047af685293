package claude

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

const (
	// maxEventBytes leaves room for the largest answer after JSON has escaped it.
	maxEventBytes  = 4 * maxAnswerBytes
	maxStderrBytes = 32 << 10

	// exitGrace and termGrace add up to less than the 5 s within which everything must be gone.
	exitGrace = 1500 * time.Millisecond
	termGrace = 2 * time.Second
	// drainGrace bounds the wait for a pipe that a process beyond our reach holds open.
	drainGrace = time.Second
)

// message is one line for the CLI's stdin.
type message interface{ writeTo(w io.Writer) }

// process is a running CLI. None of its methods blocks on a CLI that misbehaves.
type process struct {
	input chan message
	// lines is closed once the process has exited and all its output is read. Only then may the
	// fields below it be read.
	lines   chan []byte
	readErr error
	stderr  []byte
	cmd     *exec.Cmd

	exited   chan struct{}
	stopping chan struct{}
	stopOnce sync.Once
	grace    time.Duration
}

// spawn starts the CLI. The process ends when the runner closes, at the latest.
func (r *Runner) spawn(l launch, args []string) (*process, error) {
	if err := r.enlist(); err != nil {
		return nil, err
	}
	mark := "CLAUDECODE_MCP_RUN=" + rand.Text()
	p := &process{
		cmd:   exec.Command(l.path, args...),
		input: make(chan message, 16), lines: make(chan []byte),
		exited: make(chan struct{}), stopping: make(chan struct{}),
	}
	p.cmd.Dir, p.cmd.Env = l.dir, append(slices.Clone(l.env), mark)
	pipes, family, err := p.start(mark)
	if err != nil {
		r.running.Done()
		return nil, fault.CLIFailed.Errorf("%s could not be started in %s: %v. Check that `claude --version` works there.", l.path, l.dir, err)
	}

	var readers sync.WaitGroup
	readers.Go(func() { p.readLines(pipes.stdout) })
	readers.Go(func() { p.readStderr(pipes.stderr) })
	go p.write(pipes.stdin)
	go func() {
		defer r.running.Done()
		defer context.AfterFunc(r.life, func() { p.stop(0) })()
		p.end(family, pipes.stdin)
		defer time.AfterFunc(drainGrace, pipes.close).Stop()
		readers.Wait()
		pipes.close()
		close(p.lines)
	}()
	return p, nil
}

func (p *process) start(mark string) (pipes, *family, error) {
	ours, theirs, err := newPipes()
	if err != nil {
		return pipes{}, nil, err
	}
	defer theirs.close()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirs.stdin, theirs.stdout, theirs.stderr

	var started *family
	result := make(chan error)
	go func() {
		// Linux signals the CLI when the thread that started it ends, so that thread must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		started, err = startFamily(p.cmd, mark)
		result <- err
		if err == nil {
			_ = p.cmd.Wait() // ProcessState tells how it ended.
			close(p.exited)
		}
	}()
	if err := <-result; err != nil {
		ours.close()
		return pipes{}, nil, err
	}
	return ours, started, nil
}

// stop gives the CLI grace to exit by itself, and returns at once.
func (p *process) stop(grace time.Duration) {
	p.stopOnce.Do(func() {
		p.grace = grace
		close(p.stopping)
	})
}

// end waits until the process has exited or must, and leaves none of its family behind.
func (p *process) end(f *family, stdin io.Closer) {
	select {
	case <-p.exited:
	case <-p.stopping:
		stdin.Close()
		// TERM comes first: only then does the CLI end its commands and remove its scratch files.
		if !p.exitsWithin(p.grace) {
			f.terminate()
			p.exitsWithin(termGrace)
		}
	}
	f.kill()
	<-p.exited
}

func (p *process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func (p *process) send(m message) {
	select {
	case p.input <- m:
	case <-p.stopping:
	case <-p.exited:
	}
}

func (p *process) write(stdin io.Writer) {
	buffered := bufio.NewWriterSize(stdin, 64<<10)
	for {
		select {
		case m := <-p.input:
			m.writeTo(buffered)
			_ = buffered.Flush() // It fails when the CLI has gone. How that ended tells why.
		case <-p.exited:
			return
		}
	}
}

func (p *process) readLines(stdout io.Reader) {
	for lines := text.NewLines(stdout, maxEventBytes); ; {
		line, err := lines.Next()
		if err != nil {
			if p.readErr = err; errors.Is(err, text.ErrTooLong) {
				p.stop(0)
			}
			p.stop(exitGrace)
			return
		}
		select {
		case p.lines <- line:
		case <-p.stopping: // Nobody listens any more, but a full pipe would keep the CLI from exiting.
		}
	}
}

func (p *process) readStderr(stderr io.Reader) {
	for chunk := make([]byte, 4<<10); ; {
		n, err := stderr.Read(chunk)
		p.stderr = append(p.stderr[max(0, len(p.stderr)+n-maxStderrBytes):], chunk[:n]...)
		if err != nil {
			return
		}
	}
}
