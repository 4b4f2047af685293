// Package instructions finds the CLAUDE.md files and rules that Claude is to follow.
package instructions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const (
	maxInstructionBytes = 1 << 20
	maxImportDepth      = 5
)

var (
	markdownCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	importMark   = regexp.MustCompile(`(?:^|\s)@((?:\\ |[^\s#])+)`)
)

// instructions collects a project's CLAUDE.md files. The CLI reads them only together with the
// project's hooks, which is to say, only for a trusted project.
type instructions struct {
	policy  *access.Policy
	root    string
	seen    map[string]bool
	text    strings.Builder
	skipped []string
}

// Load returns the text for the system prompt, and the files that it had to skip.
func Load(policy *access.Policy) (string, []string) {
	lineage := policy.Lineage()
	if len(lineage) == 0 || policy.TrustsProject() {
		return "", nil
	}
	in := &instructions{policy: policy, root: lineage[0], seen: map[string]bool{}}
	for _, dir := range lineage {
		plain := in.add(filepath.Join(dir, "CLAUDE.md"), 0)
		inDotClaude := in.add(filepath.Join(dir, ".claude", "CLAUDE.md"), 0)
		if !plain && !inDotClaude {
			in.add(filepath.Join(dir, "AGENTS.md"), 0)
		}
		if rules := filepath.Join(dir, ".claude", "rules"); in.resolve(rules) != "" {
			names, _ := doublestar.Glob(os.DirFS(rules), "**/*.md", doublestar.WithNoFollow()) // The pattern is valid.
			for _, name := range names {
				in.add(filepath.Join(rules, name), 0)
			}
		}
		in.add(filepath.Join(dir, "CLAUDE.local.md"), 0)
	}
	if in.text.Len() == 0 {
		return "", in.skipped
	}
	return "The project's instructions follow. Keep to them." + in.text.String(), in.skipped
}

// add takes in a file and what it imports with @path, and reports whether it is now included.
func (in *instructions) add(path string, depth int) bool {
	resolved := in.resolve(path)
	if resolved == "" || in.seen[resolved] {
		return resolved != ""
	}
	in.seen[resolved] = true
	content, err := text.ReadFile(resolved, max(0, maxInstructionBytes-in.text.Len()))
	if _, inProject := paths.Within(in.policy.Project, resolved); err == nil {
		switch {
		case in.isSecret(resolved, content):
			err = access.ErrSecret
		case !inProject && !strings.EqualFold(filepath.Ext(resolved), ".md"):
			err = errors.New("from above the project, only Markdown is read")
		}
	}
	if err != nil {
		if !paths.IsDir(resolved) { // "@src" may be mere prose.
			in.skipped = append(in.skipped, fmt.Sprintf("%s (%v)", in.policy.Name(path), err))
		}
		return false
	}
	fmt.Fprintf(&in.text, "\n\nContents of %s:\n\n%s", path, strings.TrimSpace(string(content)))
	if depth < maxImportDepth {
		for _, mark := range importMark.FindAllStringSubmatch(markdownCode.ReplaceAllString(string(content), ""), -1) {
			target := strings.ReplaceAll(mark[1], `\ `, " ")
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(resolved), target)
			}
			in.add(target, depth+1)
		}
	}
	return true
}

// resolve returns the real path, or "" if it is missing, denied, git's own or outside the repository.
func (in *instructions) resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	inside, ok := paths.Within(in.root, resolved)
	if err != nil || !ok || strings.HasPrefix(strings.ToLower(inside), ".git/") || in.isDenied(path) {
		return ""
	}
	return resolved
}

func (in *instructions) isDenied(path string) bool {
	_, err := in.policy.Tracked(path)
	return errors.Is(err, access.ErrDenied)
}

func (in *instructions) isSecret(path string, content []byte) bool {
	place, err := in.policy.Tracked(path)
	return err != nil || in.policy.ScreenContent(place, content) != nil
}
