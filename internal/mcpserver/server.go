// Package mcpserver offers the three tools over MCP on a pair of streams. No other package of the
// server knows MCP.
package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/config"
)

// Server turns tool calls into calls of a service.
type Server struct {
	service *call.Service
	// protocol knows each version of MCP. For a tool call it checks the request and returns an empty
	// result, which connection.startCall fills once the call has run.
	protocol *server.MCPServer
}

// New declares the tools as they are under these settings.
func New(service *call.Service, settings *config.Settings, version string) *Server {
	protocol := server.NewMCPServer("claudecode-mcp", version,
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false),
		server.WithInstructions(Instructions), server.WithRecovery())
	protocol.AddPrompt(reviewCommand, review)
	blank := func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	}
	for _, tool := range All {
		protocol.AddTool(tool.declare(settings.Access), blank)
	}
	return &Server{service: service, protocol: protocol}
}

// start parses a tool's arguments and starts the call. Wrong arguments give a failed result, and no
// protocol error, so that the calling model can read the cure.
func (s *Server) start(ctx context.Context, tool Tool, raw json.RawMessage, progress func(string)) <-chan call.Result {
	request, err := tool.Parse(raw)
	if err != nil {
		return call.Refusal(err)
	}
	request.Progress = progress
	return s.service.Start(ctx, request)
}
