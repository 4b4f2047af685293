package paths

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"
)

// trueSpelling also undoes another letter case or Unicode normal form, which the disk ignores.
func trueSpelling(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || resolved == filepath.Dir(resolved) {
		return resolved, err
	}
	spelt, err := pathOnDisk(resolved)
	// Of a file with hard links, the system may name another.
	if err == nil && Same(filepath.Dir(spelt), filepath.Dir(resolved)) {
		return spelt, nil
	}
	parent, err := trueSpelling(filepath.Dir(resolved))
	return filepath.Join(parent, filepath.Base(resolved)), err
}

func pathOnDisk(path string) (string, error) {
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	var buffer [unix.PathMax]byte
	// FcntlInt would take the address as a number, which does not keep the buffer in its place.
	//nolint:staticcheck // See above.
	_, _, errno := unix.Syscall(unix.SYS_FCNTL, uintptr(fd), unix.F_GETPATH, uintptr(unsafe.Pointer(&buffer)))
	if errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(buffer[:]), nil
}
