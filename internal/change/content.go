package change

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/text"
)

// This file looks at the files themselves, where git's patch alone would mislead.

const (
	maxComparedBytes = 4 << 20
	// manyEndings is the number of changed line endings from which they hide a real change.
	manyEndings = 50
)

func (d *differ) newSource(ctx context.Context, f *file) excerpt.Source {
	if d.isFromDisk(f) {
		return f.place.Read
	}
	return d.blobSource(ctx, f.New.Blob)
}

func (d *differ) isFromDisk(f *file) bool {
	return d.WorkingTree() && f.New.Blob == "" && f.Status != 'D'
}

func (d *differ) blobSource(ctx context.Context, blob string) excerpt.Source {
	return func(read func(io.Reader) error) error {
		if blob == "" {
			return read(bytes.NewReader(nil))
		}
		return d.Repo.ReadBlob(ctx, blob, read)
	}
}

// isMinified goes by the whole file: one long line beside a change says nothing.
func (d *differ) isMinified(ctx context.Context, f *file) bool {
	if omit.BulkContent(f.name, f.Cleaner) == nil {
		return false
	}
	whole, err := excerpt.Survey(ctx, d.newSource(ctx, f))
	return err != nil || omit.BulkContent(f.name, whole) != nil
}

// gitMisreads reports whether git's patch may be about the way in which the file was saved.
func (d *differ) gitMisreads(ctx context.Context, f *file) bool {
	if f.Status == untracked || f.Old.Mode == git.LinkMode || f.New.Mode == git.LinkMode {
		return false
	}
	if errors.Is(f.notShown, omit.BinaryChange) {
		return !omit.IsMedia(f.name) && (f.named || f.Status != 'D' && isUTF16(d.newSource(ctx, f)))
	}
	convertsEndings := f.changesLineEndings() && f.crAdded+f.crRemoved >= manyEndings
	isOneMacLine := f.hasInnerCR && f.added <= 1 && f.removed <= 1 && f.next <= 2
	return f.Status != 'D' && (convertsEndings || isOneMacLine)
}

func isUTF16(source excerpt.Source) bool {
	var start [2]byte
	_ = source(func(content io.Reader) error { // What cannot be read is not.
		_, err := io.ReadFull(content, start[:])
		return err
	})
	return start == [2]byte{0xff, 0xfe} || start == [2]byte{0xfe, 0xff}
}

// compareAsText replaces git's patch by one of the decoded lines, if both sides are text.
func (d *differ) compareAsText(ctx context.Context, f *file) {
	before, oldErr := plainText(ctx, d.blobSource(ctx, f.Old.Blob))
	after, newErr := plainText(ctx, d.newSource(ctx, f))
	if oldErr != nil || newErr != nil {
		return
	}
	f.patchState = patchState{next: 1, resaved: f.changesLineEndings() || bytes.Equal(before, after)}
	for line := range hunks(before, after) {
		f.take(line)
	}
}

func plainText(ctx context.Context, source excerpt.Source) (plain []byte, err error) {
	_, err = excerpt.Scan(ctx, source, excerpt.AllLines, func(_ int, line []byte) error {
		plain = append(append(plain, bytes.TrimRight(line, "\r\n")...), '\n')
		if len(plain) > maxComparedBytes {
			return text.ErrTooLong
		}
		return nil
	})
	return plain, err
}

// pairMoves finds the files that were moved without git, and that it shows as deleted and new.
func (d *differ) pairMoves() {
	deleted := map[string]*file{}
	for _, f := range d.files {
		if f.Status == 'D' && f.removed > 0 && !f.named {
			deleted[f.Old.Blob] = f
		}
	}
	if len(deleted) == 0 {
		return
	}
	moved := map[*file]bool{}
	for _, f := range d.files {
		if f.Status != untracked || f.closed != nil || f.named {
			continue
		}
		old := deleted[blobID(f.place)]
		if old == nil || moved[old] {
			continue
		}
		moved[old] = true
		f.closed = old.closed
		f.Status = 'R'
		f.Old = old.Old
		f.New.Mode = old.Old.Mode
		f.oldName = old.name
	}
	d.files = slices.DeleteFunc(d.files, func(f *file) bool { return moved[f] && f.closed == nil })
}

// blobID is the id that git would give a small file as it is on disk, or "".
func blobID(place access.Place) string {
	var content []byte
	err := place.Read(func(file io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(file, maxComparedBytes))
		return err
	})
	if err != nil || len(content) == maxComparedBytes {
		return ""
	}
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}
