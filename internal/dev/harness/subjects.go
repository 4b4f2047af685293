package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/fake"
)

// subject is the text that an assertion is about.
func (s *scenario) subject(ts *testscript.TestScript, name string) string {
	switch name {
	case "answer", "error":
		return s.response.Text(0)
	case "notes":
		return s.response.Text(1)
	case "response":
		return s.response.Line
	case "response-bytes":
		return strconv.Itoa(len(s.response.Line))
	case "pretty-response":
		var pretty bytes.Buffer
		ts.Check(json.Indent(&pretty, []byte(s.response.Line), "", "  "))
		return pretty.String() + "\n"
	case "progress":
		return strings.Join(s.last.Progress(), "\n")
	case "log":
		return s.log()
	case "home":
		return listFiles(filepath.Join(s.work, "home"))
	case "refused":
		return strings.Join(s.api.TakeRefused(), "\n")
	case "refreshes":
		return fmt.Sprint(s.logins.refreshes.Load())
	case "peak-mb":
		return strconv.Itoa(Memory(s.running(ts).Cmd.Process.Pid, "VmHWM") >> 20)
	}
	view, ok := s.fakeSubject(ts, name)
	if s.api != nil {
		view, ok = s.realSubject(name)
	}
	if !ok {
		ts.Fatalf("there is no subject %q on this tier", name)
	}
	return view
}

func listFiles(dir string) string {
	var names []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // Files come and go meanwhile.
		names = append(names, path)
		return nil
	})
	return strings.Join(names, "\n")
}

// Memory reads a figure in bytes, such as VmRSS, from Linux's account of a process.
func Memory(pid int, field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, after, _ := strings.Cut(string(status), field+":")
	var kilobytes int
	if _, err := fmt.Sscan(after, &kilobytes); err != nil {
		panic(fmt.Sprintf("no %s for process %d: %v", field, pid, err))
	}
	return kilobytes << 10
}

// fakeSubject looks at the latest run that was given a prompt of the script's.
func (s *scenario) fakeSubject(ts *testscript.TestScript, name string) (string, bool) {
	runs, err := s.fake.Runs()
	ts.Check(err)
	var last fake.Run
	var message content
	var system, prompts, starts, alive []string
	for _, run := range runs {
		starts = append(starts, strings.Join(run.Args, " "))
		if isAlive(run.PID) {
			alive = append(alive, strings.Join(run.Args, " "))
		}
		sent, err := readStdin(run)
		ts.Check(err)
		for _, m := range sent.messages {
			if m.prompt() != warmUpPrompt {
				last, message, system = run, m, sent.system
				prompts = append(prompts, m.prompt())
			}
		}
	}
	view, ok := map[string]string{
		"marks": marks(APIRequest{Messages: []apiMessage{{"user", message}}}), "results": fakeResults(ts, last), "alive": strings.Join(alive, "\n"),
		"argv": strings.Join(last.Args, "\n"), "env": strings.Join(last.Env, "\n"), "cwd": last.Cwd, "stdin": string(last.Stdin),
		"starts": strings.Join(starts, "\n"), "prompts": strings.Join(prompts, "\n"), "asked": strconv.Itoa(len(prompts)),
		"prompt": message.prompt(), "message": message.String(), "system": strings.Join(system, "\n"),
	}[name]
	return view, ok
}

func fakeResults(ts *testscript.TestScript, run fake.Run) string {
	outcomes, err := run.Outcomes()
	ts.Check(err)
	var all strings.Builder
	for _, outcome := range outcomes {
		all.WriteString(resultLine(outcome.Denied, outcome.Text))
	}
	return all.String()
}

func resultLine(failed bool, text string) string {
	verdict := "ok"
	if failed {
		verdict = "error"
	}
	return fmt.Sprintf("%s: %s\n", verdict, strings.ReplaceAll(text, "\n", " "))
}

// stdin is what a run of the fake was sent.
type stdin struct {
	system   []string
	schema   json.RawMessage
	messages []content
}

func readStdin(run fake.Run) (sent stdin, err error) {
	for line := range bytes.Lines(run.Stdin) {
		var e struct {
			Request struct {
				System []string        `json:"systemPrompt"`
				Append string          `json:"appendSystemPrompt"`
				Schema json.RawMessage `json:"jsonSchema"`
			} `json:"request"`
			Message     apiMessage `json:"message"`
			ShouldQuery *bool      `json:"shouldQuery"`
		}
		if err := json.Unmarshal(line, &e); err != nil {
			return sent, err
		}
		sent.system = append(sent.system, e.Request.System...)
		sent.system = append(sent.system, e.Request.Append)
		if e.Request.Schema != nil {
			sent.schema = e.Request.Schema
		}
		if e.Message.Content != nil && e.ShouldQuery == nil {
			sent.messages = append(sent.messages, e.Message.Content)
		}
	}
	return sent, nil
}

// asRequest is what the real CLI would make of it, but for the images, which that shrinks.
func (s stdin) asRequest() APIRequest {
	var request APIRequest
	if s.schema != nil {
		request.Tools = []apiTool{{Name: claude.AnswerTool, Schema: s.schema}}
	}
	for _, blocks := range s.messages {
		blocks = slices.DeleteFunc(slices.Clone(blocks), func(block contentBlock) bool { return block.Type == "image" })
		request.Messages = append(request.Messages, apiMessage{"user", blocks})
	}
	return request
}

var sessionIDs = regexp.MustCompile(`"metadata":\{"user_id":"(\\.|[^"])*"\}`)

// realSubject looks at the latest request to the API.
func (s *scenario) realSubject(name string) (string, bool) {
	requests := s.api.Requests()
	var last APIRequest
	var everything, tools []string
	for _, last = range requests {
		everything = append(everything, string(last.Body))
	}
	for _, tool := range last.Tools {
		tools = append(tools, tool.Name)
	}
	var message content
	for _, m := range last.Messages {
		if m.Role == "user" && len(m.Content) > 0 && m.Content[0].Type != "tool_result" {
			message = m.Content
		}
	}
	var headers strings.Builder
	_ = last.Header.Write(&headers) // A builder does not fail.
	view, ok := map[string]string{
		"request": sessionIDs.ReplaceAllString(string(last.Body), ""), "requests": strings.Join(everything, "\n"),
		"asked": strconv.Itoa(len(requests)), "headers": headers.String(), "tools": strings.Join(tools, " "),
		"prompt": message.prompt(), "message": message.String(), "system": last.System.String(),
		"marks": marks(last), "client-request": s.api.client.seen(), "results": last.Results(), "processes": strings.Join(s.realProcesses(), "\n"),
	}[name]
	return view, ok
}

func (c content) prompt() string {
	if len(c) == 0 {
		return ""
	}
	return c[len(c)-1].Text
}

var blockMark = regexp.MustCompile(`Its tags end in (-[0-9a-f]+);`)

// String shows media as [image/png], and the mark of the server's blocks as -MARK.
func (c content) String() string {
	var all strings.Builder
	for _, block := range c {
		if all.WriteString(block.Text); block.Source.MediaType != "" {
			fmt.Fprintf(&all, "[%s]\n", block.Source.MediaType)
		}
	}
	if mark := blockMark.FindStringSubmatch(all.String()); mark != nil {
		return strings.ReplaceAll(all.String(), mark[1], "-MARK")
	}
	return all.String()
}

// Results has a line for each tool use, in the order of the calls: "ok: text" or "error: text".
func (r APIRequest) Results() string {
	var c content
	for _, m := range r.Messages {
		c = append(c, m.Content...)
	}
	c = slices.DeleteFunc(c, func(b contentBlock) bool { return b.ToolID == "" })
	slices.SortFunc(c, func(a, b contentBlock) int { return strings.Compare(a.ToolID, b.ToolID) })
	var all strings.Builder
	for _, block := range c {
		all.WriteString(resultLine(block.IsError, block.Content.String()))
	}
	return all.String()
}

// LastResult is the text of the last tool's result, as the model gets it.
func (r APIRequest) LastResult() (text string) {
	for _, message := range r.Messages {
		for _, block := range message.Content {
			if block.ToolID != "" {
				text = strings.TrimSpace(block.Content.String())
			}
		}
	}
	return text
}

// marks lists the lifetimes of a request's cache marks.
func marks(request APIRequest) string {
	return strings.Join(request.markLifetimes(), " ")
}
