package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
)

// Service answers calls under one set of settings.
type Service struct {
	settings *config.Settings
	log      *slog.Logger
	runner   *claude.Runner
	queue    queue
}

// Caller is where a call comes from.
type Caller struct {
	// Arguments are the call's, as they were written.
	Arguments json.RawMessage
	// Queued, if set, is called once the call has its place in line.
	Queued func()
	// Progress, if set, is told what is going on: one message at a time, and none after the call.
	Progress func(message string)
}

type callerKey struct{}

// WithCaller gives the context with which a transport hands a call to the MCP server.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// NewService starts no process.
func NewService(settings *config.Settings, log *slog.Logger) *Service {
	return &Service{settings: settings, log: log, runner: claude.NewRunner(), queue: queue{slots: settings.MaxConcurrent}}
}

// Close returns when every CLI has gone.
func (s *Service) Close() { s.runner.Close() }

// Server offers the tools over MCP.
func (s *Service) Server(version string) *server.MCPServer {
	mcpServer := server.NewMCPServer("claudecode-mcp", version,
		server.WithToolCapabilities(false), server.WithInstructions(Instructions), server.WithRecovery())
	for _, tool := range All {
		mcpServer.AddTool(tool.declare(s.settings), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			caller, _ := ctx.Value(callerKey{}).(Caller)
			return s.Call(ctx, tool, caller), nil
		})
	}
	return mcpServer
}

// Call runs a tool. A failure is a result too, so that the calling model can read it.
func (s *Service) Call(ctx context.Context, tool Tool, caller Caller) *mcp.CallToolResult {
	began := time.Now()
	c := &call{Service: s, progress: startProgress(caller.Progress)}
	defer c.progress.stop()
	err := c.run(ctx, tool, caller)
	if c.usage != nil {
		c.usage.DurationMS = time.Since(began).Milliseconds()
	}

	outcome := "ok"
	if ctx.Err() != nil {
		outcome = "cancelled"
	} else if err != nil {
		outcome = string(fault.From(err).Kind)
	}
	spent := cmp.Or(c.usage, &claude.Usage{})
	s.log.Debug("call", "tool", tool.Name, "outcome", outcome, "duration", time.Since(began).Round(time.Millisecond),
		"model", spent.Model, "turns", spent.Turns, "cost_usd", spent.CostUSD, "warm", spent.Warm)
	return c.result(err)
}
