// Package layouts is a table of projects with instructions. A unit test holds the loader against it,
// and a contract test the real CLI.
package layouts

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Layout is files below a folder that has the home in "home", and the project in "top/project".
type Layout struct {
	// Files maps each path to its content, or to "-> target" for a link. A path that starts with none
	// of those folders is in the project.
	Files map[string]string
	// Want are the words in capitals that Claude is given once it has read Read.
	Want string
	// Oldest, if set, is what the oldest CLI that we accept loads by itself. The server gives Want there too.
	Oldest string
}

// Read is the file of the project that Claude reads, or is sent.
const Read = "api/v1/a.go"

func rule(paths, word string) string { return "---\npaths: " + paths + "\n---\n" + word }

// All maps a name to each.
var All = map[string]Layout{
	"folders": {Want: "W_ABOVE W_API W_DOT W_LOCAL W_ROOT W_USER W_V1", Files: map[string]string{
		"home/.claude/CLAUDE.md": "W_USER", "top/CLAUDE.md": "W_ABOVE", "CLAUDE.md": "W_ROOT", ".claude/CLAUDE.md": "W_DOT",
		"AGENTS.md": "W_SHADOWED", "api/CLAUDE.md": "W_API", "api/CLAUDE.local.md": "W_LOCAL", "api/v1/.claude/CLAUDE.md": "W_V1", "web/CLAUDE.md": "W_WEB",
	}},
	"AGENTS.md":                          {Want: "W_API W_ROOT", Files: map[string]string{"AGENTS.md": "W_ROOT", "api/AGENTS.md": "W_API", "web/AGENTS.md": "W_WEB"}},
	"AGENTS.md beside .claude/CLAUDE.md": {Want: "W_DOT", Files: map[string]string{"AGENTS.md": "W_SHADOWED", ".claude/CLAUDE.md": "W_DOT"}},
	"rules": {Want: "W_ALWAYS W_BARE W_BRACES W_COMMAS W_CRLF W_FOLDER W_LIST W_NAME W_NESTED W_USERALL W_USERGO", Files: map[string]string{
		"home/.claude/rules/go.md":     rule(`"**/*.go"`, "W_USERGO"),
		"home/.claude/rules/py.md":     rule(`"**/*.py"`, "W_USERPY"),
		"home/.claude/rules/all.md":    "W_USERALL",
		".claude/rules/deep/always.md": "---\ndescription: W_FRONTMATTER\n---\nW_ALWAYS",
		".claude/rules/notes.txt":      "W_NOTMARKDOWN",
		".claude/rules/py.md":          rule(`["**/*.py"]`, "W_PYTHON"),
		".claude/rules/list.md":        rule("\n  - \"web/**\"\n  - \"api/**/*\"", "W_LIST"),
		".claude/rules/bare.md":        rule("**/*.go", "W_BARE"),
		".claude/rules/braces.md":      rule(`"api/**/*.{py,go}"`, "W_BRACES"),
		".claude/rules/commas.md":      rule("web/**, api/**", "W_COMMAS"),
		".claude/rules/name.md":        rule(`"*.go"`, "W_NAME"),
		".claude/rules/folder.md":      rule("api/v1", "W_FOLDER"),
		".claude/rules/anchored.md":    rule("v1/a.go", "W_ANCHORED"),
		".claude/rules/crlf.md":        "---\r\npaths: api/**\r\n---\r\nW_CRLF",
		".claude/rules/crlf-not.md":    "---\r\npaths: web/**\r\n---\r\nW_CRLFNOT",
		"api/.claude/rules/nested.md":  rule("v1/*.go", "W_NESTED"),
	}},
	"linked rules": {Want: "W_LINKED", Files: map[string]string{".claude/rules": "-> ../shared", "shared/a.md": "W_LINKED", "shared/loop": "-> ."}},
	"imports": {Want: "W_ANCHOR W_BOLD W_ITEM W_PAREN W_SPACED W_STOP W_UNDERSCORE", Oldest: "W_ANCHOR W_BOLD W_ITEM W_SPACED W_UNDERSCORE", Files: map[string]string{
		"CLAUDE.md": "**@docs/bold.md** (see @docs/paren.md) and @docs/anchor.md#part, @docs/under_score_d.md\n\nRead @docs/stop.md.\n\n- @docs/item.md\n- @docs/sp\\ aced.md\n\n" +
			"me@docs/mail.md `@docs/span.md`\n\n~~~\n@docs/tilde.md\n~~~\n\n```\n@docs/fence.md\n```\n\nText.\n\n    @docs/indented.md\n\n<!-- @docs/comment.md -->\n",
		"docs/bold.md": "W_BOLD", "docs/paren.md": "W_PAREN", "docs/anchor.md": "W_ANCHOR", "docs/under_score_d.md": "W_UNDERSCORE", "docs/stop.md": "W_STOP",
		"docs/item.md": "W_ITEM", "docs/sp aced.md": "W_SPACED", "docs/mail.md": "W_MAIL", "docs/span.md": "W_SPAN", "docs/tilde.md": "W_TILDE",
		"docs/fence.md": "W_FENCE", "docs/indented.md": "W_INDENTED", "docs/comment.md": "W_COMMENT",
	}},
	"hops": {Want: "W_1 W_2 W_3 W_4 W_HOME", Files: map[string]string{
		"CLAUDE.md": "@1.md", "1.md": "W_1 @2.md", "2.md": "W_2 @3.md @1.md", "3.md": "W_3 @4.md", "4.md": "W_4 @5.md", "5.md": "W_5",
		"home/.claude/CLAUDE.md": "@~/mine.md", "home/mine.md": "W_HOME",
	}},
	"comments": {Want: "W_AFTER W_INCODE W_KEPT", Files: map[string]string{
		"CLAUDE.md": "W_KEPT\n\n<!--\nW_LONG\n-->\n\n<!-- W_SHORT --> W_AFTER\n\n```\n<!-- W_INCODE -->\n```\n",
	}},
	"excludes": {Want: "W_ROOT", Files: map[string]string{
		"CLAUDE.md": "W_ROOT", "api/CLAUDE.md": "W_API", ".claude/rules/old/a.md": "W_OLD",
		"home/.claude/settings.json": `{"claudeMdExcludes":["**/api/CLAUDE.md"]}`, ".claude/settings.json": `{"claudeMdExcludes":["**/rules/old/**"]}`,
	}},
	"switched off": {Files: map[string]string{
		"CLAUDE.md": "W_ROOT", "home/.claude/CLAUDE.md": "W_USER", "home/.claude/settings.json": `{"env":{"CLAUDE_CODE_DISABLE_CLAUDE_MDS":"1"}}`,
	}},
}

// Write lays the files out below dir, and returns the home and the project, which is a repository's root.
func (l Layout) Write(dir string) (home, project string, err error) {
	home, project = filepath.Join(dir, "home"), filepath.Join(dir, "top", "project")
	err = errors.Join(os.MkdirAll(home, 0o700), write(filepath.Join(project, Read), "package a"), write(filepath.Join(project, ".git", "HEAD"), ""))
	for name, content := range l.Files {
		base := project
		if strings.HasPrefix(name, "home/") || strings.HasPrefix(name, "top/") {
			base = dir
		}
		err = errors.Join(err, write(filepath.Join(base, name), content))
	}
	return home, project, err
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if target, isLink := strings.CutPrefix(content, "-> "); isLink {
		return os.Symlink(target, path)
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

var word = regexp.MustCompile(`W_[A-Z0-9]+`)

// Words lists those of the layouts that a text holds, sorted, each as often as it stands there.
func Words(text string) string {
	return strings.Join(slices.Sorted(slices.Values(word.FindAllString(text, -1))), " ")
}
