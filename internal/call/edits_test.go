package call

import (
	"strings"
	"testing"
)

func TestTheNotesShowJustThisCallsLines(t *testing.T) {
	var log editLog
	log.add("a.go", []byte("a\nb\nc\n"), []byte("a\nB\nc\n"))
	log.add("a.go", []byte("a\nB\nc\n"), []byte("top\na\nB\nc\n"))
	log.add("a.go", []byte("top\na\nB\ntheirs\n"), []byte("top\na\nB\ntheirs\nend\n"))
	log.add("long.txt", nil, []byte(strings.Repeat("line\n", 1000)))
	got := log.lines()
	want := "\n# a.go\n1+top\n-b\n3+B\n# a.go\n5+end\n# long.txt\n1+line\n"
	if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "\n239+line\n(and 761 more lines)") {
		t.Errorf("got %q", got)
	}
}
