package harness_test

import (
	"flag"
	"log"
	"os/exec"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/cli"
	"claudecode-mcp/internal/dev/fake"
	"claudecode-mcp/internal/dev/harness"
)

const scenarios = "../../../testdata/script"

var update = flag.Bool("update", false, "rewrite the files that scenarios compare output with")

// beforeTests is set by the tiers that must cut off the network.
var beforeTests = func() error { return nil }

type prepared struct{ *testing.M }

func (p prepared) Run() int {
	if err := beforeTests(); err != nil {
		log.Fatal(err)
	}
	return p.M.Run()
}

// TestMain puts both programs first on PATH, so that the test cache sees edits to either.
func TestMain(m *testing.M) {
	testscript.Main(prepared{m}, map[string]func(){
		"claudecode-mcp": cli.Main,
		// With os.Exit, a race build would sleep for a second.
		"claude": func() { syscall.Exit(fake.Main()) },
	})
}

func TestFake(t *testing.T) {
	tier := harness.Tier{Server: program(t, "claudecode-mcp"), Claude: program(t, "claude"), Update: *update}
	coldAndWarm(t, tier)
}

func coldAndWarm(t *testing.T, tier harness.Tier) {
	t.Helper()
	t.Run("cold", func(t *testing.T) { tier.Run(t, scenarios) })
	tier.Warm = true
	t.Run("warm", func(t *testing.T) { tier.Run(t, scenarios) })
}

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
