package diff

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// story is a branch, topic, on which I work while colleagues work on main. We share one file, in which
// each change takes a line that no other does.
type story struct {
	clone
	t     *rapid.T
	taken int
	// mine holds the lines that I have written, and whether the last review has seen each as committed.
	mine     map[string]bool
	reviewed string
}

const storyLines = 12

func (s *story) write(author string) string {
	path := filepath.Join(s.dir, "shared.go")
	content, err := os.ReadFile(path)
	// 5 and storyLines have no common factor, so neighbours in time are not neighbours in the file.
	slot := s.taken * 5 % storyLines
	s.taken++
	line := fmt.Sprint(author, slot, ";")
	content = []byte(strings.Replace(string(content), fmt.Sprint("free", slot, ";"), line, 1))
	if err := errors.Join(err, os.WriteFile(path, content, 0o600)); err != nil {
		s.t.Fatal(err)
	}
	return line
}

func (s *story) step(name string) {
	switch name {
	case "commit":
		s.mine[s.write("mine")] = false
		s.git(s.t, "commit", "-qam", "Mine")
	case "amend":
		s.mine[s.write("mine")] = false
		s.git(s.t, "commit", "-qa", "--amend", "--no-edit")
	case "merge", "rebase":
		s.git(s.t, "checkout", "-q", "main")
		s.write("theirs")
		s.git(s.t, "commit", "-qam", "Theirs")
		s.git(s.t, "checkout", "-q", "topic")
		s.git(s.t, name, "-q", "main")
		if name == "merge" { // A rebase would drop what an amend adds to a merge.
			s.step("commit")
		}
	case "review":
		s.reviewed = strings.TrimSpace(s.git(s.t, "rev-parse", "HEAD"))
		for line := range s.mine {
			s.mine[line] = true
		}
	}
}

var changedLine = regexp.MustCompile(`(?m)^(?:\d+\+|-)((?:mine|theirs)\d+;)$`)

func (s *story) check(form string, want []string) {
	diff, err := Make(s.t.Context(), s.policy, Request{Form: form, Room: Room{CanFetch: true}})
	if err != nil {
		s.t.Fatal(err)
	}
	var got []string
	for _, found := range changedLine.FindAllStringSubmatch(diff.Text, -1) {
		got = append(got, found[1])
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Fatalf("%s should change %q:\n%s", form, want, diff.Text)
	}
}

func TestTheDiffHasAllMyLinesAndNoColleagues(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it starts too many processes for Wine")
	}
	c := openClone(t, t.TempDir())
	c.git(t, "init", "-q", "-b", "main")
	var file strings.Builder
	for i := range storyLines {
		fmt.Fprintf(&file, "free%d;\nkept%[1]d;\n", i)
	}
	if err := os.WriteFile(filepath.Join(c.dir, "shared.go"), []byte(file.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	c.git(t, "add", ".")
	c.git(t, "commit", "-qm", "First")
	c.git(t, "tag", "first")

	steps := rapid.SampledFrom([]string{"commit", "amend", "merge", "rebase"})
	rapid.Check(t, func(t *rapid.T) {
		s := &story{clone: c, t: t, mine: map[string]bool{}}
		s.git(t, "checkout", "-qfB", "main", "first")
		s.git(t, "checkout", "-qB", "topic")
		early, late := rapid.SliceOfN(steps, 0, 2).Draw(t, "early"), rapid.SliceOfN(steps, 1, 3).Draw(t, "late")
		for _, name := range slices.Concat([]string{"commit"}, early, []string{"review"}, late) {
			s.step(name)
		}
		s.mine[s.write("mine")] = false

		all := slices.Collect(maps.Keys(s.mine))
		s.check("auto", all)
		s.check("since:"+s.reviewed, slices.DeleteFunc(all, func(line string) bool { return s.mine[line] }))
	})
}
