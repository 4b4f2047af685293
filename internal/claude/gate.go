package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/text"
)

// gateHook makes the CLI ask before each tool use. Its flags alone would let Claude read past
// chats and the user's additional directories, and run what the user's own rules allow.
const gateHook = `{"PreToolUse":[{"hookCallbackIds":["gate"]}]}`

// AnswerTool is the tool that --json-schema adds.
const AnswerTool = "StructuredOutput"

var writingTools = []string{"Edit", "Write", "NotebookEdit"}

// toolUse is what Claude wants to do.
type toolUse struct {
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	Cwd   string          `json:"cwd"`
}

type toolInput struct {
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Path         string `json:"path"`
	Pattern      string `json:"pattern"`
	Command      string `json:"command"`
	URL          string `json:"url"`
	Query        string `json:"query"`
}

// input matches keys exactly, as the CLI does. A struct alone would let "FILE_PATH" stand in for
// "file_path", and the gate would judge another file than the one that is read.
func (u toolUse) input() (toolInput, error) {
	var fields map[string]json.RawMessage
	var in toolInput
	err := json.Unmarshal(u.Input, &fields)
	for name, target := range map[string]*string{
		"file_path": &in.FilePath, "notebook_path": &in.NotebookPath, "path": &in.Path,
		"pattern": &in.Pattern, "command": &in.Command, "url": &in.URL, "query": &in.Query,
	} {
		if raw, ok := fields[name]; ok {
			err = errors.Join(err, json.Unmarshal(raw, target))
		}
	}
	if u.Tool == "NotebookEdit" {
		in.FilePath = in.NotebookPath
	}
	return in, err
}

// gate judges the tool uses of one session.
type gate struct {
	policy *access.Policy
	// spills are the files in which the CLI keeps this session's long tool results until it exits.
	spills []string
}

var spillNotice = regexp.MustCompile(`\A<persisted-output>\n.* saved to: (.+)\n`)

// observe believes a notice only if the file is named after the tool use, which no earlier one is.
func (g *gate) observe(e *Event) {
	for _, b := range e.Message.Content {
		if notice := spillNotice.FindStringSubmatch(b.Content); notice != nil && filepath.Base(notice[1]) == b.ToolUseID+".txt" {
			g.spills = append(g.spills, notice[1])
		}
	}
}

// judge tells why a tool use is denied. What it does not understand, it denies.
func (g *gate) judge(use toolUse) error {
	policy := g.policy
	if use.Tool == AnswerTool {
		return nil
	}
	in, err := use.input()
	if err != nil || !slices.Contains(Tools(policy.Settings), use.Tool) {
		return access.ErrNotAllowed
	}
	cwd := cmp.Or(use.Cwd, policy.Project)
	readable := func(path string) error {
		if _, err := policy.Readable(path); err != nil && !slices.Contains(g.spills, path) {
			return err
		}
		return nil
	}
	switch {
	case use.Tool == "Read":
		return judgePath(cwd, in.FilePath, readable)
	case use.Tool == "Grep":
		return judgePath(cwd, in.Path, readable)
	case use.Tool == "Glob":
		base, below := doublestar.SplitPattern(filepath.ToSlash(in.Pattern))
		if strings.Contains(below, "../") {
			return access.ErrOutside
		}
		return cmp.Or(judgePath(cwd, in.Path, readable), judgePath(absolute(cwd, in.Path), base, readable))
	case slices.Contains(writingTools, use.Tool):
		return judgePath(cwd, in.FilePath, policy.Writable)
	case use.Tool == "Bash":
		return policy.Runnable(in.Command)
	case use.Tool == "WebFetch":
		return policy.Fetchable(in.URL)
	}
	return nil // Any other tool is in Tools only because an --allow rule admits all its uses.
}

// judgePath checks both meanings of "link/..": with the link followed first, and without.
func judgePath(cwd, path string, check func(string) error) error {
	path = absolute(cwd, path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil && strings.Contains(path, "..") {
		if err := check(resolved); err != nil {
			return err
		}
	}
	return check(filepath.Clean(path))
}

func absolute(cwd, path string) string {
	if path = config.ExpandHome(strings.TrimSpace(path)); filepath.IsAbs(path) {
		return path
	}
	if strings.HasPrefix(filepath.ToSlash(path), "/") { // On Windows, the root of the current drive.
		return filepath.VolumeName(cwd) + path
	}
	return cwd + string(filepath.Separator) + path
}

// subject is the file, pattern, command or address of a tool use, on one short line.
func (u toolUse) subject(policy *access.Policy) string {
	in, _ := u.input() // A malformed use has no subject to show.
	if in.FilePath != "" {
		return text.Clip(policy.Name(filepath.Clean(absolute(policy.Project, in.FilePath))), 300)
	}
	subject := cmp.Or(in.Command, in.URL, in.Query, in.Pattern)
	if in.Path != "" {
		subject += " in " + policy.Name(in.Path)
	}
	return text.Clip(policy.Redact(subject), 200)
}
