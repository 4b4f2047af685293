package proc

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// limitWait makes a read of an empty pipe fail after drainGrace. Windows has no deadlines on pipes.
func limitWait(pipe *os.File) {
	time.AfterFunc(drainGrace, func() {
		if raw, err := pipe.SyscallConn(); err == nil {
			// Either fails only if no read is waiting.
			_ = raw.Control(func(handle uintptr) { _ = windows.CancelIoEx(windows.Handle(handle), nil) })
		}
	})
}
