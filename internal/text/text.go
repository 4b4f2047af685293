// Package text turns bytes into text and lines, within limits, and writes sizes, lists and JSON.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The reasons why bytes are not usable as text.
var (
	ErrBinary  = errors.New("it holds a NUL byte, so it is binary or UTF-16 without a BOM")
	ErrTooLong = errors.New("it is too long")
)

// Decode reads UTF-8, or UTF-16 with a BOM, as UTF-8 without one.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Repair replaces what is not UTF-8, and reports whether there was any. It guesses no encoding.
func Repair(decoded []byte) (repaired []byte, replaced bool) {
	if utf8.Valid(decoded) {
		return decoded, false
	}
	return bytes.ToValidUTF8(decoded, []byte("\uFFFD")), true
}

// ReadAll decodes at most limit bytes of text. They may need Repair.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	decoded, err := io.ReadAll(io.LimitReader(Decode(r), int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(decoded) > limit {
		return nil, fmt.Errorf("%w: the limit is %s", ErrTooLong, Size(limit))
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return nil, ErrBinary
	}
	return decoded, nil
}

// ReadFile is ReadAll for a regular file. Opening a pipe in its place would never return.
func ReadFile(path string, limit int) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, limit)
}
