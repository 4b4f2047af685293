package access

import (
	"io"
	"io/fs"
	"os"
)

func (p Place) openSubfolder() (*os.File, error) {
	if info, err := os.Lstat(p.Real); err == nil && info.Mode().Type() != fs.ModeDir {
		return nil, ErrNotRegular
	}
	return p.open()
}

func (p Place) readInParent(read func(io.Reader) error) error {
	if info, err := os.Lstat(p.Real); err == nil && !info.Mode().IsRegular() {
		return ErrNotRegular
	}
	p.parent = nil
	return p.read(read)
}
