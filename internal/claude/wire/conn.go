// Package wire speaks the CLI's stream-json protocol: messages and control requests go in, and
// typed events come out. No other package of the server knows how either is written.
package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/proc"
	"claudecode-mcp/internal/text"
)

const (
	// MaxAnswerBytes is the most that Claude may write in one turn.
	MaxAnswerBytes = 16 << 20
	// maxLineBytes leaves room for the largest answer after JSON has escaped it.
	maxLineBytes = 4 * MaxAnswerBytes
	// exitGrace and the time that TERM gets add up to less than the 5 s within which all must be gone.
	exitGrace = 1500 * time.Millisecond
)

// Conn is the conversation with one CLI. None of its methods blocks on a CLI that misbehaves.
type Conn struct {
	process  *proc.Process
	requests atomic.Int64
	ending   sync.Once
	input    chan func(io.Writer)
	events   chan Event
	// done is closed once the CLI has gone and all its output is read. err then tells why.
	done   chan struct{}
	err    error
	spills []string
}

// Open takes over a process that has just started.
func Open(process *proc.Process) *Conn {
	c := &Conn{
		process: process,
		input:   make(chan func(io.Writer), 16),
		events:  make(chan Event),
		done:    make(chan struct{}),
	}
	go c.write()
	go c.read()
	return c
}

// Next returns the next event. After the last, its error tells how the CLI ended.
func (c *Conn) Next(ctx context.Context) (Event, error) {
	var event Event
	var err error
	select {
	case event = <-c.events:
	case <-c.done:
		err = c.err
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return event, err
}

// Close lets an idle CLI exit by itself, and does not wait for it.
func (c *Conn) Close() { c.ending.Do(func() { c.process.Stop(exitGrace) }) }

// Abort ends the CLI whatever it is doing, and does not wait for it. The process may be given time
// to renew its login, so it is first told to stop its turn.
func (c *Conn) Abort() {
	c.ending.Do(func() {
		_, interrupt := c.encodeRequest(requestBody{Subtype: "interrupt", CancelQueued: true})
		select {
		case c.input <- interrupt:
		default: // It is not reading.
		}
		c.process.Stop(0)
	})
}

// Wait returns when the CLI and its children have gone, with the files in which it kept long tool results.
func (c *Conn) Wait() (spills []string) {
	<-c.done
	return c.spills
}

func jsonLine(value any) func(io.Writer) {
	encoded, _ := text.JSON(value) // Our own structs, and JSON that has been parsed.
	return func(w io.Writer) { fmt.Fprintf(w, "%s\n", encoded) }
}

func (c *Conn) send(line func(io.Writer)) {
	select {
	case c.input <- line:
	case <-c.process.Stopping():
	case <-c.process.Exited():
	}
}

func (c *Conn) write() {
	stdin := bufio.NewWriterSize(c.process.Stdin, 64<<10)
	for {
		select {
		case line := <-c.input:
			line(stdin)
			_ = stdin.Flush() // It fails when the CLI has gone. How that ended tells why.
		case <-c.process.Exited():
			return
		}
	}
}

func (c *Conn) read() {
	defer close(c.done)
	c.err = c.deliverAll()
	if c.err != nil {
		c.Abort()
		_, _ = io.Copy(io.Discard, c.process.Stdout) // A full pipe would keep the CLI from exiting.
	}
	c.Close()
	exit := c.process.Wait()
	if c.err == nil {
		c.err = Ended{c.process.Path, exit}
	}
}

func (c *Conn) deliverAll() error {
	lines := text.NewLines(c.process.Stdout, maxLineBytes)
	for {
		line, err := lines.Next()
		if errors.Is(err, text.ErrTooLong) {
			return fault.TooLarge.Errorf("the CLI printed a line of more than %s, and an answer may have %s. Ask for less.",
				text.Size(maxLineBytes), text.Size(MaxAnswerBytes))
		}
		if err != nil {
			return nil
		}
		events, err := Parse(line)
		if err != nil {
			return err
		}
		for _, event := range events {
			c.noteSpill(event)
			select {
			case c.events <- event:
			case <-c.process.Stopping(): // Nobody listens any more.
			}
		}
	}
}

func (c *Conn) noteSpill(event Event) {
	if result, _ := event.(ToolResult); result.Spill != "" {
		c.spills = append(c.spills, result.Spill)
	}
}
