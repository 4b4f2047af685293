package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// Lines reads a stream line by line, and never holds more than its limit.
type Lines struct {
	reader *bufio.Reader
	limit  int
}

// NewLines reads lines of at most limit bytes from r.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{bufio.NewReaderSize(r, 64<<10), limit}
}

// Next returns a line without its newline. Of a line past the limit it returns the start and
// ErrTooLong; the caller then gives up or calls Skip.
func (l *Lines) Next() ([]byte, error) {
	var chunks [][]byte
	size := 0
	for {
		chunk, err := l.reader.ReadSlice('\n')
		chunk = bytes.TrimSuffix(chunk, []byte("\n"))
		chunks = append(chunks, bytes.Clone(chunk))
		size += len(chunk)
		if size > l.limit {
			if err == nil {
				_ = l.reader.UnreadByte() // Leave the newline for Skip. It cannot fail after a read.
			}
			return append(chunks[0], chunk...), ErrTooLong
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && size == 0 {
			return nil, err
		}
		if len(chunks) == 1 {
			return chunks[0], nil
		}
		return bytes.Join(chunks, nil), nil
	}
}

// Skip discards the rest of the line. It returns read, what Next gave of it, with the middle cut
// out and the line's end added.
func (l *Lines) Skip(read []byte) []byte {
	const edge = 256
	end := func(b []byte) []byte { return b[max(0, len(b)-edge):] }
	head := read[:min(edge, len(read))]
	tail := bytes.Clone(end(read))
	for {
		chunk, err := l.reader.ReadSlice('\n')
		tail = append(end(tail), end(chunk)...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return slices.Concat(head, tail)
		}
	}
}
