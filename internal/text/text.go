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
	ErrBinary   = errors.New("it holds a NUL byte, so it is binary or UTF-16 without a BOM")
	ErrEncoding = errors.New("its encoding is not UTF-8, nor UTF-16 with a BOM")
	ErrTooLong  = errors.New("it is too long")
)

// Decode reads UTF-8, or UTF-16 with a BOM, as UTF-8 without one.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Check tells why decoded bytes are not text, if they are not.
func Check(decoded []byte) error {
	switch {
	case bytes.IndexByte(decoded, 0) >= 0:
		return ErrBinary
	case !utf8.Valid(decoded):
		return ErrEncoding
	}
	return nil
}

// ReadAll decodes at most limit bytes of text.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	decoded, err := io.ReadAll(io.LimitReader(Decode(r), int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(decoded) > limit:
		return nil, fmt.Errorf("%w: the limit is %s", ErrTooLong, Size(limit))
	}
	return decoded, Check(decoded)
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
