//go:build contract

package harness_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	"claudecode-mcp/internal/dev/harness"
	"claudecode-mcp/internal/dev/layouts"
)

// The plain CLI, which trusts the project, loads just what the server gives Claude, trusted or not.
func TestContractInstructions(t *testing.T) {
	for name, layout := range layouts.All {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			var err error
			s.home, s.project, err = layout.Write(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			check := func(who, want string, ask func() error) {
				s.api.Reset()
				s.api.Add(harness.Reply{Blocks: []harness.Block{{Tool: "Read", Text: fmt.Sprintf(`{"file_path":%q}`, layouts.Read)}}})
				if err := ask(); err != nil {
					t.Fatal(who, err)
				}
				if got := layouts.Words(string(s.api.Requests()[1].Body)); got != want {
					t.Errorf("%s:\n got %s\nwant %s", who, got, want)
				}
			}
			theirs := layout.Want
			if s.OtherVersion {
				theirs = cmp.Or(layout.Oldest, layout.Want)
			}
			check("the CLI", theirs, s.command(s.Claude, "-p", "--tools=Read", "Hi").Run)
			for _, trust := range []string{"--trust-project=false", "--trust-project"} {
				check(trust, layout.Want, func() error {
					_, err := s.serve(t, s.Server, "--warm=0", trust).Call("claude_prompt", json.RawMessage(`{"prompt":"Hi"}`)).Await()
					return err
				})
			}
		})
	}
}
