package call

import (
	"bytes"
	"fmt"
	"strings"

	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/text"
)

const (
	// maxComparedBytes is the largest file whose changed lines are worked out.
	maxComparedBytes = 4 << 20
	// Of the changed lines, the notes hold maxEditBytes for each file and maxEditsBytes in all.
	maxEditBytes  = 2 << 10
	maxEditsBytes = 8 << 10
)

// edit is a file before and after one or more changes of Claude's.
type edit struct {
	name          string
	before, after []byte
}

// editLog keeps what a call has changed. Others may change the same files between two of its edits.
type editLog struct {
	edits []*edit
	// latest is the last edit of each file.
	latest map[string]*edit
}

// snapshot is nil for a file that is missing, too large or no text.
func snapshot(path string) []byte {
	content, _ := text.ReadFile(path, maxComparedBytes)
	return content
}

func (l *editLog) add(name string, before, after []byte) {
	if last := l.latest[name]; last != nil && bytes.Equal(last.after, before) {
		last.after = after
		return
	}
	if l.latest == nil {
		l.latest = map[string]*edit{}
	}
	l.latest[name] = &edit{name, before, after}
	l.edits = append(l.edits, l.latest[name])
}

// lines returns the changed lines of each file, for the notes.
func (l *editLog) lines() string {
	var out strings.Builder
	for _, e := range l.edits {
		lines := diff.Lines(e.before, e.after)
		if len(lines) == 0 || e.after == nil {
			continue
		}
		room := max(0, min(maxEditBytes, maxEditsBytes-out.Len(), len(lines)))
		shown := lines[:bytes.LastIndexByte(lines[:room], '\n')+1]
		fmt.Fprintf(&out, "\n# %s\n%s", e.name, bytes.TrimSuffix(shown, []byte("\n")))
		if rest := bytes.Count(lines[len(shown):], []byte("\n")); rest > 0 {
			fmt.Fprintf(&out, "\n(and %s)", text.Count(rest, "more line"))
		}
	}
	return out.String()
}
