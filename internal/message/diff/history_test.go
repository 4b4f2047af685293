package diff

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// story is my work on a branch, while colleagues work on the shared branch that it has left. We share one
// file, in which each change takes a line that no other does.
type story struct {
	clone
	t *rapid.T
	// branch is "" if HEAD is detached. If it is base, a push shares my work.
	branch, base string
	taken        int
	// unshared are my lines that base lacks, and unreviewed those that came after the commit reviewed.
	unshared, unreviewed []string
	reviewed             string
	isPushed             bool
}

const storyLines = 24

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

func (s *story) writeMine() string {
	line := s.write("mine")
	s.unshared = append(s.unshared, line)
	s.unreviewed = append(s.unreviewed, line)
	return line
}

// colleague adds a commit to base on origin.
func (s *story) colleague() {
	s.git(s.t, "checkout", "-q", "--detach", "origin/"+s.base)
	s.git(s.t, "commit", "-qam", s.write("theirs"), "--author=Other <other@example.com>")
	s.git(s.t, "update-ref", "refs/remotes/origin/"+s.base, "HEAD")
	s.git(s.t, "checkout", "-q", "-")
}

func (s *story) step(name string) {
	switch {
	case name == "commit" || name == "amend" && s.isPushed:
		s.git(s.t, "commit", "-qam", s.writeMine())
		s.isPushed = false
	case name == "amend":
		s.writeMine()
		s.git(s.t, "commit", "-qa", "--amend", "--no-edit")
	case name == "merge" || name == "rebase":
		s.colleague()
		s.git(s.t, name, "-q", "origin/"+s.base)
		if name == "merge" { // A rebase would drop what an amend adds to a merge.
			s.step("commit")
		}
	case name == "push" && s.branch == s.base:
		s.git(s.t, "update-ref", "refs/remotes/origin/"+s.base, "HEAD")
		s.unshared = nil
		s.isPushed = true
	case name == "push":
		s.git(s.t, "update-ref", "refs/remotes/origin/another-name", "HEAD")
	case name == "review":
		s.reviewed = strings.TrimSpace(s.git(s.t, "rev-parse", "HEAD"))
		s.unreviewed = nil
	}
}

var changedLine = regexp.MustCompile(`(?m)^(?:\d+\+|-)((?:mine|theirs)\d+;)$`)

// check allows a colleague's lines only with the warning, and only once my work is on a shared branch.
func (s *story) check(form string, want []string) {
	diff, err := Make(s.t.Context(), s.policy, Request{Form: form, Room: Room{CanFetch: true}})
	if err != nil {
		s.t.Fatal(err)
	}
	mayHaveTheirs := form != "auto" && s.branch == s.base && strings.Contains(diff.Summary, "by others")
	var got []string
	for _, found := range changedLine.FindAllStringSubmatch(diff.Text, -1) {
		if !mayHaveTheirs || strings.HasPrefix(found[1], "mine") {
			got = append(got, found[1])
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Fatalf("%s should change %q:\n%s\n%s", form, want, diff.Summary, diff.Text)
	}
}

func TestTheDiffHasAllMyLinesAndNoColleaguesUnannounced(t *testing.T) {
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

	c.git(t, "config", "user.name", "test")
	c.git(t, "remote", "add", "origin", "unused")

	steps := rapid.SampledFrom([]string{"commit", "amend", "merge", "rebase", "push"})
	rapid.Check(t, func(t *rapid.T) {
		s := &story{clone: c, t: t, base: rapid.SampledFrom([]string{"main", "develop", "release/2.4"}).Draw(t, "base")}
		s.branch = rapid.SampledFrom([]string{s.base, "topic", ""}).Draw(t, "branch")
		for _, name := range []string{"main", "develop", "release/2.4"} {
			s.git(t, "update-ref", "refs/remotes/origin/"+name, "first")
		}
		s.git(t, "checkout", "-qfB", "main", "first")
		s.colleague()
		s.git(t, "checkout", "-q", "--detach", "origin/"+s.base)
		if s.branch != "" {
			s.git(t, "checkout", "-qB", s.branch)
		}
		early, late := rapid.SliceOfN(steps, 0, 2).Draw(t, "early"), rapid.SliceOfN(steps, 1, 5).Draw(t, "late")
		for _, name := range slices.Concat([]string{"commit"}, early, []string{"review"}, late) {
			s.step(name)
		}
		s.writeMine()
		s.check("auto", s.unshared)
		s.check("since:"+s.reviewed, s.unreviewed)
	})
}
