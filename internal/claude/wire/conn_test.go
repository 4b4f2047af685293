package wire

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"claudecode-mcp/internal/proc"
)

// With this variable, the test binary is a CLI that reads and never answers.
const silent = "SILENT_CLI"

func TestMain(m *testing.M) {
	if os.Getenv(silent) != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func TestARequestHasADeadline(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	process, err := proc.Start(t.Context(), proc.Command{Path: self, Env: []string{silent + "=1"}})
	if err != nil {
		t.Fatal(err)
	}
	conn := Open(process)
	defer conn.Wait()
	defer conn.Abort()

	ignore := func(Event) error { return nil }
	err = conn.Exchange(t.Context(), time.Millisecond, ignore, Initialize(Setup{}, &Greeting{}))
	if want := `cli_failed: the CLI did not answer the request "initialize" within 1ms`; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
