// Command fakeclaude stands in for the Claude Code CLI in tests. Link it onto PATH as `claude`.
package main

import (
	"os"

	"claudecode-mcp/internal/dev/fake"
)

func main() { os.Exit(fake.Main()) }
