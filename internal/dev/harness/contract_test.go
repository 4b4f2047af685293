//go:build contract

package harness_test

import (
	"cmp"
	"flag"
	"strings"
	"testing"

	"claudecode-mcp/internal/dev/fake"
)

var record = flag.Bool("record", false, "rewrite the fake's recordings")

func TestContract(t *testing.T) { coldAndWarm(t, realTier(t)) }

// The live scenarios cannot run in CI as they are meant to, so they are proved on the stand-in.
func TestContractOfLiveScenarios(t *testing.T) {
	tier := realTier(t)
	tier.Suite = "live"
	tier.Run(t, scenarios)
}

func TestClients(t *testing.T) {
	tier := realTier(t)
	tier.Suite = "clients"
	tier.Run(t, scenarios)
}

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("run make record")
	}
	tier := realTier(t)
	tier.RecordTo = "../../../internal/dev/fake/recordings"
	tier.Run(t, scenarios)
}

func TestContractOfFakeFlags(t *testing.T) {
	const unknown = "--no-such-flag"
	values := map[string]string{
		"--input-format": "stream-json", "--output-format": "stream-json", "--permission-mode": "dontAsk", "--effort": "low",
		"--settings": "{}", "--setting-sources": "user",
	}
	// The CLI names the first flag that it does not know.
	var args []string
	for name, takesValue := range fake.Flags {
		if takesValue {
			args = append(args, name+"="+cmp.Or(values[name], "1"))
		} else if name != "-v" && name != "--version" {
			args = append(args, name)
		}
	}
	s := newSandbox(t)
	cmd := s.command(s.Claude, append(args, unknown+"=1")...)
	output, _ := cmd.CombinedOutput()
	if want := "error: unknown option '" + unknown + "=1'"; !strings.Contains(string(output), want) || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %s and %q, want status 1 and %q", cmd.ProcessState, output, want)
	}
}
