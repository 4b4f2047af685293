package access

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
)

// protected names what runs code or grants rights once a person or an agent opens the project.
var protected = []string{
	".git", ".claude", ".claude.json", ".mcp.json", ".codex", ".gemini", ".cursor",
	".opencode", "opencode.json", "opencode.jsonc", ".vscode", ".windsurf", ".zed",
}

// writable tells why Claude may not change a file.
func (p *Policy) writable(path string) error {
	place, err := p.Readable(path)
	if err != nil {
		return err
	}
	if place.Root != p.Project {
		return ErrOutside
	}
	if name := p.protection(place, protected); name != "" {
		return fmt.Errorf("%s is git's or a coding agent's own configuration", name)
	}
	if p.Level != Edit && !p.allowsEdit(place) {
		return errors.New("no --access or --allow setting lets Claude change it")
	}
	return p.denied("Edit", place)
}

func (p *Policy) allowsEdit(place Place) bool {
	if p.AllowsAll("Write") || p.AllowsAll("NotebookEdit") {
		return true
	}
	return p.allows("Edit", func(scope string) bool { return p.covers(scope, place.Real) })
}

// protection returns the one of names that a place lies under, by its path or as a link's target.
func (p *Policy) protection(place Place, names []string) string {
	for _, path := range []string{place.Path, place.Real} {
		inside, _ := paths.Within(p.Project, path)
		for part := range strings.SplitSeq(inside, "/") {
			if slices.Contains(names, plainName(part)) {
				return plainName(part)
			}
		}
	}
	for _, name := range names {
		target, err := os.Readlink(filepath.Join(p.Project, name))
		if err != nil {
			continue
		}
		// The link may still lead nowhere: the write would create its target.
		target, _ = paths.Resolve(paths.From(p.Project, target))
		if paths.Holds(target, place.Real) {
			return name
		}
	}
	return ""
}

// plainName undoes what some disks ignore: letter case, and on Windows dots and spaces at the end
// of a name, and what follows a colon.
func plainName(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	return strings.TrimRight(name, ". ")
}
