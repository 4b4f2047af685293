package proc

import (
	"iter"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// environments yields the arguments and environment of each of the user's processes.
func environments() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		// Without the list, the process group is all that we reach.
		processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
		for i := range processes {
			pid := int(processes[i].Proc.P_pid)
			if environ, err := unix.SysctlRaw("kern.procargs2", pid); err == nil && !yield(pid, environ) {
				return
			}
		}
	}
}
