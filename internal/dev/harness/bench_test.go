//go:build bench

package harness_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/harness"
)

const (
	shortPrompt = "What is the capital of France?"
	peer        = "claude-code-mcp"
)

// contender returns what it measured in one round.
type contender struct {
	name    string
	measure func() float64
}

// race interleaves the contenders, and prints each one's median and quartiles, and its median
// divided by the first one's. The first round warms the caches, and does not count.
func race(title, unit string, rounds int, pause time.Duration, contenders ...contender) {
	samples := make([][]float64, len(contenders))
	for range rounds + 1 {
		for i, c := range contenders {
			time.Sleep(pause)
			samples[i] = append(samples[i], c.measure())
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s (%d rounds)\tmedian %s\tquartiles\tratio\n", title, rounds, unit)
	for i, c := range contenders {
		samples[i] = slices.Sorted(slices.Values(samples[i][1:]))
		median := samples[i][rounds/2]
		fmt.Fprintf(table, "  %s\t%.1f\t%.1f-%.1f\t%.2f\n", c.name, median, samples[i][rounds/4], samples[i][rounds*3/4], median/samples[0][rounds/2])
	}
	_ = table.Flush()
}

type bench struct {
	sandbox
	t *testing.T
}

// newBench's project is a small repository, since the CLI asks git for its status.
func newBench(t *testing.T) bench {
	t.Helper()
	b := bench{newSandbox(t), t}
	b.check(b.write("main.go", "package main\n"))
	b.check(b.command("git", "init", "-q").Run())
	return b
}

func (b bench) check(err error) {
	if err != nil {
		b.t.Fatal(err)
	}
}

// timed measures work while the API gives this reply to every request.
func (b bench) timed(name string, reply harness.Block, work func()) contender {
	return contender{name, func() float64 {
		b.api.Reset()
		b.api.Add(harness.Reply{Blocks: []harness.Block{reply}, Always: true})
		began := time.Now()
		work()
		return float64(time.Since(began).Microseconds()) / 1000
	}}
}

var paris = harness.Block{Text: "Paris."}

func (b bench) run(stdin, program string, args ...string) func() {
	return func() {
		cmd := b.command(program, args...)
		cmd.Stdin = strings.NewReader(stdin)
		if output, err := cmd.CombinedOutput(); err != nil || len(b.api.Requests()) == 0 {
			b.t.Errorf("%s: %v: %.500s", program, err, output)
		}
	}
}

// call takes pairs of name and value.
func (b bench) call(server *harness.Server, tool string, pairs ...string) func() {
	named := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		named[pair[0]] = pair[1]
	}
	arguments, err := json.Marshal(named)
	b.check(err)
	return func() {
		if response, err := server.Call(tool, arguments).Await(); err != nil || response.Failed() {
			b.t.Errorf("%s: %v: %.500s", tool, err, response.Line)
		}
	}
}

// fresh measures a server that has just been started.
func (b bench) fresh(name, program string, measure func(server *harness.Server, started time.Duration) float64) contender {
	return contender{name, func() float64 {
		began := time.Now()
		server, err := harness.StartServer(b.command(program), "2025-11-25")
		b.check(err)
		defer func() { _ = server.Cmd.Process.Kill() }()
		return measure(server, time.Since(began))
	}}
}

func (b bench) peer() string { return filepath.Join(b.Path[len(b.Path)-2], peer) }

func TestBenchCalls(t *testing.T) {
	b := newBench(t)
	server, other := b.serve(t, b.Server), b.serve(t, b.peer())
	options := []string{"prompt", shortPrompt, "model", "sonnet", "effort", "low", "system_prompt", "Be brief."}
	ours, plain := b.call(server, "claude_prompt", "prompt", shortPrompt), b.run("", b.Claude, "-p", shortPrompt)
	race("A short call", "ms", 21, time.Second,
		b.timed("a call after the first", paris, ours),
		b.timed("claude -p", paris, plain),
		b.timed("claude_prompt, with options", paris, b.call(server, "claude_prompt", options...)),
		b.timed("the peer", paris, b.call(other, "claude_code", "prompt", shortPrompt, "workFolder", b.project)),
		b.timed("claude_prompt_with_context, with options", paris, b.call(server, "claude_prompt_with_context", append(options, "files", "main.go")...)),
		b.timed("claude --bare --tools= -p", paris, b.run("", b.Claude, "--bare", "--tools=", "-p", shortPrompt)),
		b.timed("claude_prompt_structured, with options", harness.Block{Tool: claude.AnswerTool, Text: `{"city":"Paris"}`},
			b.call(server, "claude_prompt_structured", append(options, "schema", `{"type":"object","required":["city"]}`)...)),
		b.fresh("a first call", b.Server, func(first *harness.Server, _ time.Duration) float64 {
			return b.timed("", paris, b.call(first, "claude_prompt", "prompt", shortPrompt)).measure()
		}),
		b.timed("claudecode-mcp ask", paris, b.run("", b.Server, "ask", shortPrompt)),
	)

	size := func(name string, work func()) contender {
		return contender{name, func() float64 {
			b.timed("", paris, work).measure()
			return float64(len(b.api.Requests()[0].Body)) / 1000
		}}
	}
	race("The API request", "KB", 1, 0, size("ours", ours), size("claude -p", plain))
}

func TestBenchStart(t *testing.T) {
	b := newBench(t)
	start := func(_ *harness.Server, started time.Duration) float64 { return float64(started.Microseconds()) / 1000 }
	memory := func(server *harness.Server, _ time.Duration) float64 {
		_, err := server.Send("tools/list", harness.Params{}).Await()
		b.check(err)
		return float64(harness.Memory(server.Cmd.Process.Pid, "VmRSS")) / 1e6
	}
	race("Start to the answer of initialize", "ms", 21, 100*time.Millisecond, b.fresh("ours", b.Server, start), b.fresh("the peer", b.peer(), start))
	race("Idle memory", "MB", 5, 0, b.fresh("ours", b.Server, memory), b.fresh("the peer", b.peer(), memory),
		b.fresh("the spare", b.Server, func(server *harness.Server, _ time.Duration) float64 {
			b.call(server, "claude_prompt", "prompt", shortPrompt)()
			time.Sleep(2 * time.Second)
			return float64(harness.Memory(onlyChild(server), "VmRSS")) / 1e6
		}))
}

func onlyChild(server *harness.Server) (pid int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", server.Cmd.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		_, _ = fmt.Sscan(string(children), &pid)
	}
	return pid
}

func TestBenchSizes(t *testing.T) {
	b := newBench(t)
	server := b.serve(t, b.Server)
	compare := func(title, prompt string, reply harness.Block) {
		race(title, "ms", 5, time.Second,
			b.timed("a call after the first", reply, b.call(server, "claude_prompt", "prompt", prompt)),
			b.timed("claude -p", reply, b.run(prompt, b.Claude, "-p")),
			b.timed("claudecode-mcp call", reply, b.run(prompt, b.Server, "call", "claude_prompt", "prompt=@-")))
	}
	t.Run("input", func(*testing.T) {
		for _, kilobytes := range []int{10, 300, 2800} { // The CLI itself refuses 3,000.
			compare(fmt.Sprint(kilobytes, " KB of input"), source(kilobytes*1000), paris)
		}
	})
	t.Run("answer", func(*testing.T) { compare("An answer of 1 MB", shortPrompt, harness.Block{Text: source(1e6)}) })
}

func TestBenchLoad(t *testing.T) {
	b := newBench(t)
	ours, plain := b.call(b.serve(t, b.Server), "claude_prompt", "prompt", shortPrompt), b.run("", b.Claude, "-p", shortPrompt)
	for _, load := range []struct {
		title          string
		atOnce, inARow int
	}{{"8 calls back to back", 1, 8}, {"A burst of 4", 4, 1}, {"A burst of 16", 16, 1}} {
		repeat := func(work func()) func() {
			inARow := func() {
				for range load.inARow {
					work()
				}
			}
			return together(slices.Repeat([]func(){inARow}, load.atOnce)...)
		}
		race(load.title, "ms", 5, time.Second, b.timed("ours", paris, repeat(ours)), b.timed("claude -p", paris, repeat(plain)))
	}
}

// On the fake, a whole call is an upper bound on the server's own time.
func TestBenchOnTheFake(t *testing.T) {
	b := newBench(t)
	for i := range 1000 {
		b.check(b.write(fmt.Sprintf("src/package%d/file%d.go", i/20, i), source(2000)))
	}
	for i := range 100_000 {
		b.check(b.write(fmt.Sprintf("src/node_modules/module%d/file%d.go", i/100, i), ""))
	}
	b.check(b.write(".gitignore", "node_modules\n"))
	b.check(b.write(filepath.Join("..", filepath.Base(b.home), ".fakeclaude/turns.jsonl"), `{"always":true,"answer":"Paris."}`))
	server := b.serve(t, b.Server, "--claude="+filepath.Join(filepath.Dir(b.Server), "fakeclaude"))
	race("A call on the fake", "ms", 21, 100*time.Millisecond,
		b.timed("a short prompt", paris, b.call(server, "claude_prompt", "prompt", shortPrompt)),
		b.timed("3 MB of prompt", paris, b.call(server, "claude_prompt", "prompt", source(3e6))),
		b.timed("a folder: 1,000 files, 2 MB", paris, b.call(server, "claude_prompt_with_context", "prompt", shortPrompt, "files", "src")),
		b.timed("src/**/*.go, beside 100,000 ignored files", paris, b.call(server, "claude_prompt_with_context", "prompt", shortPrompt, "files", "src/**/*.go")))

	large := newBench(t)
	large.check(large.write(filepath.Join("..", filepath.Base(large.home), ".claude.json"), `{"history":[`+strings.Repeat(`{"display":"a line"},`, 2e6)+`0]}`))
	other := large.serve(t, b.Server, "--claude="+filepath.Join(filepath.Dir(b.Server), "fakeclaude"))
	race("A ~/.claude.json of 42 MB", "ms", 21, 100*time.Millisecond,
		b.timed("without it", paris, b.call(server, "claude_prompt", "prompt", shortPrompt)),
		large.timed("with it", paris, large.call(other, "claude_prompt", "prompt", shortPrompt)))
	fmt.Printf("  peak memory with it: %d MB\n", harness.Memory(other.Cmd.Process.Pid, "VmHWM")/1e6)
}

// source is text like code, with what JSON must escape.
func source(bytes int) string {
	const line = "\tif err := load(\"name\", &items[i]); err != nil { return err }\n"
	return strings.Repeat(line, bytes/len(line)+1)[:bytes]
}
