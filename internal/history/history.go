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
	// opened holds the path of each file whose content Claude has been given.
	opened sync.Map
}

// New binds the tool by a policy.
func New(policy *access.Policy) *Tool { return &Tool{policy: policy} }

// Opened reports whether Claude has been given any of a file's content.
func (t *Tool) Opened(path string) bool {
	_, opened := t.opened.Load(path)
	return opened
}

// query is one use of the tool.
type query struct {
	Action  string `json:"action"`
	Rev     string `json:"rev"`
	Path    string `json:"path"`
	Pattern string `json:"pattern"`

	policy *access.Policy
	// lines is the range that Path had.
	lines excerpt.Range
}

// Run answers a use. Its error is for Claude to read.
func (t *Tool) Run(ctx context.Context, input json.RawMessage) (string, error) {
	q := query{policy: t.policy}
	if json.Unmarshal(input, &q) != nil {
		return "", errors.New("action, rev, path and pattern are strings")
	}
	q.Rev = strings.TrimSpace(q.Rev)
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
	if q.Path != "" && q.Action != "log" && q.Action != "grep" {
		t.opened.Store(paths.From(t.policy.Project, q.Path), true)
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
