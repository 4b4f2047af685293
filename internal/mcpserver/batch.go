package mcpserver

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// batchVersion is the one version of the protocol that has batches.
const batchVersion = "2025-03-26"

// splitBatch returns nil for a line that is no batch, or not one that this connection may send.
func (c *connection) splitBatch(line []byte) []json.RawMessage {
	var messages []json.RawMessage
	if c.version != batchVersion || json.Unmarshal(line, &messages) != nil {
		return nil
	}
	return messages
}

// dispatchBatch answers once each of the messages has its response, or is known to get none.
func (c *connection) dispatchBatch(ctx context.Context, messages []json.RawMessage) {
	responses := make([]mcp.JSONRPCMessage, len(messages))
	var pending sync.WaitGroup
	pending.Add(len(messages))
	for i, message := range messages {
		c.dispatch(ctx, message, func(response mcp.JSONRPCMessage) {
			responses[i] = response
			pending.Done()
		})
	}
	go func() {
		pending.Wait()
		given := slices.DeleteFunc(responses, func(response mcp.JSONRPCMessage) bool { return response == nil })
		if len(given) > 0 {
			c.out.send(given)
		}
	}()
}
