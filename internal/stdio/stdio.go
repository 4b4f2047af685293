// Package stdio carries MCP over a pair of streams, one JSON-RPC message a line.
//
// It stands in for mcp-go's own loop, which stops reading when its workers are busy, has no limit
// on a line, reorders progress, and answers requests that were cancelled.
package stdio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"claudecode-mcp/internal/text"
	"claudecode-mcp/internal/tools"
)

const (
	maxLineBytes = 32 << 20
	// flushLimit bounds the wait for a client that has stopped reading.
	flushLimit = time.Second
)

type connection struct {
	server *server.MCPServer
	out    *writer

	mu sync.Mutex
	// calls holds the way to cancel each call in flight, by its id.
	calls map[string]context.CancelFunc
}

// Serve returns when ctx ends, or when the client closes either stream. It has then cancelled every
// call in flight.
func Serve(ctx context.Context, mcpServer *server.MCPServer, in io.Reader, out *os.File) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c := &connection{server: mcpServer, out: newWriter(ctx, out, stop), calls: map[string]context.CancelFunc{}}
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
		switch line = bytes.TrimPrefix(line, []byte("\ufeff")); {
		case errors.Is(err, text.ErrTooLong):
			c.out.send(tooLong(lines.Skip(line)))
		case err != nil:
			return
		case len(bytes.TrimSpace(line)) > 0:
			c.dispatch(ctx, line)
		}
	}
}

// dispatch answers all but tool calls on the spot, since nothing else takes time.
func (c *connection) dispatch(ctx context.Context, line []byte) {
	request, refusal := parse(line)
	switch {
	case refusal != nil:
		c.out.send(refusal)
	case request.Method == "notifications/cancelled":
		c.cancel(request.Params.RequestID)
	case request.Method == string(mcp.MethodToolsCall) && request.hasID():
		c.startCall(ctx, request, request.withoutArguments(line))
	case request.Method == "" && (request.Result != nil || request.Error != nil): // We ask nothing.
	default:
		c.out.send(c.server.HandleMessage(ctx, line))
	}
}

// startCall returns once the call has its place in the queue, so that calls run in their order.
func (c *connection) startCall(ctx context.Context, request request, line []byte) {
	key := idKey(request.ID)
	c.mu.Lock()
	if c.calls[key] != nil {
		c.mu.Unlock()
		c.out.send(refuse(nil, mcp.INVALID_REQUEST, "A call with this id is still running. Give each request its own."))
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	c.calls[key] = cancel
	c.mu.Unlock()

	queued := make(chan struct{})
	caller := tools.Caller{Arguments: request.Params.Arguments, Queued: sync.OnceFunc(func() { close(queued) })}
	if token := request.Params.Meta.ProgressToken; present(token) {
		step := 0
		caller.Progress = func(message string) {
			if step++; ctx.Err() == nil {
				c.out.send(progress(token, step, message))
			}
		}
	}
	go func() {
		defer cancel()
		defer caller.Queued()
		response := c.server.HandleMessage(tools.WithCaller(ctx, caller), line)
		c.mu.Lock()
		delete(c.calls, key)
		c.mu.Unlock()
		if ctx.Err() == nil {
			c.out.send(response)
		}
	}()
	<-queued
}

// cancel ignores a call that has finished, which opencode cancels all the same.
func (c *connection) cancel(id []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.calls[idKey(id)]; cancel != nil {
		cancel()
	}
}
