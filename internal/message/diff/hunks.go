package diff

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/text"
)

const (
	// usualContext is the number of unchanged lines on each side of an edit.
	usualContext    = 3
	maxHeadingBytes = 80
)

// Lines gives the lines that differ between two versions of a file, as a diff has them, and no others.
func Lines(before, after []byte) []byte {
	return newPatch(context.Background(), before, after).hunks(new(excerpt.Cleaner), 0)
}

// hunkWriter writes "@@" above each hunk, and the number of each line that the new version has.
type hunkWriter struct {
	patch
	cleaner *excerpt.Cleaner
	out     []byte
	// searched is the old line at which the latest hunk starts.
	searched int
}

func (p patch) hunks(cleaner *excerpt.Cleaner, context int) []byte {
	w := hunkWriter{patch: p, cleaner: cleaner}
	written := 0 // Of the new version's lines.
	for i, e := range p.edits {
		start := max(written, e.ReplStart-context)
		isWholeFile := len(p.before) == 0 || len(p.after) == 0
		if context > 0 && !isWholeFile && (i == 0 || start > written) {
			w.writeHeader(e.Start - (e.ReplStart - start))
		}
		w.writeNew(' ', start, e.ReplStart)
		for _, line := range p.before[e.Start:e.End] {
			w.writeLine('-', line)
		}
		w.writeNew('+', e.ReplStart, e.ReplEnd)
		written = min(e.ReplEnd+context, len(p.after))
		if i+1 < len(p.edits) {
			written = min(written, p.edits[i+1].ReplStart)
		}
		w.writeNew(' ', e.ReplEnd, written)
	}
	return w.out
}

// writeHeader names, as git does, the last line above the hunk that starts like a name. Unlike git, it
// does not repeat one that an earlier hunk has had.
func (w *hunkWriter) writeHeader(oldLine int) {
	header := "@@"
	for _, line := range slices.Backward(w.before[min(w.searched, oldLine):oldLine]) {
		if first := rune(line[0]); first == '_' || first == '$' || unicode.IsLetter(first) {
			header = "@@ " + strings.TrimSpace(text.Head(line, maxHeadingBytes))
			break
		}
	}
	w.searched = oldLine
	w.out = new(excerpt.Cleaner).Append(w.out, []byte(header))
}

func (w *hunkWriter) writeNew(sign byte, start, end int) {
	for i := start; i < end; i++ {
		w.out = strconv.AppendInt(w.out, int64(i+1), 10)
		w.writeLine(sign, w.after[i])
	}
}

func (w *hunkWriter) writeLine(sign byte, line string) {
	w.out = w.cleaner.Append(append(w.out, sign), []byte(line))
	if sign != ' ' && !strings.HasSuffix(line, "\n") {
		w.out = append(w.out, "\\ no newline at the end\n"...)
	}
}
