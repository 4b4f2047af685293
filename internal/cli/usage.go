package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/install"
	"claudecode-mcp/internal/mcpserver"
)

// stamped is set by the Makefile, from git.
var stamped string

func version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-unknown"
}

func usage() string {
	var out strings.Builder
	fmt.Fprintf(&out, `claudecode-mcp lets an MCP client put one-shot questions to Claude Code.

Usage:
  claudecode-mcp [settings]                   serve MCP on stdin and stdout
  claudecode-mcp install CLIENT [--print] [settings]
                                              register the server in a client, or only show the entry
  claudecode-mcp doctor [settings]            check the set-up, spending nothing
  claudecode-mcp call TOOL [--json] [settings] [name=value...]
                                              make one call; name=@file and name=@- read the value,
                                              @@ is a plain @, and files= repeats
  claudecode-mcp --version | --help

Clients: %s

Tools:
`, install.Names())
	for _, tool := range mcpserver.All {
		fmt.Fprintf(&out, "  %-27s %s\n", tool.Name, strings.Join(tool.Arguments, ", "))
	}
	out.WriteString("\nSettings, each also a variable (--max-turns is CLAUDECODE_MCP_MAX_TURNS):\n")
	for _, option := range config.Options {
		fmt.Fprintf(&out, "  %-27s %s", option.Usage(), option.Help)
		if option.Default != "" {
			fmt.Fprintf(&out, " (default: %s)", option.Default)
		}
		out.WriteString("\n")
	}
	return out.String()
}
