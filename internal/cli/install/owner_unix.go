//go:build unix

package install

import (
	"os"
	"syscall"
)

// copyOwner gives one file the owner and group of another. A user who is not root keeps what the system allows.
func copyOwner(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	err = os.Lchown(to, int(owner.Uid), int(owner.Gid))
	if os.Geteuid() != 0 {
		return nil
	}
	return err
}
