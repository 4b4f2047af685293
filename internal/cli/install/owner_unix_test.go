//go:build unix

package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestUpdateKeepsTheOwner(t *testing.T) {
	// Root can give a file to anybody. Others can give it to another of their own groups.
	user, group := 12345, 12345
	if os.Geteuid() != 0 {
		groups, _ := os.Getgroups()
		other := slices.IndexFunc(groups, func(id int) bool { return id != os.Getegid() })
		if other < 0 {
			t.Skip("this user is not root, and has only one group")
		}
		user, group = os.Geteuid(), groups[other]
	}
	path := filepath.Join(t.TempDir(), "config")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chown(path, user, group)); err != nil {
		t.Skipf("this system cannot change a file's owner: %v", err)
	}
	_, err := update(path, func([]byte) ([]byte, error) { return []byte("ours"), nil })
	var info syscall.Stat_t
	if err := errors.Join(err, syscall.Stat(path, &info)); err != nil || int(info.Uid) != user || int(info.Gid) != group {
		t.Errorf("the file now belongs to %d:%d (%v)", info.Uid, info.Gid, err)
	}
}
