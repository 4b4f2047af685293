package harness

import (
	"io"
	"os/exec"
	"strconv"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// terminal ARG... runs the server's program on a terminal. All that it shows becomes stdout.
func (s *scenario) terminal(ts *testscript.TestScript, negated bool, args []string) {
	for i := range args {
		args[i] = s.value(ts, args[i])
	}
	cmd := s.serverCommand(ts, args)
	screen, err := pty.Start(cmd)
	ts.Check(err)
	defer screen.Close()
	_, _ = io.Copy(ts.Stdout(), screen) // Linux ends a terminal with an error.
	if err := cmd.Wait(); (err != nil) != negated {
		ts.Fatalf("it ends with %v", err)
	}
}

// shell STATUS ARG... runs the server's program with the server's environment, which on the live tier is the user's.
func (s *scenario) shell(ts *testscript.TestScript, _ bool, args []string) {
	cmd := s.serverCommand(ts, args[1:])
	cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
	if err := cmd.Run(); strconv.Itoa(cmd.ProcessState.ExitCode()) != args[0] {
		ts.Fatalf("it ends with %v, want status %s", err, args[0])
	}
}

func (s *scenario) serverCommand(ts *testscript.TestScript, args []string) *exec.Cmd {
	cmd := exec.Command(s.program("claudecode-mcp"), args...)
	cmd.Dir = ts.MkAbs(".")
	cmd.Env = s.environment(ts)
	return cmd
}
