package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
)

// listener is the session that mcp-go needs to acknowledge a subscription.
type listener chan mcp.JSONRPCNotification

func (listener) Initialize()       {}
func (listener) Initialized() bool { return true }
func (listener) SessionID() string { return "stdio" }

func (l listener) NotificationChannel() chan<- mcp.JSONRPCNotification { return l }

// listen acknowledges a subscription to nothing, and ends it at once: our tools and prompts never change.
func (c *connection) listen(ctx context.Context, line []byte) mcp.JSONRPCMessage {
	session := make(listener, 1)
	response := c.protocol.HandleMessage(c.protocol.WithContext(ctx, session), line)
	if len(session) > 0 {
		c.out.send(<-session)
	}
	return response
}
