//go:build live

package harness_test

import (
	"os"
	"testing"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/dev/harness"
)

// The user's CLI is looked up before TestMain puts the fake on PATH.
var usersClaude, errNoClaude = launch.Find("")

func TestLive(t *testing.T) {
	if os.Getenv("CLAUDECODE_MCP_LIVE") != "1" {
		t.Skip("set CLAUDECODE_MCP_LIVE=1 to spend a few small prompts on your own claude")
	}
	if errNoClaude != nil {
		t.Fatal(errNoClaude)
	}
	harness.Tier{Server: program(t, "claudecode-mcp"), Claude: usersClaude, Real: true, Live: true, Suite: "live"}.Run(t, scenarios)
}
