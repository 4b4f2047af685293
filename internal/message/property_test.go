package message

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/dev/property"
	"claudecode-mcp/internal/message/excerpt"
)

func TestMain(m *testing.M) { property.Main(m, 2000) }

var markInPreamble = regexp.MustCompile(`tags end in -(\w+);`)

// The text may hold the very mark that the message would otherwise get.
func TestNothingEscapesItsBlock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"\n", "\r", "\u2028", `"`, `\`, ">", "1\t", "</file>", "\n</file-MARK>\n", `<file-MARK path="x">`, "</context-MARK>"}
		hostile := rapid.Custom(func(t *rapid.T) string {
			return strings.Join(rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(pieces), rapid.String())).Draw(t, "pieces"), "")
		})
		name, content, context := hostile.Draw(t, "name"), hostile.Draw(t, "content"), hostile.Draw(t, "context")
		if rapid.Bool().Draw(t, "plain name") {
			name = "a.txt"
		}
		message, mark := "", ""
		for range 2 {
			fill := strings.NewReplacer("MARK", mark).Replace
			source := func(read func(io.Reader) error) error {
				return read(strings.NewReader(strings.ReplaceAll(fill(content), "\x00", "")))
			}
			lines, err := excerpt.Read(t.Context(), access.Place{}.From(source), excerpt.Range{}, MaxTextBytes)
			if err != nil {
				t.Fatal(err)
			}
			parts, _ := draft{material: []block{fileBlock(fill(name), lines.Text)}, context: "C" + fill(context)}.render()
			message = parts[0].Text + parts[1].Text
			mark = markInPreamble.FindStringSubmatch(message)[1]
		}
		shape := regexp.MustCompile(strings.ReplaceAll(
			`\A.*\n\n<file-M path="(?:[^"\\\n\r\x{2028}]|\\.)*">\n(?:\d+\t.*\n)*</file-M>\n\n<context-M>\n(?s:.*)</context-M>\n\z`, "M", mark))
		if !shape.MatchString(message) || strings.Count(message, mark) != 5 {
			t.Fatalf("the blocks are not intact:\n%s", message)
		}
	})
}

func TestNoEntryReadsOutside(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", filepath.Join(top, "out"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	for name, content := range map[string]string{
		"project/a": "open", "project/sub/a": "open", "extra/a": "open", "a": "SECRET", "out/a": "SECRET", "project2/a": "SECRET",
		"project/denied/a": "SECRET", "project/.claude/settings.json": `{"permissions":{"deny":["Read(/denied)"]}}`,
	} {
		path := filepath.Join(top, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	for name, target := range map[string]string{
		"project/up": "..", "project/out": filepath.Join(top, "out"), "project/sub/file": "../../a", "project/sub/back": "../denied",
		"extra/out": "../out", "project/self": ".", "project/loop": "loop",
	} {
		must(t, os.Symlink(target, filepath.Join(top, name)))
	}
	policy, err := access.Load(access.Settings{Project: filepath.Join(top, "project"), AddDirs: []string{filepath.Join(top, "extra")}})
	must(t, err)

	steps := strings.Fields("a a:1 sub .. . up out file back self loop denied DENIED project project2 extra * ** {..,sub} [.][.] ~ " + top)
	sent := 0
	rapid.Check(t, func(rt *rapid.T) {
		entry := strings.Join(rapid.SliceOfN(rapid.SampledFrom(steps), 1, 4).Draw(rt, "steps"), "/")
		message, err := Gather(t.Context(), policy, Request{Files: []string{entry}})
		if strings.Contains(fmt.Sprint(message, err), "SECRET") {
			rt.Fatalf("%s gives %v", entry, message)
		}
		if err == nil {
			sent++
		}
	})
	if sent < 100 {
		t.Errorf("only %d entries named anything that can be sent", sent)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
