package mcpserver

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mark3labs/mcp-go/mcp"
)

// writer puts whole messages on stdout, in the order in which they were sent.
type writer struct {
	// The buffer keeps the loop reading while a client takes its time over a long answer.
	messages chan mcp.JSONRPCMessage
	flushed  chan struct{}
}

// newWriter writes until ctx has ended and nothing is left, or until a write fails. Then it calls stop.
func newWriter(ctx context.Context, out io.Writer, stop func()) *writer {
	w := &writer{make(chan mcp.JSONRPCMessage, 1024), make(chan struct{})}
	go func() {
		defer close(w.flushed)
		defer stop()
		encoder := json.NewEncoder(out)
		for ctx.Err() == nil || len(w.messages) > 0 {
			select {
			case message := <-w.messages:
				if encoder.Encode(message) != nil {
					return
				}
			case <-ctx.Done():
			}
		}
	}()
	return w
}

func (w *writer) send(message mcp.JSONRPCMessage) {
	if message == nil {
		return
	}
	select {
	case w.messages <- message:
	case <-w.flushed:
	}
}
