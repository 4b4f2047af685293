// Package excerpt turns a file, or a range of its lines, into numbered text for the model.
package excerpt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"claudecode-mcp/internal/text"
)

// Source is a text that can be read more than once, as an access.Place is.
type Source interface {
	Scan(ctx context.Context, visit func(block []byte) error) (text.Format, error)
}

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

var errRangeEnded = errors.New("the range has ended")

// Scan hands each line of a resolved range to visit, and returns the number of the last line that
// it saw. A line is valid until the next. Only a binary line in the range makes the file binary.
func Scan(ctx context.Context, source Source, lines Range, visit func(number int, line []byte) error) (int, error) {
	seen := 0
	lineEnded := true
	_, err := source.Scan(ctx, func(block []byte) error {
		for line := range bytes.Lines(block) {
			if lineEnded && seen == lines.Last {
				return errRangeEnded
			}
			if lineEnded {
				seen++
			}
			lineEnded = bytes.HasSuffix(line, []byte("\n"))
			if seen < lines.First {
				continue
			}
			if text.IsBinary(line) {
				return fmt.Errorf("%w (line %d)", text.ErrBinary, seen)
			}
			if err := visit(seen, line); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errRangeEnded) {
		return seen, nil
	}
	return seen, err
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
