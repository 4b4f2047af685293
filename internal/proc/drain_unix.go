//go:build unix

package proc

import (
	"os"
	"time"
)

// limitWait makes a read of an empty pipe fail after drainGrace.
func limitWait(pipe *os.File) {
	_ = pipe.SetReadDeadline(time.Now().Add(drainGrace)) // It fails only on a pipe that is closed.
}
