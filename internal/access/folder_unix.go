//go:build unix

package access

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const entryFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC

func (p Place) openSubfolder() (*os.File, error) {
	folder, err := unix.Openat(int(p.parent.handle.Fd()), filepath.Base(p.Real), entryFlags|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(folder), p.Real), nil
}

// readInParent does without os.File, which would double the system calls for a small file.
func (p Place) readInParent(read func(io.Reader) error) error {
	dir, name := int(p.parent.handle.Fd()), filepath.Base(p.Real)
	var info unix.Stat_t
	if err := unix.Fstatat(dir, name, &info, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFREG {
		return ErrNotRegular
	}
	file, err := unix.Openat(dir, name, entryFlags|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	return read(io.LimitReader(descriptor(file), info.Size))
}

type descriptor int

func (d descriptor) Read(into []byte) (int, error) {
	n, err := unix.Read(int(d), into)
	if n == 0 {
		return 0, io.EOF
	}
	return max(n, 0), err
}
