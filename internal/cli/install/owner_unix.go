//go:build unix

package install

import (
	"os"
	"syscall"
)

// copyOwner gives one file to the owner of another. Only root can do that, and only root needs to.
func copyOwner(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return os.Lchown(to, int(owner.Uid), int(owner.Gid))
}
