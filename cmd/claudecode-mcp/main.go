// Command claudecode-mcp is an MCP server that puts one-shot questions to Claude Code.
package main

import "claudecode-mcp/internal/cli"

func main() { cli.Main() }
