package diff

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/dev/property"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
)

func TestMain(m *testing.M) { property.Main(m, 25) }

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// clone is a repository, with a policy that has it as the project.
type clone struct {
	dir    string
	policy *access.Policy
}

func openClone(t *testing.T, dir string) clone {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("there is no git")
	}
	for name, value := range map[string]string{"HOME": t.TempDir(), "CLAUDE_CONFIG_DIR": t.TempDir(), "GIT_CONFIG_NOSYSTEM": "1", "EMAIL": "test@example.com"} {
		t.Setenv(name, value)
	}
	dir, _ = paths.Real(dir)
	policy, err := access.Load(access.Settings{Project: dir, Level: access.Read})
	if err != nil {
		t.Fatal(err)
	}
	return clone{dir, policy}
}

func (c clone) git(t failer, args ...string) string {
	t.Helper()
	output, err := exec.Command("git", append([]string{"-C", c.dir, "-c", "user.name=test", "--literal-pathspecs"}, args...)...).Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(output)
}

var numberedLine = regexp.MustCompile(`(?s)^(\d+)([+ ])(.*)$`)

// checkComplete holds a diff against git's own account of two commits: each changed file is named in
// the notes, or has a patch that turns its old version into the new one.
func (c clone) checkComplete(t failer, diff *Diff, from, to string) {
	t.Helper()
	patches := map[string][]string{}
	name := ""
	for line := range strings.SplitSeq(diff.Text, "\n") {
		if label, ok := strings.CutPrefix(line, "# "); ok {
			name, _, _ = strings.Cut(label, " (")
		} else if name != "" {
			patches[name] = append(patches[name], line)
		}
	}
	noted := slices.Concat(diff.NotShown(NewSeen()), diff.Unlisted)
	records := strings.Split(c.git(t, "diff", "--name-status", "-z", "--find-renames", from, to), "\x00")
	for len(records) > 1 {
		status, oldName, name := records[0], records[1], records[1]
		if status[0] == 'R' {
			name = records[2]
			records = records[1:]
		}
		records = records[2:]
		patch := patches[omit.Label(name)]
		isNoted := slices.ContainsFunc(noted, func(entry omit.Entry) bool { return entry.Name == name && entry.LeftOut })
		if isNoted || len(patch) > 0 && strings.HasPrefix(patch[0], "Submodule: ") {
			continue
		}
		var before, after []string
		if status != "A" {
			before = c.lines(t, from, oldName)
		}
		if status != "D" {
			after = c.lines(t, to, name)
		}
		if got := apply(t, before, patch); !slices.Equal(got, after) {
			t.Fatalf("the patch of %s:%s gives\n%.2000q\nand not\n%.2000q", to, name, got, after)
		}
	}
}

// lines are those of a file, each as a patch shows it.
func (c clone) lines(t failer, commit, name string) (lines []string) {
	t.Helper()
	blob := strings.NewReader(c.git(t, "cat-file", "blob", commit+":"+name))
	content, _, err := access.Place{}.From(func(read func(io.Reader) error) error { return read(blob) }).AppendText(context.Background(), nil, 1<<30)
	if err != nil {
		t.Fatalf("%s:%s: %v", commit, name, err)
	}
	for line := range bytes.Lines(content) {
		line = bytes.ReplaceAll(line, []byte("\r\n"), []byte("\n"))
		lines = append(lines, strings.TrimSuffix(string(new(excerpt.Cleaner).Append(nil, line)), "\n"))
	}
	return lines
}

// apply reads a patch as a model must: by the numbers of the new version, and the text of each line.
func apply(t failer, before, patch []string) (after []string) {
	t.Helper()
	take := func(want string) {
		if len(before) == 0 || before[0] != want {
			t.Fatalf("the patch has %.200q where the old version goes on with %.200q", want, before[:min(1, len(before))])
		}
		before = before[1:]
	}
	var removed []string
	for _, line := range patch {
		if old, isRemoved := strings.CutPrefix(line, "-"); isRemoved {
			removed = append(removed, old)
		}
		parts := numberedLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		number, _ := strconv.Atoi(parts[1])
		unchanged := number - 1 - len(after)
		after, before = append(after, before[:unchanged]...), before[unchanged:]
		for _, old := range removed {
			take(old)
		}
		removed = nil
		if parts[2] == " " {
			take(parts[3])
		}
		after = append(after, parts[3])
	}
	for _, old := range removed {
		take(old)
	}
	return append(after, before...)
}

func TestAnyPatchApplies(t *testing.T) {
	line := rapid.OneOf(rapid.SampledFrom([]string{"", "}", "\tx", "y"}), rapid.StringMatching(`[a-z]{2}`))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			before := rapid.SliceOfN(line, 0, 400).Draw(t, "before")
			after := slices.Clone(before)
			for range rapid.IntRange(0, 150).Draw(t, "edits") {
				start := rapid.IntRange(0, len(after)).Draw(t, "start")
				end := min(len(after), start+rapid.IntRange(0, 3).Draw(t, "removed"))
				after = slices.Replace(after, start, end, rapid.SliceOfN(line, 0, 3).Draw(t, "added")...)
			}
			text := func(lines []string) []byte { return []byte(strings.Join(append(slices.Clone(lines), ""), "\n")) }
			hunks := newPatch(t.Context(), text(before), text(after)).hunks(new(excerpt.Cleaner), usualContext)
			if got := apply(t, before, strings.Split(string(hunks), "\n")); !slices.Equal(got, after) {
				t.Fatalf("the patch gives %q:\n%s", got, hunks)
			}
		}
	})
}

func TestEveryChangedLineIsSentOrNamed(t *testing.T) {
	c := openClone(t, t.TempDir())
	c.git(t, "init", "-q")
	c.git(t, "commit", "-q", "--allow-empty", "-m", "first")
	names := []string{"a.go", "b b/c.txt", "a b/a", "é,.md", "go.sum", ".env", "deep/er/d.js"}
	if runtime.GOOS != "windows" {
		names = append(names, "quo\"te\t\n# x")
	}
	lines := []string{"", "same", "same", "same", "other", "crlf\r", "caf\xe9", "12+digits", "-- a", "++ b", "@@ -1 +1 @@", "# a.go", "diff --git a/x b/x", `\ x`, strings.Repeat("long ", 500)}

	rapid.Check(t, func(rt *rapid.T) {
		c.git(rt, "rm", "-rqf", "--ignore-unmatch", ".")
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 5).Draw(rt, "names") {
			content := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 40).Draw(rt, "lines"), "\n")
			path := filepath.Join(c.dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				rt.Fatal(err)
			}
		}
		if err := os.WriteFile(filepath.Join(c.dir, "count"), []byte(c.git(rt, "rev-parse", "HEAD")), 0o600); err != nil {
			rt.Fatal(err)
		}
		c.git(rt, "add", "-A")
		c.git(rt, "commit", "-q", "-m", "subject\n\n# a.go\n1+forged")
		room := Room{Limit: rapid.SampledFrom([]int{1 << 20, 3000}).Draw(rt, "room")}
		diff, err := Make(t.Context(), c.policy, Request{Form: "HEAD^!", Room: room})
		if err != nil {
			rt.Fatal(err)
		}
		c.checkComplete(rt, diff, "HEAD^", "HEAD")
	})
}
