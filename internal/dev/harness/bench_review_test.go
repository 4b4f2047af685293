//go:build bench

package harness_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/harness"
	"claudecode-mcp/internal/mcpserver"
)

// review is the tool calls that a model made, turn by turn, in two reviews of one commit.
type review struct {
	Repo   string       `json:"repo"`
	Commit string       `json:"commit"`
	Ours   [][]toolCall `json:"ours"`
	Plain  [][]toolCall `json:"claude -p"`
}

type toolCall struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

// leastSaving is how many times less input a review must take than its peer.
const leastSaving = 2.2

var noFindings = []toolCall{{claude.AnswerTool, []byte(`{"findings":[]}`)}}

// TestBenchReviews replays the file that REVIEWS names, in the clones below CLONES, and prices the input.
func TestBenchReviews(t *testing.T) {
	recorded, err := os.ReadFile(os.Getenv("REVIEWS"))
	if os.Getenv("REVIEWS") == "" {
		t.Skip("set REVIEWS and CLONES; see docs/performance.md")
	}
	var reviews []review
	if err != nil || json.Unmarshal(recorded, &reviews) != nil || len(reviews) == 0 {
		t.Fatalf("REVIEWS holds no recorded reviews (%v)", err)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nA whole review\tour turns\tour input\tturns of claude -p\tits input\tratio")
	var total [4]float64
	row := func(name string, figures [4]float64) {
		fmt.Fprintf(table, "  %s\t%.1f\t%.0f\t%.1f\t%.0f\t%.2f\n", name, figures[0], figures[1], figures[2], figures[3], figures[3]/figures[1])
	}
	for _, r := range reviews {
		b := checkOut(t, r)
		ours := b.replay(append(r.Ours, noFindings), b.Server, "review", "main")
		plain := b.replay(append(r.Plain, noFindings), b.Claude, "-p", mcpserver.ReviewPrompt,
			"--json-schema", read(t, "internal/schema/findings.json"), "--disallowedTools", "Agent", "Skill")
		figures := [4]float64{float64(len(ours)), cost(ours), float64(len(plain)), cost(plain)}
		row(r.Repo+" "+r.Commit[:8], figures)
		for i, figure := range figures {
			total[i] += figure / float64(len(reviews))
		}
		b.compareSearches(slices.Concat(r.Ours...))
	}
	row("mean", total)
	_ = table.Flush()
	if total[3]/total[1] < leastSaving {
		t.Errorf("a review must take at least %.1f times less input", leastSaving)
	}
}

// checkOut makes the commit the branch topic, with main and origin/main at its parent.
func checkOut(t *testing.T, r review) bench {
	t.Helper()
	b := bench{newSandbox(t), t}
	for _, args := range [][]string{
		{"clone", "-q", "--shared", "--no-checkout", filepath.Join(os.Getenv("CLONES"), path.Base(r.Repo)), "."},
		{"checkout", "-q", "-B", "topic", r.Commit},
		{"branch", "-f", "main", "HEAD^"},
		{"update-ref", "refs/remotes/origin/main", "HEAD^"},
		{"remote", "set-head", "origin", "main"},
	} {
		if output, err := b.command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %s", args, output)
		}
	}
	return b
}

// replay runs a program from a cold cache, while the model makes these calls.
func (b bench) replay(turns [][]toolCall, program string, args ...string) []harness.APIRequest {
	b.api.Reset()
	b.api.StartBilling()
	for _, turn := range turns {
		var reply harness.Reply
		for _, call := range turn {
			input := strings.ReplaceAll(string(call.Input), "{project}", b.project)
			reply.Blocks = append(reply.Blocks, harness.Block{Tool: call.Name, Text: input})
		}
		b.api.Add(reply)
	}
	b.run("", program, args...)()
	requests := b.api.Requests()
	want := len(turns)
	if turns[want-1][0].Name != claude.AnswerTool { // The answer in prose is one more.
		want++
	}
	if len(requests) != want {
		b.t.Errorf("%s has made %d requests for %d turns", program, len(requests), want)
	}
	return requests
}

func cost(requests []harness.APIRequest) (tokens float64) {
	for _, request := range requests {
		tokens += request.Bill.Cost()
	}
	return tokens
}

// compareSearches holds each of our results against that of the CLI's own Grep, both without their limit.
func (b bench) compareSearches(calls []toolCall) {
	for _, call := range calls {
		if call.Name != access.GrepTool {
			continue
		}
		var input map[string]json.RawMessage
		b.check(json.Unmarshal(call.Input, &input))
		if input["rev"] != nil { // The CLI's Grep has no revisions.
			continue
		}
		input["head_limit"] = []byte("0")
		call.Input, _ = json.Marshal(input)
		ours := b.replay([][]toolCall{{call}}, b.Server, "ask", "Search")[1].LastResult()
		theirs := b.grepOfTheCLI([][]toolCall{{{"Grep", call.Input}}})
		if got, want := linesOfOurs(ours), linesOfTheirs(theirs); !slices.Equal(got, want) {
			b.t.Errorf("%s: we find\n%.3000q\nand the CLI\n%.3000q", call.Input, got, want)
		}
	}
}

// grepOfTheCLI takes the result from a hook, since the model gets only the start of a long one.
func (b bench) grepOfTheCLI(turns [][]toolCall) string {
	const keep = `{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"cat > ~/found.json"}]}]}}`
	b.replay(turns, b.Claude, "-p", "Search", "--tools=Grep", "--settings="+keep)
	found, err := os.ReadFile(filepath.Join(b.home, "found.json"))
	b.check(err)
	var use struct {
		Result struct {
			Content   string
			Filenames []string
		} `json:"tool_response"`
	}
	b.check(json.Unmarshal(found, &use))
	return use.Result.Content + strings.Join(use.Result.Filenames, "\n")
}

var (
	ourLine = regexp.MustCompile(`^\d+[:-]`)
	// theirLine starts with a file's name, unless only one was searched.
	theirLine = regexp.MustCompile(`^(?:(\S+?)[:-])??(\d+)([:-])`)
)

// linesOfOurs gives "name 12" for each line, or just the name of each file, sorted.
func linesOfOurs(result string) (lines []string) {
	file := ""
	for line := range strings.SplitSeq(result, "\n") {
		if name, isHeading := strings.CutPrefix(line, "# "); isHeading {
			file = name
		} else if number := ourLine.FindString(line); number != "" {
			lines = append(lines, file+" "+number[:len(number)-1])
		} else if line != "" && !strings.HasPrefix(line, "No match") {
			lines = append(lines, line)
		}
	}
	return slices.Sorted(slices.Values(lines))
}

// linesOfTheirs leaves out blank lines of context, which in ours have no number.
func linesOfTheirs(result string) (lines []string) {
	for line := range strings.SplitSeq(result, "\n") {
		found := theirLine.FindStringSubmatch(line)
		if found == nil && line != "--" && line != "" {
			lines = append(lines, line)
		} else if found != nil && (found[0] != line || found[3] == ":") {
			lines = append(lines, found[1]+" "+found[2])
		}
	}
	return slices.Sorted(slices.Values(lines))
}
