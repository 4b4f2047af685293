package access

import (
	"errors"
	"io"
	"os"
	"syscall"

	"claudecode-mcp/internal/paths"
)

// ErrNotRegular is the refusal of what has no content of its own.
var ErrNotRegular = errors.New("it is not a regular file, but a folder, a pipe or a device. Leave it out")

// Read hands the content of a file that the policy has admitted to read. It goes through os.Root,
// so that a link which is swapped in after the policy's check cannot lead out.
func (p Place) Read(read func(io.Reader) error) error {
	info, err := os.Stat(p.Real)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // Merely opening a pipe or a device can disturb its other users.
		return ErrNotRegular
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	inside, _ := paths.Within(p.Root, p.Real)
	file, err := root.OpenFile(inside, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}
