package access

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"claudecode-mcp/internal/access/rule"
	"claudecode-mcp/internal/paths"
)

// world is a folder with a home, a project and an added folder in it. $ in a test's text stands for it.
type world struct {
	t   *testing.T
	top string
}

func newWorld(t *testing.T, files map[string]string) world {
	t.Helper()
	top, err := paths.Real(t.TempDir())
	w := world{t, top}
	w.must(err)
	t.Setenv("HOME", w.fill("$/home"))
	t.Setenv("USERPROFILE", w.fill("$/home"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	for _, name := range []string{"project/a.txt", "project/docs/a.md", "extra/b.txt", "outside/s.txt", "home/notes.txt"} {
		w.write(name, "text")
	}
	for name, content := range files {
		w.write(name, content)
	}
	return w
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w world) fill(s string) string { return strings.ReplaceAll(s, "$/", filepath.ToSlash(w.top)+"/") }

func (w world) path(name string) string { return filepath.Join(w.top, name) }

// write makes a link for content that starts with "-> ".
func (w world) write(name, content string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	target, isLink := strings.CutPrefix(w.fill(content), "-> ")
	if !isLink {
		w.must(os.WriteFile(w.path(name), []byte(target), 0o600))
		return
	}
	if err := os.Symlink(target, w.path(name)); err != nil || !paths.Exists(w.path(name)) {
		w.t.Skip("this system makes no symbolic links")
	}
}

func (w world) policy(settings Settings, allow ...string) *Policy {
	settings.Project = w.path(cmp.Or(settings.Project, "project"))
	settings.Level = cmp.Or(settings.Level, Read)
	settings.AddDirs = []string{w.path("extra")}
	for _, written := range allow {
		rule, err := ParseAllowRule(written)
		w.must(err)
		settings.Allow = append(settings.Allow, rule)
	}
	policy, err := Load(settings)
	w.must(err)
	return policy
}

// use reads "Tool {json}", or "Tool text" for the tool's main argument.
func (w world) use(written string) Use {
	name, input, _ := strings.Cut(w.fill(written), " ")
	if strings.HasPrefix(input, `{"`) {
		return Use{Tool: name, Input: json.RawMessage(input)}
	}
	encoded, err := json.Marshal(map[string]string{cmp.Or(tools[name].file, tools[name].subject, "x"): input})
	w.must(err)
	return Use{Tool: name, Input: encoded}
}

const (
	admitted   = ""
	outside    = "outside the project"
	notAllowed = "no --access or --allow setting"
	notPlain   = "only one plain command"
	configured = "own configuration"
	private    = "login or past chats"
)

func denying(rules ...string) string {
	list, _ := json.Marshal(rules)
	return `{"permissions":{"deny":` + string(list) + `}}`
}

type verdictCase struct {
	settings Settings
	allow    []string
	files    map[string]string
	// uses maps each to a part of the reason for its denial.
	uses map[string]string
}

var verdictCases = map[string]verdictCase{
	"the defaults": {uses: map[string]string{
		"Read a.txt":                            admitted,
		"Read $/extra/b.txt":                    admitted,
		"Read ../outside/s.txt":                 outside,
		"Read  ../outside/s.txt ":               outside,
		"Read ~/notes.txt":                      outside,
		"Read $/project-2/a.txt":                outside,
		`Read {"file_path":1}`:                  "malformed",
		`Read {"file_path":"a.txt"`:             "malformed",
		"mcp__repo__grep word":                  admitted,
		`mcp__repo__grep {"path":".."}`:         outside,
		"mcp__repo__glob **/*.go":               admitted,
		"mcp__repo__glob ../outside/*":          outside,
		"mcp__repo__glob $/outside/*":           outside,
		"mcp__repo__glob */../../outside/*":     outside,
		"mcp__repo__glob {docs,../outside}/*":   outside,
		`mcp__repo__glob {"path":"../outside"}`: outside,
		"Grep word":                             notAllowed,
		"Glob *":                                notAllowed,
		"Write a.txt":                           notAllowed,
		"Bash ls":                               notAllowed,
		"WebFetch https://example.com":          notAllowed,
		"mcp__theirs__tool x":                   notAllowed,

		`Read {"file_path":"../outside/s.txt","FILE_PATH":"a.txt"}`: outside,
	}},
	"no access": {settings: Settings{Level: None}, uses: map[string]string{"Read a.txt": notAllowed, "mcp__repo__grep x": notAllowed}},
	"links": {
		settings: Settings{Level: Edit},
		files: map[string]string{
			"project/out": "-> ../outside", "project/in": "-> docs", "project/dangling": "-> ../outside/new",
			"project/.codex/a": "", "project/alias": "-> .codex", "project/.opencode": "-> linked",
		},
		uses: map[string]string{
			"Read in/a.md":               admitted,
			"Read out/s.txt":             outside,
			"Read out/../home/notes.txt": outside,
			"Write out/new":              outside,
			"Write dangling":             "leads nowhere",
			"Write alias/config.toml":    configured,
			"Write linked/a":             configured,
		},
	},
	"edits": {settings: Settings{Level: Edit}, uses: map[string]string{
		"Edit a.txt":                      admitted,
		"Write src/new.go":                admitted,
		"Write .gitignore":                admitted,
		"Write ../outside/new":            outside,
		"Write $/extra/b.txt":             outside,
		"Write .git/hooks/pre-commit":     configured,
		"Write .claude/commands/x.md":     configured,
		"Write sub/.Gemini/settings.json": configured,
		"Write .mcp.json.":                configured,
		"Write opencode.json":             configured,
		"NotebookEdit a.ipynb":            notAllowed,
		"Bash rm a.txt":                   notAllowed,
	}},
	"an Edit rule": {allow: []string{"Edit(docs/**)", "Edit(*.log)"}, uses: map[string]string{
		"Write docs/new.md":      admitted,
		"Edit deep/down/a.log":   admitted,
		"Write src/docs/new.md":  notAllowed,
		"Edit a.txt":             notAllowed,
		"Write docs/.claude/x":   configured,
		"Write $/extra/docs/new": outside,
	}},
	"a notebook rule": {allow: []string{"NotebookEdit"}, uses: map[string]string{
		"NotebookEdit a.ipynb":    admitted,
		"NotebookEdit ../a.ipynb": outside,
	}},
	"PowerShell": {allow: []string{"PowerShell(go test:*)"}, uses: map[string]string{
		`PowerShell go test .\store -run 'A B'`: admitted,
		"PowerShell go vet":                     notAllowed,
		"PowerShell go test; rm a":              notPlain,
		"PowerShell go test (rm a)":             notPlain,
		`PowerShell go test "$(rm a)"`:          notPlain,
		"PowerShell go test\rrm a":              notPlain,
		"PowerShell go test > a":                notPlain,
	}},
	"commands": {allow: []string{"Bash(go test:*)", "Bash(make lint)", "Bash(* --help)"}, uses: map[string]string{
		"Bash go test":                   admitted,
		"Bash  go test ./... ":           admitted,
		`Bash go test -run "a b" 'c|$d'`: admitted,
		`Bash go test a\;b \$c`:          admitted,
		"Bash make lint":                 admitted,
		"Bash make lint # why":           admitted,
		"Bash make lint all":             notAllowed,
		"Bash go testing":                notAllowed,
		"Bash rm a.txt # --help":         notAllowed,
		"Bash X=1 go test":               notAllowed,
		"Bash go test; rm a":             notPlain,
		"Bash go test && rm a":           notPlain,
		"Bash go test | sh":              notPlain,
		"Bash go test &":                 notPlain,
		"Bash go test\nrm a":             notPlain,
		"Bash go test $(rm a)":           notPlain,
		`Bash go test "$(rm a)"`:         notPlain,
		"Bash go test `rm a`":            notPlain,
		"Bash go test $HOME":             notPlain,
		"Bash go test $=x":               notPlain,
		`Bash go test $'\x3b'`:           notPlain,
		"Bash go test >a":                notPlain,
		"Bash go test <(rm a)":           notPlain,
		"Bash go test *(e:rm:)":          notPlain,
		"Bash (go test)":                 notPlain,
		"Bash go test 'open":             notPlain,
	}},
	"any command": {allow: []string{"Bash"}, uses: map[string]string{"Bash a | b > c": admitted, "Read ../outside/s.txt": outside}},
	"the web": {allow: []string{"WebFetch(domain:*.Example.com)", "WebSearch"}, uses: map[string]string{
		"WebFetch https://docs.example.com/a":             admitted,
		"WebFetch https://docs.example.com@a.invalid/":    notAllowed,
		"WebFetch https://docs.example.com.other.invalid": notAllowed,
		"WebFetch ://":       "malformed",
		"WebSearch anything": admitted,
	}},
	"deny and ask rules": {
		settings: Settings{Level: Edit},
		files: map[string]string{
			"project/.claude/settings.json":       denying("Read(/docs)", "Read(*.log)", "Read(!open.log)", "Edit(frozen/**)", "Read(build/)", "Read()"),
			"project/.claude/settings.local.json": `{"permissions":{"ask":["Read(asked.txt)"]}}`,
			"home/.claude/settings.json":          denying("Read(~/../extra/b.txt)", "Read(//**/users.txt)"),
			"project/build":                       "a file",
		},
		uses: map[string]string{
			"Read docs/a.md":                  "rule Read(/docs)",
			"Read DOCS/a.md":                  "rule Read(/docs)",
			"Write docs/new.md":               "rule Read(/docs)",
			"Read sub/docs/a.md":              admitted,
			"Read sub/a.log":                  "rule Read(*.log)",
			"Read $/extra/a.log":              "rule Read(*.log)",
			"Read open.log":                   admitted,
			"Read build":                      admitted,
			"Read sub/build/a":                "rule Read(build/)",
			"Read frozen/a":                   admitted,
			"Write frozen/a":                  "rule Edit(frozen/**)",
			"Read asked.txt":                  "rule Read(asked.txt)",
			"Read users.txt":                  "rule Read(//**/users.txt)",
			`mcp__repo__grep {"path":"docs"}`: "rule Read(/docs)",
		},
	},
	"secrets": {
		settings: Settings{Level: Edit},
		allow:    []string{"Read(opened.env)"},
		files:    map[string]string{"project/.env": "", "project/key.txt": keyFile, "project/credentials/a.go": "", "project/opened.env": keyFile},
		uses: map[string]string{
			"Read .env":                       aSecret,
			"Read key.txt":                    "holds a key or a token",
			"Read .git/config":                aSecret,
			"Read $/extra/id_rsa":             aSecret,
			`mcp__repo__grep {"path":".env"}`: aSecret,
			`mcp__repo__grep {"path":".git"}`: aSecret,
			"mcp__repo__glob .git/*":          aSecret,
			"Edit .env":                       aSecret,
			"Edit key.txt":                    aSecret,
			`Write {"file_path":"b.txt","content":"[masked GitHub token 3fa1]"}`:  "marker of a masked secret",
			`Edit {"file_path":"a.txt","new_string":"[masked private key 3fa1]"}`: "marker of a masked secret",
			"Write new.env":                          admitted,
			"Read opened.env":                        admitted,
			"Read .env.example":                      admitted,
			`mcp__repo__grep {"path":"credentials"}`: admitted,
		},
	},
	"what steers an agent": {settings: Settings{Level: Edit}, allow: []string{"Edit(AGENTS.md)", "Edit(.roo/**)"}, uses: map[string]string{
		"Write .roo/mcp.json":            configured,
		"Write .cursorrules":             configured,
		"Write api/CLAUDE.md":            configured,
		"Write .github/hooks/a.json":     configured,
		"Write AGENTS.md":                admitted,
		"Write .github/workflows/ci.yml": admitted,
	}},
	"another worktree": {
		settings: Settings{Level: Edit},
		files: map[string]string{
			"project/.git/HEAD": "", "project/.claude/settings.json": denying("Read(/docs)"),
			"project/.git/worktrees/t/gitdir": "$/tree/.git", "project/.git/worktrees/t/commondir": "../..",
			"tree/.git": "gitdir: $/project/.git/worktrees/t", "tree/.claude/settings.json": denying("Read(/theirs)"),
			"project/.git/worktrees/claimed/gitdir": "$/outside/.git", "project/.git/worktrees/claimed/commondir": "../..",
		},
		uses: map[string]string{
			"Read $/tree/a.txt":     admitted,
			"Read $/tree/docs/a.md": "rule Read(/docs)",
			"Read $/tree/theirs":    "rule Read(/theirs)",
			"Read $/tree/.env":      aSecret,
			"Write $/tree/a.txt":    outside,
			"Read $/outside/s.txt":  outside,
		},
	},
	"rules for the CLI's own searches": {
		files: map[string]string{"project/.claude/settings.json": denying("Grep(docs)", "Glob")},
		uses: map[string]string{
			`mcp__repo__grep {"path":"docs"}`: "rule Grep(docs)",
			"mcp__repo__grep word":            admitted,
			"mcp__repo__glob *":               "rule Glob",
			"Read docs/a.md":                  admitted,
		},
	},
	"a rule for a whole tool": {
		files: map[string]string{"project/.claude/settings.json": denying("Re*")},
		uses:  map[string]string{"Read a.txt": "rule Re*"},
	},
	"rules from above the project": {
		settings: Settings{Project: "project/docs"},
		files:    map[string]string{"project/.git/HEAD": "", "project/.claude/settings.json": denying("Read(docs/a.md)")},
		uses:     map[string]string{"Read a.md": "rule Read(docs/a.md)", "Read b.md": admitted},
	},
	"the home folder as the project": {settings: Settings{Project: "home"}, uses: map[string]string{
		"Read notes.txt":                     admitted,
		"Read .claude.json":                  private,
		"Read .claude/.credentials.json":     private,
		"Read .claude/projects/x/chat.jsonl": private,
		"Read .claude/history.jsonl":         private,
	}},
}

func TestVerdicts(t *testing.T) {
	for name, c := range verdictCases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.files)
			gate := NewGate(w.policy(c.settings, c.allow...))
			for use, reason := range c.uses {
				checkDenial(t, use, gate.Judge(t.Context(), w.use(use)).Denial, reason)
			}
		})
	}
}

func checkDenial(t *testing.T, what string, denial error, reason string) {
	t.Helper()
	if denial == nil && reason != admitted {
		t.Errorf("%q is admitted, want %q", what, reason)
	}
	if denial != nil && (reason == admitted || !strings.Contains(denial.Error(), reason)) {
		t.Errorf("%q is denied as %q, want %q", what, denial, reason)
	}
}

func TestActivities(t *testing.T) {
	w := newWorld(t, map[string]string{"home/.claude/settings.json": `{"env":{"MY_TOKEN":"hunter2hunter2"}}`})
	gate := NewGate(w.policy(Settings{}))
	for use, want := range map[string]string{
		"Read $/project/docs/a.md":                      "Reading docs/a.md",
		`mcp__repo__grep {"pattern":"x","path":"docs"}`: "Searching for x in docs",
		"Bash login hunter2hunter2":                     "Running login [redacted]",
		"Novelty x":                                     "Using Novelty",
	} {
		if got := gate.Activity(w.use(use)); got != want {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}

func TestForeignRules(t *testing.T) {
	w := newWorld(t, map[string]string{
		"home/.claude/settings.json":          `{"permissions":{"deny":["Read(native)"],"ask":["WebFetch"]}}`,
		"project/.claude/settings.json":       denying("Read(/a[1])"),
		"project/.claude/settings.local.json": denying("Read(*.log)", "Read(!open.log)"),
	})
	want := []string{"Read(*.log)", "Read(!open.log)", strings.Replace(rule.ReadOf(w.path("project/a")).String(), ")", "[1])", 1), "WebFetch"}
	if got := w.policy(Settings{}).ForeignRules(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBrokenSettingsFail(t *testing.T) {
	for content, reason := range map[string]string{
		"{\n,}":                        "line 2 is not valid JSON",
		`{"permissions":{"deny":"x"}}`: "permissions.deny has a value of the wrong type",
		`[]`:                           "not a JSON object",
		denying("Read(x"):              "is malformed",
		"":                             admitted,
	} {
		w := newWorld(t, map[string]string{"project/.claude/settings.json": content + " \n"})
		_, err := Load(Settings{Project: w.path("project")})
		checkDenial(t, content, err, reason)
	}
}
