// Package history is Claude's git tool: the log, diffs, blame, and files at any revision, with no shell.
// The access policy binds it at every revision, and no argument can become an option of git's.
package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/change"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/wire"
)

// maxOutputBytes stays below the size at which the CLI moves a result to a file.
const maxOutputBytes = 40_000

// Declaration is paid for in every call, so it is short.
var Declaration = wire.Tool{
	Server: "repo",
	Name:   "git",
	Description: "Read git history. log: commits, of a file or lines if path is given. diff: a change. " +
		"show: a file at rev. blame: who last changed each line. grep: search the files at rev. " +
		"Secret and denied files are withheld.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"action":{"type":"string","enum":["log","diff","show","blame","grep"]},` +
		`"rev":{"type":"string","description":"A commit, branch or staged; default HEAD. log: also A..B. diff: HASH^! (one commit), A...B, since:REV"},` +
		`"path":{"type":"string","description":"File, file:10-40 or folder"},` +
		`"pattern":{"type":"string","description":"POSIX extended regex, for grep or log messages"}},` +
		`"required":["action"]}`),
}

// Tool serves one call.
type Tool struct {
	policy *access.Policy
	// opened holds each version of a file of which Claude has been given lines.
	opened sync.Map
}

// New binds the tool by a policy.
func New(policy *access.Policy) *Tool { return &Tool{policy: policy} }

// opening is a file's path, and the commit at which it was shown, or "" for its patch.
type opening struct{ path, commit string }

// Opened reports whether Claude has been given lines of a changed file's patch, or of its new version.
func (t *Tool) Opened(file change.File) bool {
	_, patch := t.opened.Load(opening{file.Path, ""})
	_, version := t.opened.Load(opening{file.Path, file.Commit})
	return patch || version
}

// PathIn is the absolute path that a use names, or "".
func (t *Tool) PathIn(input json.RawMessage) string {
	var q query
	if json.Unmarshal(input, &q) != nil || q.Path == "" {
		return ""
	}
	path, _, _ := excerpt.CutRange(q.Path) // Run reports a wrong range.
	return paths.From(t.policy.Project, path)
}

// query is one use of the tool.
type query struct {
	Action  string `json:"action"`
	Rev     string `json:"rev"`
	Path    string `json:"path"`
	Pattern string `json:"pattern"`

	*Tool `json:"-"`
	// lines is the range that Path had.
	lines excerpt.Range
}

// Run answers a use. Its error is for Claude to read.
func (t *Tool) Run(ctx context.Context, input json.RawMessage) (string, error) {
	q := query{Tool: t}
	if json.Unmarshal(input, &q) != nil {
		return "", errors.New("action, rev, path and pattern are strings")
	}
	q.Rev = strings.TrimSpace(q.Rev)
	if q.Action == "show" && q.Path == "" && strings.Contains(q.Rev, ":") {
		return "", errors.New("put the revision in rev, and the file in path")
	}
	var err error
	q.Path, q.lines, err = excerpt.CutRange(q.Path)
	if err != nil {
		return "", err
	}
	actions := map[string]func(context.Context) (string, error){"log": q.log, "diff": q.diff, "show": q.show, "blame": q.blame, "grep": q.grep}
	action := actions[q.Action]
	if action == nil {
		return "", errors.New("action is log, diff, show, blame or grep")
	}
	output, err := action(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(output, "Nothing."), nil
}

// pathspecs keep the brackets of app/[id] plain, and a leading colon too.
func (q query) pathspecs() []string {
	if q.Path == "" {
		return nil
	}
	if strings.Contains(q.Path, "*") {
		return []string{"::" + q.Path}
	}
	return []string{":(literal)" + q.Path}
}

// open returns the working tree that the path lies in, and the commit that rev names, or "" for the index.
func (q query) open(ctx context.Context) (scope *change.Scope, commit string, err error) {
	scope, err = change.NewScope(ctx, q.policy, q.pathspecs())
	if err != nil || q.Rev == "staged" {
		return scope, "", err
	}
	commit, err = change.Commit(ctx, scope.Repo, cmp.Or(q.Rev, "HEAD"))
	return scope, commit, err
}

// more tells how to go on in a file.
func (q query) more(from int) string {
	return fmt.Sprintf("[Cut. For more, use path %s:%d-]\n", q.Path, from)
}
