package change

import (
	"bytes"

	"github.com/rogpeppe/go-internal/diff"

	"claudecode-mcp/internal/excerpt"
)

// Lines gives those that differ between two versions of a file, as a diff has them, and no others.
func Lines(before, after []byte) []byte {
	f := &file{limit: excerpt.MaxLineBytes}
	_, hunks, _ := bytes.Cut(diff.Diff("", before, "", after), []byte("\n+++ \n"))
	for line := range bytes.Lines(hunks) {
		if line[0] == ' ' {
			f.next++
		} else {
			f.take(bytes.TrimSuffix(line, []byte("\n")))
		}
	}
	return bytes.TrimPrefix(f.patch, []byte("@@\n"))
}
