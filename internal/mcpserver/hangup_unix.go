//go:build unix

package mcpserver

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// awaitHangup reports that the reader of out has gone. A silent call writes nothing for minutes,
// so a failed write would tell us too late.
func awaitHangup(out *os.File) bool {
	watched := []unix.PollFd{{Fd: int32(out.Fd()), Events: unix.POLLHUP}}
	for {
		if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
			return watched[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0
		}
	}
}
