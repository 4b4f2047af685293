package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"
)

// MaxLineBytes is the longest line that Scan reads.
const MaxLineBytes = 32 << 20

const scanBytes = 64 << 10

// UTF16 is the Format.Encoding of either byte order.
const UTF16 = "UTF-16"

// Format is how a text was saved. The zero value is plain UTF-8.
type Format struct {
	// Encoding is "UTF-8 with a BOM", UTF16, or "".
	Encoding string
	// OnlyCR is set if a lone CR ends each line, as on an old Mac.
	OnlyCR bool
}

// scanBuffers are pooled, since a search reads thousands of files.
type scanBuffers struct {
	start *bufio.Reader
	lines []byte
}

var scanPool = sync.Pool{New: func() any {
	return &scanBuffers{bufio.NewReaderSize(nil, scanBytes), make([]byte, 2*scanBytes)}
}}

// Scan decodes r, and hands it to visit in blocks of whole lines. Only a binary line may be split
// between two blocks. A block is valid until visit returns.
func Scan(r io.Reader, visit func(block []byte) error) (Format, error) {
	buffers, _ := scanPool.Get().(*scanBuffers)
	defer scanPool.Put(buffers)
	buffers.start.Reset(r)
	start, err := buffers.start.Peek(scanBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Format{}, err
	}
	format := formatOf(start)

	var decoded io.Reader = buffers.start
	if format.Encoding != "" {
		decoded = Decode(decoded)
	}
	if format.OnlyCR {
		decoded = crAsNewline{decoded}
	}
	scanner := bufio.NewScanner(decoded)
	scanner.Buffer(buffers.lines, MaxLineBytes)
	scanner.Split(splitBlocks)
	for scanner.Scan() {
		if err := visit(scanner.Bytes()); err != nil {
			return format, err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return format, ErrTooLong
	}
	return format, scanner.Err()
}

func formatOf(start []byte) Format {
	// In a file with newlines, such as a log with a progress bar, a CR is content.
	format := Format{OnlyCR: bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0}
	if bytes.HasPrefix(start, []byte("\ufeff")) {
		format.Encoding = "UTF-8 with a BOM"
	}
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		format.Encoding = UTF16
	}
	return format
}

func splitBlocks(data []byte, atEOF bool) (advance int, block []byte, err error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end == 0 && atEOF {
		end = len(data)
	}
	if end == 0 && len(data) >= scanBytes && IsBinary(data) {
		end = bytes.LastIndexByte(data, 0) + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

type crAsNewline struct{ io.Reader }

func (r crAsNewline) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	copy(into, bytes.ReplaceAll(into[:n], []byte("\r"), []byte("\n")))
	return n, err
}

// IsBinary tells data from source code that has a NUL in a string.
func IsBinary(lines []byte) bool {
	if bytes.IndexByte(lines, 0) < 0 {
		return false
	}
	for line := range bytes.Lines(lines) {
		nuls := bytes.Count(line, []byte{0})
		dense := nuls > 8 || 4*nuls > len(line)
		if nuls > 0 && (dense || line[0] == 0 || !utf8.Valid(line)) {
			return true
		}
	}
	return false
}
