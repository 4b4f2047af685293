package excerpt

import (
	"bufio"
	"bytes"
	"io"
)

// withNewlines turns the CRs of an old Mac file into newlines. Where a file has newlines, as a log with
// a progress bar does, its CRs are content: the numbers of its lines must agree with other programs'.
func withNewlines(reader *bufio.Reader) *bufio.Reader {
	start, _ := reader.Peek(reader.Size()) // Whoever reads on meets the same error.
	if bytes.IndexByte(start, '\n') >= 0 || bytes.IndexByte(start, '\r') < 0 {
		return reader
	}
	return bufio.NewReader(crAsNewline{reader})
}

type crAsNewline struct{ io.Reader }

func (r crAsNewline) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	copy(into, bytes.ReplaceAll(into[:n], []byte("\r"), []byte("\n")))
	return n, err
}
