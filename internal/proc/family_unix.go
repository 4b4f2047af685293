//go:build linux || darwin

package proc

import (
	"bytes"
	"os/exec"
	"syscall"
)

// family is a process and all that it starts: its process group, and those that left the group but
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

func (f *family) kill() { _ = syscall.Kill(-f.group, syscall.SIGKILL) }

// killDetached looks until a round finds no new process, since one may fork while we look.
func (f *family) killDetached() {
	killed := map[int]bool{}
	for {
		before := len(killed)
		for pid, environ := range environments() {
			if bytes.Contains(environ, f.mark) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				killed[pid] = true
			}
		}
		if len(killed) == before {
			return
		}
	}
}
