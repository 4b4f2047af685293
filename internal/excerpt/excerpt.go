// Package excerpt turns a file, or a range of its lines, into numbered text for the model.
package excerpt

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"claudecode-mcp/internal/text"
)

// MaxLineBytes is the longest line that is read. Its base64 may yet make it short.
const MaxLineBytes = 32 << 20

// Source hands a file's bytes to read, from their start, each time that it is called.
type Source func(read func(io.Reader) error) error

// Excerpt is lines that each start with their number and a tab.
type Excerpt struct {
	Text  []byte
	First int
	Last  int
	// Cut is set if the next line would have passed the limit.
	Cut bool
	Cleaner
}

// Read takes a range of lines, as far as they fit in limit bytes. The range may end past the file.
func Read(ctx context.Context, source Source, lines Range, limit int) (Excerpt, error) {
	lines, err := lines.Resolve(ctx, source)
	if err != nil {
		return Excerpt{}, err
	}
	e := Excerpt{First: lines.First}
	seen, err := Scan(ctx, source, lines, func(number int, line []byte) error {
		longer := strconv.AppendInt(e.Text, int64(number), 10)
		longer = e.Append(append(longer, '\t'), line)
		if len(longer) > limit {
			return text.ErrTooLong
		}
		e.Text = longer
		e.Last = number
		return nil
	})
	if errors.Is(err, text.ErrTooLong) {
		e.Cut = true
		return e, nil
	}
	if err == nil && seen < lines.First && lines.First > 1 {
		return e, fmt.Errorf("the file has only %s. Start the range earlier", text.Count(seen, "line"))
	}
	return e, err
}

// Resolve gives a range its first and last line. For a tail, that takes a pass over the file.
func (r Range) Resolve(ctx context.Context, source Source) (Range, error) {
	if r.IsWhole() {
		return AllLines, nil
	}
	if r.Tail == 0 {
		return r, nil
	}
	total, err := Scan(ctx, source, Range{First: math.MaxInt, Last: math.MaxInt}, nil)
	return Range{First: max(1, total-r.Tail+1), Last: max(1, total)}, err
}

// readers spare a folder of many files a buffer for each.
var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// Scan hands each line of a resolved range to visit, and returns the number of the last line that
// it saw. A line is valid until the next. A NUL in the range makes the file binary.
func Scan(ctx context.Context, source Source, lines Range, visit func(number int, line []byte) error) (seen int, err error) {
	buffer, _ := readers.Get().(*bufio.Reader)
	defer readers.Put(buffer)
	err = source(func(content io.Reader) error {
		buffer.Reset(text.Decode(content))
		reader := withNewlines(buffer)
		var line []byte
		for seen < lines.Last {
			wanted := seen+1 >= lines.First
			line, err = readLine(ctx, reader, line[:0], wanted)
			if errors.Is(err, io.EOF) {
				return nil
			}
			seen++
			if errors.Is(err, text.ErrBinary) {
				return fmt.Errorf("%w (line %d)", err, seen)
			}
			if err == nil && wanted {
				err = visit(seen, line)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return seen, err
}

// readLine adds the next line to line if it is wanted, and otherwise only passes it.
func readLine(ctx context.Context, reader *bufio.Reader, line []byte, wanted bool) ([]byte, error) {
	for begun := false; ; begun = true {
		chunk, err := reader.ReadSlice('\n')
		if wanted {
			line = append(line, chunk...)
		}
		switch {
		case wanted && bytes.IndexByte(chunk, 0) >= 0:
			return nil, text.ErrBinary
		case len(line) > MaxLineBytes:
			return nil, text.ErrTooLong
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, io.EOF) && (begun || len(chunk) > 0): // The last line needs no newline.
			return line, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return line, err
		}
	}
}

// maxSurveyBytes is how much of a file Survey reads.
const maxSurveyBytes = 64 << 20

// Survey tells what is in a file, without keeping its text.
func Survey(ctx context.Context, source Source) (cleaner Cleaner, err error) {
	var scratch []byte
	read := 0
	_, err = Scan(ctx, source, AllLines, func(_ int, line []byte) error {
		scratch = cleaner.Append(scratch[:0], line)
		read += len(line)
		if read > maxSurveyBytes {
			return text.ErrTooLong
		}
		return nil
	})
	if errors.Is(err, text.ErrTooLong) {
		return cleaner, nil
	}
	return cleaner, err
}
