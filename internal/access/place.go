package access

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// ErrNotRegular is the refusal of what has no content of its own.
var ErrNotRegular = errors.New("it is not a regular file, but a folder, a pipe or a device. Leave it out")

// Place is a path that the policy has judged. Its content can be read only if it was admitted, and
// text comes with its secrets masked.
type Place struct {
	// Name is the path as it is shown: relative to the project if it lies inside.
	Name string
	// Path is absolute and as it was written. Real is the same with all links followed.
	Path, Real string
	// Root is the allowed folder that holds Real.
	Root string

	policy  *Policy
	asker   Asker
	refusal error
	// isFile is set if the place is taken for a file, although the disk may have a folder there.
	isFile bool
	// unmasked is set if the user has opened this secret, by naming it or by an --allow rule.
	unmasked bool
	// parent is set if the same asker has been given the folder that holds the place.
	parent *Folder
	source Source
}

// Source hands the bytes of a file to read, from their start.
type Source func(read func(io.Reader) error) error

// From returns the place with its content coming from source, such as a blob of git's, and not the disk.
func (p Place) From(source Source) Place {
	p.source = source
	return p
}

// Scan is text.Scan for the content, with its secrets masked.
func (p Place) Scan(ctx context.Context, visit func(block []byte) error) (text.Format, error) {
	return p.scan(ctx, new(secret.Masker), visit)
}

func (p Place) scan(ctx context.Context, masker *secret.Masker, visit func([]byte) error) (text.Format, error) {
	var format text.Format
	err := p.read(func(content io.Reader) (err error) {
		format, err = text.Scan(content, func(block []byte) error {
			if !p.unmasked {
				block = masker.Mask(ctx, block)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return visit(block)
		})
		return err
	})
	return format, err
}

// AppendText adds all of the content to a buffer, as Scan gives it. It fails with text.ErrBinary, and
// with text.ErrTooLong past limit.
func (p Place) AppendText(ctx context.Context, buffer []byte, limit int) ([]byte, text.Format, error) {
	format, err := p.Scan(ctx, func(block []byte) error {
		if text.IsBinary(block) {
			return text.ErrBinary
		}
		if len(buffer)+len(block) > limit {
			return text.ErrTooLong
		}
		buffer = append(buffer, block...)
		return nil
	})
	return buffer, format, err
}

// Bytes is the content as it was saved, for an image, a PDF or a checksum. It must not be shown as
// text. It fails with text.ErrTooLong past limit.
func (p Place) Bytes(limit int64) (content []byte, err error) {
	err = p.read(func(file io.Reader) error {
		content, err = io.ReadAll(io.LimitReader(file, limit+1))
		return err
	})
	if int64(len(content)) > limit {
		return nil, text.ErrTooLong
	}
	return content, err
}

// CanOpen reports whether the content can be read.
func (p Place) CanOpen() bool { return p.read(func(io.Reader) error { return nil }) == nil }

// checkNothingMasked refuses a file that the CLI would show with its secrets. The CLI itself reports
// a file that is missing or no regular one.
func (p Place) checkNothingMasked(ctx context.Context) error {
	if p.unmasked || !paths.IsFile(p.Real) {
		return nil
	}
	var masker secret.Masker
	_, err := p.scan(ctx, &masker, func([]byte) error {
		if masker.Found {
			return ErrMasked
		}
		return nil
	})
	return err
}

func (p Place) read(read func(io.Reader) error) error {
	if p.refusal != nil {
		return p.refusal
	}
	if p.source != nil {
		return p.source(read)
	}
	if p.parent != nil {
		return p.readInParent(read)
	}
	info, err := os.Stat(p.Real)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // Merely opening a pipe or a device can disturb its other users.
		return ErrNotRegular
	}
	file, err := p.open()
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// open goes through os.Root, so that a link which is swapped in after the policy's check cannot lead out.
func (p Place) open() (*os.File, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	inside, _ := paths.Within(p.Root, p.Real)
	return root.OpenFile(inside, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
