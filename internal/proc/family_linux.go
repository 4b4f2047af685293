package proc

import (
	"iter"
	"os"
	"strconv"
	"syscall"
)

func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// environments yields the environment of each process that we may look at.
func environments() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		entries, _ := os.ReadDir("/proc") // Without /proc, the process group is all that we reach.
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			if environ, err := os.ReadFile("/proc/" + entry.Name() + "/environ"); err == nil && !yield(pid, environ) {
				return
			}
		}
	}
}
