package change

import (
	"bytes"
	"iter"

	"github.com/rogpeppe/go-internal/diff"

	"claudecode-mcp/internal/excerpt"
)

// Lines gives those that differ between two versions of a file, as a diff has them, and no others.
func Lines(before, after []byte) []byte {
	f := &file{limit: excerpt.MaxLineBytes}
	for line := range hunks(before, after) {
		if bytes.HasPrefix(line, []byte(" ")) {
			f.next++
		} else {
			f.take(line)
		}
	}
	return bytes.TrimPrefix(f.patch, []byte("@@\n"))
}

// hunks gives the lines of a patch as git does.
func hunks(before, after []byte) iter.Seq[[]byte] {
	_, patch, _ := bytes.Cut(diff.Diff("", before, "", after), []byte("\n+++ \n"))
	return bytes.SplitSeq(patch, []byte("\n"))
}
