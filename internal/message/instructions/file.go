package instructions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const (
	maxBytes = 1 << 20
	maxHops  = 4
	// anywhere is the file.limit of the user's own instructions, whose imports may lie anywhere.
	anywhere = ""
)

var (
	errTooMuch  = fmt.Errorf("all instructions together may have %s", text.Size(maxBytes))
	errLeadsOut = errors.New("it lies outside the repository")
)

// file is a file of instructions that the policy has admitted.
type file struct {
	document
	path string
	real string
	// limit is the folder that its imports may not leave.
	limit string
}

// load adds a file and its imports, and reports whether there is such a file.
func (l *Loader) load(path, limit string) bool {
	if f, ok := l.read(path, limit); ok {
		l.add(f, "", 0)
	}
	return l.resolve(path, limit) != ""
}

func (l *Loader) loadRules(dir, base, limit string) {
	resolved := l.resolve(dir, limit)
	if resolved == "" || l.seen[resolved] { // A link may lead back.
		return
	}
	l.seen[resolved] = true
	entries, _ := os.ReadDir(resolved) // A file called rules holds none.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if paths.IsDir(path) {
			l.loadRules(path, base, limit)
			continue
		}
		l.loadRule(path, base, limit)
	}
}

func (l *Loader) loadRule(path, base, limit string) {
	if filepath.Ext(path) != ".md" {
		return
	}
	f, ok := l.read(path, limit)
	if ok && f.globs == nil {
		l.add(f, "", 0)
	} else if ok {
		l.waiting = append(l.waiting, rule{f, base})
	}
}

func (l *Loader) add(f file, scope string, hops int) {
	if l.seen[f.real] {
		return
	}
	l.seen[f.real] = true
	if l.size+len(f.text) > maxBytes {
		l.skip(f.path, errTooMuch)
		return
	}
	l.size += len(f.text)
	if f.text != "" {
		fmt.Fprintf(&l.fresh, "\n\nContents of %s%s:\n\n%s", f.path, scope, f.text)
	}
	if hops == maxHops {
		return
	}
	for _, target := range f.imports {
		path := paths.From(filepath.Dir(f.real), paths.ExpandHome(target))
		if imported, ok := l.read(path, f.limit); ok {
			l.add(imported, "", hops+1)
		}
	}
}

// read reports false for a file that is missing, has been added, or may not be.
func (l *Loader) read(path, limit string) (file, bool) {
	resolved := l.resolve(path, limit)
	if resolved == "" || l.seen[resolved] || paths.IsDir(resolved) { // "@src" may be mere prose.
		return file{}, false
	}
	doc, err := l.document(path, resolved, limit)
	if err != nil {
		l.seen[resolved] = true
		l.skip(path, err)
		return file{}, false
	}
	return file{doc, path, resolved, limit}, true
}

func (l *Loader) document(path, resolved, limit string) (document, error) {
	place, err := l.policy.AdmitInstructions(path)
	if err != nil {
		return document{}, err
	}
	isMarkdown := strings.EqualFold(filepath.Ext(resolved), ".md")
	if limit != anywhere && !isMarkdown && !paths.Holds(l.policy.Project, resolved) {
		return document{}, errors.New("from above the project, only Markdown is read")
	}
	content, err := l.content(place, resolved)
	if errors.Is(err, text.ErrTooLong) {
		return document{}, errTooMuch
	}
	if err != nil {
		return document{}, err
	}
	content, replaced := text.Repair(content)
	l.changed.AddChanges(l.policy.Name(path), excerpt.Cleaner{BadBytes: replaced, Masked: secret.HasMarker(content)})
	return parse(content)
}

func (l *Loader) skip(path string, why error) {
	if note := fmt.Sprintf("%s (%v)", l.policy.Name(path), why); !slices.Contains(l.skipped, note) {
		l.skipped = append(l.skipped, note)
	}
}

// resolve returns the real path, or "" if it is missing, outside limit, git's own, denied or excluded.
func (l *Loader) resolve(path, limit string) string {
	resolved := l.locate(path)
	if resolved == "" {
		return ""
	}
	if limit != anywhere && !paths.Holds(limit, resolved) {
		if !l.seen[resolved] && paths.IsFile(resolved) {
			l.skip(path, errLeadsOut)
		}
		return ""
	}
	_, err := l.policy.AdmitInstructions(path)
	if errors.Is(err, access.ErrDenied) || secret.InGitDir(strings.TrimPrefix(resolved, limit)) {
		return ""
	}
	isExcluded := func(glob string) bool {
		matches := func(path string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path)) }
		return matches(path) || matches(resolved)
	}
	if !paths.IsDir(resolved) && slices.ContainsFunc(l.excludes, isExcluded) {
		return ""
	}
	return resolved
}
