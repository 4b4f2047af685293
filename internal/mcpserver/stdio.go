package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/text"
)

const (
	maxLineBytes = 32 << 20
	// flushLimit bounds the wait for a client that has stopped reading.
	flushLimit = time.Second
)

// connection stands in for mcp-go's own loop, which stops reading when its workers are busy, has no
// limit on a line, reorders progress, and answers requests that were cancelled.
type connection struct {
	*Server
	out *writer
	// version is the protocol's, and clientName the client's, once a handshake has settled them.
	version    string
	clientName string

	mu sync.Mutex
	// calls holds the way to cancel each call in flight, by its id.
	calls map[string]context.CancelFunc
}

// Serve returns when ctx ends, or when the client closes either stream. It has then cancelled every
// call in flight.
func (s *Server) Serve(ctx context.Context, in io.Reader, out *os.File) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c := &connection{Server: s, out: newWriter(ctx, out, stop), calls: map[string]context.CancelFunc{}}
	go func() {
		if awaitHangup(out) {
			stop()
		}
	}()
	go func() {
		defer stop()
		c.read(ctx, text.NewLines(in, maxLineBytes))
	}()
	<-ctx.Done()
	select {
	case <-c.out.flushed:
	case <-time.After(flushLimit):
	}
}

func (c *connection) read(ctx context.Context, lines *text.Lines) {
	for ctx.Err() == nil {
		line, err := lines.Next()
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		if errors.Is(err, text.ErrTooLong) {
			c.out.send(sendable(tooLong(lines.Skip(line)), c.version))
			continue
		}
		if err != nil {
			return
		}
		if batch := c.splitBatch(line); len(batch) > 0 {
			c.dispatchBatch(ctx, batch)
		} else if len(bytes.TrimSpace(line)) > 0 {
			c.dispatch(ctx, line, c.out.send)
		}
	}
}

// dispatch calls send once, with nil if the message gets no response. Only for a tool call does that
// happen after dispatch has returned.
func (c *connection) dispatch(ctx context.Context, line []byte, send func(mcp.JSONRPCMessage)) {
	version := c.version
	respond := func(response mcp.JSONRPCMessage) { send(sendable(response, version)) }
	request, refusal := parse(line)
	switch {
	case refusal != nil:
		respond(refusal)
	case request.isResponse(): // We ask nothing.
		respond(nil)
	case request.Method == "notifications/cancelled":
		c.cancel(request.Params.RequestID)
		respond(nil)
	case request.Method == string(mcp.MethodToolsCall) && request.hasID():
		c.startCall(ctx, request, line, respond)
	case request.Method == string(mcp.MethodSubscriptionsListen):
		respond(c.listen(ctx, line))
	default:
		response := c.protocol.HandleMessage(ctx, line)
		c.noteVersion(response)
		c.clientName = cmp.Or(request.Params.Client.Name, c.clientName)
		respond(response)
	}
}

func (c *connection) noteVersion(response mcp.JSONRPCMessage) {
	success, _ := response.(mcp.JSONRPCResponse)
	switch greeting := success.Result.(type) {
	case mcp.InitializeResult:
		c.version = greeting.ProtocolVersion
	case *mcp.InitializeResult:
		c.version = greeting.ProtocolVersion
	}
}

// startCall returns once the call has its place in the queue.
func (c *connection) startCall(ctx context.Context, request request, line []byte, respond func(mcp.JSONRPCMessage)) {
	response := c.protocol.HandleMessage(ctx, request.withoutArguments(line))
	success, _ := response.(mcp.JSONRPCResponse)
	blank, accepted := success.Result.(*mcp.CallToolResult)
	tool, known := Find(request.Params.Name)
	if !accepted || !known {
		respond(response)
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	if !c.register(request.ID, cancel) {
		cancel()
		respond(refuse(nil, mcp.INVALID_REQUEST, "A call with this id is still running. Give each request its own."))
		return
	}

	clientName := cmp.Or(request.Params.Meta.Client.Name, c.clientName)
	pending := c.start(ctx, tool, request.Params.Arguments, c.progress(ctx, request.Params.Meta.ProgressToken))
	go func() {
		defer cancel()
		fill(blank, <-pending, clientName)
		c.forget(request.ID)
		if ctx.Err() != nil {
			response = nil
		}
		respond(response)
	}()
}

func (c *connection) progress(ctx context.Context, token json.RawMessage) func(string) {
	if !present(token) {
		return nil
	}
	step := 0
	return func(message string) {
		step++
		if ctx.Err() == nil {
			c.out.send(progress(token, step, message))
		}
	}
}

// register reports false if the id is taken.
func (c *connection) register(id json.RawMessage, cancel context.CancelFunc) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls[idKey(id)] != nil {
		return false
	}
	c.calls[idKey(id)] = cancel
	return true
}

func (c *connection) forget(id json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.calls, idKey(id))
}

// cancel ignores a call that has finished, which opencode cancels all the same.
func (c *connection) cancel(id json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.calls[idKey(id)]; cancel != nil {
		cancel()
	}
}
