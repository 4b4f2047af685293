//go:build contract || bench

package harness_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"claudecode-mcp/internal/dev/harness"
)

func init() { beforeTests = harness.GoOffline }

// realTier takes the programs that the Makefile has installed, and never a claude from PATH.
func realTier(t *testing.T) harness.Tier {
	t.Helper()
	tier := harness.Tier{Server: os.Getenv("TEST_SERVER"), Claude: os.Getenv("TEST_CLAUDE"), Real: true}
	if tier.Server == "" || tier.Claude == "" {
		t.Fatal("run these tests through make, which installs the pinned CLI")
	}
	tier.OtherVersion = os.Getenv("TEST_OTHER_VERSION") != ""
	tier.Path = append(filepath.SplitList(os.Getenv("TEST_PATH")), filepath.Dir(program(t, "node")))
	return tier
}

// sandbox is a new home and project, with an environment built from nothing.
type sandbox struct {
	harness.Tier
	api           *harness.API
	home, project string
}

func newSandbox(t *testing.T) sandbox {
	t.Helper()
	s := sandbox{Tier: realTier(t), api: harness.StartAPI(), home: t.TempDir(), project: t.TempDir()}
	t.Cleanup(func() {
		s.api.Stop()
		if refused := s.api.TakeRefused(); len(refused) > 0 {
			t.Errorf("the API refuses: %q", refused)
		}
	})
	return s
}

func (s sandbox) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.project
	cmd.Env = append(s.api.Env(), "HOME="+s.home, "PATH="+filepath.Dir(s.Claude)+":"+s.Path[len(s.Path)-1]+":/usr/bin:/bin")
	return cmd
}

func (s sandbox) serve(t *testing.T, program string, args ...string) *harness.Server {
	t.Helper()
	server, err := harness.StartServer(s.command(program, args...), "2025-11-25")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	return server
}

func (s sandbox) write(name, content string) error {
	path := filepath.Join(s.project, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}
