package change

import (
	"errors"
	"flag"
	"fmt"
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
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can choose others.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25")
	os.Exit(m.Run())
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkout is a repository, with a policy that has it as the project.
type checkout struct {
	dir    string
	policy *access.Policy
}

func openCheckout(t *testing.T, dir string) checkout {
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
	return checkout{dir, policy}
}

func (c checkout) git(t failer, args ...string) string {
	t.Helper()
	output, err := exec.Command("git", append([]string{"-C", c.dir, "-c", "user.name=test", "--literal-pathspecs"}, args...)...).Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(output)
}

var (
	numberedLine = regexp.MustCompile(`(?s)^(\d+)([+ ])(.*)$`)
	marked       = regexp.MustCompile(`\[base64: [^]]*\]`)
)

// checkComplete holds a diff against git's own account of two commits: each changed file is named in
// the notes, or has all its changed lines, and each line that is sent has its true number.
func (c checkout) checkComplete(t failer, diff *Diff, from, to string) {
	t.Helper()
	patches := map[string][]string{}
	name := ""
	for line := range strings.SplitSeq(diff.Text, "\n") {
		if label, ok := strings.CutPrefix(line, "# "); ok {
			name = label
		} else if name != "" {
			patches[name] = append(patches[name], line)
		}
	}
	noted := slices.Concat(diff.NotShown, diff.Unlisted)
	records := strings.Split(c.git(t, "diff", "--numstat", "-z", "--find-renames", from, to), "\x00")
	for len(records) > 1 {
		counts := strings.SplitN(records[0], "\t", 3)
		name, records = counts[2], records[1:]
		if name == "" {
			name, records = records[1], records[2:]
		}
		if !slices.ContainsFunc(noted, func(entry omit.Entry) bool { return entry.Name == name && entry.LeftOut }) {
			c.checkPatch(t, patches[omit.Label(name)], to, name, counts[0]+" "+counts[1], isResaved(diff, name))
		}
	}
}

// isResaved reports whether the table says that the file's patch leaves out a change of line endings.
func isResaved(diff *Diff, name string) bool {
	return slices.ContainsFunc(diff.differ.files, func(f *file) bool { return f.name == name && f.resaved })
}

func (c checkout) checkPatch(t failer, patch []string, commit, name, counts string, resaved bool) {
	t.Helper()
	content := strings.TrimPrefix(strings.ToValidUTF8(c.git(t, "cat-file", "blob", commit+":"+name), "\uFFFD"), "\ufeff")
	lines := strings.Split(content, "\n")
	added, removed := 0, 0
	for _, line := range patch {
		if strings.HasPrefix(line, "-") {
			removed++
		}
		parts := numberedLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		if parts[2] == "+" {
			added++
		}
		number, _ := strconv.Atoi(parts[1])
		want := strings.TrimSuffix(lines[number-1], "\r")
		beforeMarker := marked.Split(parts[3], 2)[0]
		if parts[3] != want && (beforeMarker == parts[3] || !strings.HasPrefix(want, beforeMarker)) {
			t.Fatalf("%s:%s has %.200q as line %d, and %.200q is sent", commit, name, want, number, parts[3])
		}
	}
	if got := fmt.Sprint(added, " ", removed); got != counts && !resaved {
		t.Fatalf("%s:%s has %s changed lines, and %s are sent", commit, name, counts, got)
	}
}

func TestEveryChangedLineIsSentOrNamed(t *testing.T) {
	c := openCheckout(t, t.TempDir())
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
		room := rapid.SampledFrom([]int{UsualRoom, 3000}).Draw(rt, "room")
		diff, err := Make(t.Context(), c.policy, Request{Form: "HEAD^!", Room: room, Limit: UsualRoom})
		if err != nil {
			rt.Fatal(err)
		}
		if len(diff.Text) > room {
			rt.Fatalf("the diff has %d bytes, and room for %d", len(diff.Text), room)
		}
		c.checkComplete(rt, diff, "HEAD^", "HEAD")
	})
}
