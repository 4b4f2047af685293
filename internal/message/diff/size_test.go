package diff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// block is a few lines of a program, most of which stand elsewhere too.
func block(t *rapid.T) []string {
	line := rapid.OneOf(
		rapid.SampledFrom([]string{"", "}", "\tif err != nil {", "\t\treturn err", "\t}", "\treturn nil"}),
		rapid.StringMatching(`\tcall\([a-c]\)`),
		rapid.StringMatching(`func [a-z]{3}\(\) \{`))
	return rapid.SliceOfN(line, 0, 12).Draw(t, "block")
}

// A worse alignment than git's is still a right patch, so only its size shows it.
func TestAPatchIsNoLargerThanGits(t *testing.T) {
	c := openClone(t, t.TempDir())
	c.git(t, "init", "-q")
	path := filepath.Join(c.dir, "a.go")
	rapid.Check(t, func(t *rapid.T) {
		var before []string
		for range rapid.IntRange(1, 150).Draw(t, "blocks") {
			before = append(before, block(t)...)
		}
		after := slices.Clone(before)
		for range rapid.IntRange(1, 120).Draw(t, "edits") {
			start := rapid.IntRange(0, len(after)).Draw(t, "start")
			end := min(len(after), start+rapid.IntRange(0, 8).Draw(t, "length"))
			removed := slices.Clone(after[start:end])
			after = slices.Replace(after, start, end, block(t)...)
			if rapid.IntRange(0, 4).Draw(t, "moves") == 4 {
				after = slices.Insert(after, rapid.IntRange(0, len(after)).Draw(t, "to"), removed...)
			}
		}
		text := func(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }
		err := os.WriteFile(path, text(before), 0o600)
		c.git(t, "add", ".")
		if err := errors.Join(err, os.WriteFile(path, text(after), 0o600)); err != nil {
			t.Fatal(err)
		}
		var gitAdds, gitRemoves int
		_, _ = fmt.Sscan(c.git(t, "diff", "--numstat"), &gitAdds, &gitRemoves) // It prints nothing for no change.
		added, removed := newPatch(t.Context(), text(before), text(after)).counts()
		if ours, gits := added+removed, gitAdds+gitRemoves; ours > gits+gits/10+2 {
			t.Fatalf("our patch changes %d lines, and git's %d", ours, gits)
		}
	})
}

func TestALineThatMovesPastRepeatedOnesIsAllThatChanges(t *testing.T) {
	repeated := strings.Repeat("}\n\n", 500)
	if added, removed := newPatch(t.Context(), []byte("a\n"+repeated), []byte(repeated+"a\n")).counts(); added+removed != 2 {
		t.Errorf("the patch adds %d lines and removes %d", added, removed)
	}
}

func TestManyEditsAmongRepeatedLines(t *testing.T) {
	before := []byte(strings.Repeat("a\nb\nc\nd\ne\nf\ng\n", 500))
	after := []byte(strings.Repeat("a\nb\nc\nd\nf\ne\ng\n", 500))
	if added, removed := newPatch(t.Context(), before, after).counts(); added+removed > 1100 {
		t.Errorf("for 500 swaps, the patch adds %d lines and removes %d", added, removed)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if kept := align(ended, splitLines(before), splitLines(after)); len(kept) > 0 {
		t.Errorf("%d lines are aligned after the call has ended", len(kept))
	}
}
