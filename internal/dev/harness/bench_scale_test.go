//go:build bench

package harness_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/dev/harness"
)

// TestBenchGrep times a search from the API's reply to the next request, through us and through the CLI's Grep.
func TestBenchGrep(t *testing.T) {
	for _, copies := range []int{1, 10} {
		b := newBench(t)
		b.addCode(1<<30, 5000)
		for i := 1; i < copies; i++ {
			b.check(b.command("cp", "-r", "src", fmt.Sprint("src", i)).Run())
		}
		b.commit()
		search := func(name, tool, input, program string, args ...string) contender {
			return contender{name, func() float64 {
				requests := b.replay([][]toolCall{{{tool, []byte(input)}}}, program, args...)
				return float64(requests[1].Arrived.Sub(requests[0].Arrived).Microseconds()) / 1000
			}}
		}
		for _, input := range []string{
			`{"pattern":"ErrUnexpectedTrailer|parseSockaddr\\b","output_mode":"content"}`,
			`{"pattern":"func \\w+deadlineprobe\\(","-i":true}`,
			`{"pattern":"^\\s+[A-Z]{30}\\d"}`,
			`{"pattern":"[A-Z]{30}\\d"}`,
		} {
			race(fmt.Sprintf("%d files: %s", copies*5000, input), "ms", 5, 0,
				search("the CLI's Grep", "Grep", input, b.Claude, "-p", "Search", "--tools=Grep"),
				search("ours", access.GrepTool, input, b.Server, "ask", "Search"))
		}
	}
}

// TestBenchLargeDiffs measures the server alone, on the fake, beside `git diff`.
func TestBenchLargeDiffs(t *testing.T) {
	text := func(bytes int) func(file, version int) string {
		return func(file, version int) string {
			var content strings.Builder
			for line := 0; content.Len() < bytes; line++ {
				fmt.Fprintf(&content, "\tresult%d := compute(%d, %d, items[i])\n", line, file, version)
			}
			return content.String()
		}
	}
	binary := func(file, version int) string { return fmt.Sprint("\x00\x01\x02", file, version) }
	encoded := func(file, version int) string { return fmt.Sprint(strings.Repeat("iVBORw0KGgo", 200), file, version) }
	for _, c := range []struct {
		name, extension, access string
		files                   int
		content                 func(file, version int) string
	}{
		{"2,000 files of 50 KB", "go", "read", 2000, text(50_000)},
		{"100 files of 2.7 MiB, refused under --access=none", "go", "none", 100, text(2700 << 10)},
		{"2,000 small binaries", "bin", "read", 2000, binary},
		{"2,000 files with base64", "json", "read", 2000, encoded},
	} {
		b := newBench(t)
		for version := range 2 {
			for file := range c.files {
				b.check(b.write(fmt.Sprintf("src/file%d.%s", file, c.extension), c.content(file, version)))
			}
			b.commit()
		}
		server := b.serve(t, b.Server, "--access="+c.access, "--claude="+filepath.Join(filepath.Dir(b.Server), "fakeclaude"))
		ours := func() {
			response, err := server.Call("claude_prompt_with_context", json.RawMessage(`{"prompt":"Hi","diff":"HEAD^!"}`)).Await()
			if err != nil || response.Failed() != (c.access == "none") {
				t.Errorf("%v: %.300s", err, response.Line)
			}
		}
		race(c.name, "ms", 3, time.Second,
			b.timed("git diff", paris, func() { b.check(b.command("git", "diff", "HEAD^!").Run()) }),
			b.timed("ours", paris, ours))
		fmt.Printf("  our peak memory: %d MB\n", harness.Memory(server.Cmd.Process.Pid, "VmHWM")/1e6)
	}
}
