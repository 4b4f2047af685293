//go:build linux || darwin

package claude

import (
	"bytes"
	"os/exec"
	"syscall"
)

// family is the CLI and all that it starts: its process group, and those that left the group but
// still carry its mark in their environment, as shell commands do.
type family struct {
	group int
	mark  []byte
}

func startFamily(cmd *exec.Cmd, mark string) (*family, error) {
	cmd.SysProcAttr = processAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &family{cmd.Process.Pid, []byte(mark)}, nil
}

// A signal fails only when its target has gone already.
func (f *family) terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }

func (f *family) kill() {
	_ = syscall.Kill(-f.group, syscall.SIGKILL)
	// A process may fork while we look, so look until a round finds no new one.
	killed := map[int]bool{f.group: true}
	for found := true; found; {
		found = false
		for pid, environ := range environments() {
			if !killed[pid] && bytes.Contains(environ, f.mark) {
				killed[pid], found = true, syscall.Kill(pid, syscall.SIGKILL) == nil || found
			}
		}
	}
}
