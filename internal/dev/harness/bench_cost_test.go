//go:build bench

package harness_test

import (
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/harness"
)

var (
	questions = []string{"Find the bugs in this code.", "Which of them is the worst, and why?", "How would you test the fix?"}
	// lastAnswer is what a follow-up carries.
	lastAnswer = strings.Repeat("The connection is not closed on this path. ", 25)
)

// addCode copies files of Go's standard library into the folder src, up to a size or a number, and returns their text.
func (b bench) addCode(bytes, files int) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	b.check(err)
	library := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	var all strings.Builder
	b.check(fs.WalkDir(library, ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(library, name) // A folder has none.
		handwritten := strings.HasSuffix(name, ".go") && !strings.Contains(string(content), "DO NOT EDIT")
		if !handwritten || strings.Contains(name, "testdata") || len(content) > 40_000 || all.Len()+len(content) > bytes || files == 0 {
			return err
		}
		files--
		all.Write(content)
		return b.write(filepath.Join("src", name), string(content))
	}))
	return all.String()
}

func (b bench) commit() {
	b.check(b.command("git", "add", "-A").Run())
	b.check(b.command("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "commit").Run())
}

// billed measures the input of work, in thousands of tokens at the base price, after an unmeasured start.
// Each step of either gets these replies.
func (b bench) billed(name string, replies []harness.Reply, start []func(), work ...func()) contender {
	return contender{name, func() float64 {
		b.api.StartBilling()
		cost := 0.0
		for i, step := range slices.Concat(start, work) {
			b.api.Reset()
			b.api.Add(replies...)
			step()
			for _, request := range b.api.Requests() {
				if i >= len(start) {
					cost += request.Bill.Cost()
				}
			}
		}
		return cost / 1000
	}}
}

func together(steps ...func()) func() {
	return func() {
		var all sync.WaitGroup
		for _, step := range steps {
			all.Go(step)
		}
		all.Wait()
	}
}

// asks returns three questions about one material, for us and for claude -p. The later ones carry the last answer.
func (b bench) asks(server *harness.Server, piped, tool string, material ...string) (ours, plain []func()) {
	for i, question := range questions {
		context := strings.Repeat(lastAnswer, min(i, 1))
		ours = append(ours, b.call(server, tool, append([]string{"prompt", question, "context", context}, material...)...))
		plain = append(plain, b.run(piped+context, b.Claude, "-p", question))
	}
	return ours, plain
}

func TestBenchCost(t *testing.T) {
	const unit = "thousand tokens"
	b := newBench(t)
	code := b.addCode(120_000, -1)
	b.commit()
	ours, plain := b.asks(b.serve(b.t, b.Server), code, "claude_prompt_with_context", "files", "src")
	shell := func(i int) func() {
		return b.run(strings.Repeat(lastAnswer, i), b.Server, "ask", questions[i], "src")
	}
	title := "120 KB of code: "
	race(title+"a first question", unit, 1, 0, b.billed("ours", nil, nil, ours[0]), b.billed("claude -p", nil, nil, plain[0]))
	race(title+"a follow-up", unit, 1, 0, b.billed("ours", nil, ours[:1], ours[1]),
		b.billed("claudecode-mcp ask", nil, []func(){shell(0)}, shell(1)), b.billed("claude -p", nil, plain[:1], plain[1]))
	reads := b.reads(5)
	race(title+"a follow-up with five Reads", unit, 1, 0, b.billed("ours", reads, ours[:1], ours[1]), b.billed("claude -p", reads, plain[:1], plain[1]))
	race(title+"three questions", unit, 1, 0, b.billed("ours", nil, nil, ours...), b.billed("claude -p", nil, nil, plain...))
	slow := []harness.Reply{{Blocks: []harness.Block{paris}, Latency: 3 * time.Second, Always: true}}
	race(title+"three at once", unit, 1, 0, b.billed("one of ours", nil, nil, ours[0]),
		b.billed("ours", slow, nil, together(ours...)), b.billed("claude -p", slow, nil, together(plain...)))
}

// TestBenchKinds bills a question and its follow-up, for each kind of call.
func TestBenchKinds(t *testing.T) {
	for _, kilobytes := range []int{10, 1000} {
		b := newBench(t)
		b.commit()
		code := b.addCode(kilobytes*1000, -1)
		b.check(b.command("git", "add", "-A").Run())
		diff, err := b.command("git", "diff", "--staged").Output()
		b.check(err)
		server := b.serve(t, b.Server)
		compare := func(kind string, replies []harness.Reply, ours, plain []func()) {
			race(fmt.Sprintf("%d KB, %s: a question and a follow-up", kilobytes, kind), "thousand tokens", 1, 0,
				b.billed("ours", replies, nil, ours[:2]...), b.billed("claude -p", replies, nil, plain[:2]...))
		}

		ours, plain := b.asks(server, code, "claude_prompt_with_context", "files", "src")
		compare("files", nil, ours, plain)
		compare("ten tool calls", b.reads(10), ours, plain)
		ours, plain = b.asks(server, string(diff), "claude_prompt_with_context", "diff", "staged")
		compare("a diff", nil, ours, plain)

		const schema = `{"type":"object","required":["bugs"]}`
		ours, _ = b.asks(server, code, "claude_prompt_structured", "files", "src", "schema", schema)
		for i, question := range questions {
			plain[i] = b.run(code+strings.Repeat(lastAnswer, min(i, 1)), b.Claude, "--json-schema", schema, "-p", question)
		}
		compare("structured", []harness.Reply{{Blocks: []harness.Block{{Tool: claude.AnswerTool, Text: `{"bugs":0}`}}}}, ours, plain)

		shots := b.addImages(max(1, kilobytes/100))
		ours, _ = b.asks(server, "", "claude_prompt_with_context", "files", "*.png")
		for i, question := range questions {
			plain[i] = b.run(strings.Repeat(lastAnswer, min(i, 1)), b.Claude, "-p", question+shots)
		}
		compare("images", nil, ours, plain)
	}
}

func (b bench) reads(count int) []harness.Reply {
	var replies []harness.Reply
	for i := range count {
		name := fmt.Sprintf("read%d.go", i)
		b.check(b.write(name, source(4000)))
		replies = append(replies, harness.Reply{Blocks: []harness.Block{{Tool: "Read", Text: fmt.Sprintf(`{"file_path":%q}`, name)}}})
	}
	return replies
}

// addImages returns the words by which claude -p attaches them.
func (b bench) addImages(count int) string {
	mentions := ""
	for i := range count {
		var encoded strings.Builder
		b.check(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 1000+i, 800))))
		name := fmt.Sprintf("shot%d.png", i)
		b.check(b.write(name, encoded.String()))
		mentions += " @" + name
	}
	return mentions
}

func TestBenchDiff(t *testing.T) {
	b := newBench(t)
	b.addCode(1<<30, 5000)
	b.commit()
	changed, err := filepath.Glob(filepath.Join(b.project, "src/archive/*/*.go"))
	b.check(err)
	for _, path := range changed[:6] {
		content, err := os.ReadFile(path)
		b.check(err)
		b.check(os.WriteFile(path, []byte(strings.ReplaceAll(string(content), "err", "problem")), 0o600))
	}
	race("A diff of 6 files in a large repository", "ms", 21, time.Second,
		b.timed("a call after the first", paris, b.call(b.serve(t, b.Server), "claude_prompt_with_context", "prompt", "Review", "diff", "HEAD")),
		b.timed("git diff | claude -p", paris, b.run("", "sh", "-c", "git diff HEAD | claude -p Review")),
		b.timed("claudecode-mcp ask", paris, b.run("", b.Server, "ask", "Review", "--diff", "HEAD")))
}
