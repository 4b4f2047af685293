//go:build wine

package harness_test

import (
	"os"
	"testing"

	"claudecode-mcp/internal/dev/harness"
)

// TestRealWindowsCLI runs under `make test-windows`, which has cut off the network.
func TestRealWindowsCLI(t *testing.T) {
	tier := harness.Tier{Server: os.Getenv("TEST_SERVER"), Claude: os.Getenv("TEST_CLAUDE"), Real: true, Suite: "wine"}
	if tier.Server == "" || tier.Claude == "" {
		t.Fatal("run this test through make, which installs the pinned CLI")
	}
	coldAndWarm(t, tier)
}
