// Package access decides what may be touched. One policy judges both the files that a caller
// attaches and the tools that Claude uses.
package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
)

// The reasons for a refusal that callers tell apart.
var (
	ErrOutside = errors.New("it is outside the project")
	ErrDenied  = errors.New("it is denied")
)

// Policy is what the settings allow at the time of one call.
type Policy struct {
	*config.Settings
	// Sources are the settings files that were consulted, whether they exist or not.
	Sources []string

	lists []ruleList
	// env holds the variables that those files define.
	env []string
}

// Place is a path that the policy has resolved.
type Place struct {
	// Name is the path as it is shown: relative to the project if it lies inside.
	Name string
	// Path is absolute and as it was written. Real is the same with all links followed.
	Path, Real string
	// Root is the allowed folder that holds Real.
	Root string
}

// Roots are the folders that may be read.
func (p *Policy) Roots() []string {
	if p.Project == "" {
		return p.AddDirs
	}
	return append([]string{p.Project}, p.AddDirs...)
}

// Readable resolves a path, which need not exist, and tells why it may not be read.
func (p *Policy) Readable(path string) (Place, error) {
	place, err := p.locate(path)
	if err != nil {
		return place, err
	}
	if place.Root == "" {
		return place, ErrOutside
	}
	return place, p.denied("Read", place)
}

// Denied is Readable for a path whose content comes from elsewhere, such as git's history: only
// the deny rules count.
func (p *Policy) Denied(path string) error {
	place, _ := p.locate(path) // Where the links lead nowhere, the path as written is judged.
	return p.denied("Read", place)
}

// protected names what runs code or grants rights once a person or an agent opens the project.
var protected = []string{
	".git", ".claude", ".claude.json", ".mcp.json", ".codex", ".gemini", ".cursor",
	".opencode", "opencode.json", "opencode.jsonc", ".vscode", ".windsurf", ".zed",
}

// Writable tells why Claude may not change a file.
func (p *Policy) Writable(path string) error {
	place, err := p.Readable(path)
	if err != nil {
		return err
	}
	if place.Root != p.Project {
		return ErrOutside
	}
	if name := p.protection(place); name != "" {
		return fmt.Errorf("%s is git's or a coding agent's own configuration", name)
	}
	if p.Access != config.Edit && !p.allowsEdit(place) {
		return errors.New("no --access or --allow setting lets Claude change it")
	}
	return p.denied("Edit", place)
}

// protection returns the protected name that a place lies under, by its path or as a link's target.
func (p *Policy) protection(place Place) string {
	for _, path := range []string{place.Path, place.Real} {
		inside, _ := Within(p.Project, path)
		for part := range strings.SplitSeq(strings.ToLower(inside), "/") {
			// Windows ignores dots and spaces at the end of a name, and what follows a colon.
			if part, _, _ = strings.Cut(part, ":"); slices.Contains(protected, strings.TrimRight(part, ". ")) {
				return part
			}
		}
	}
	for _, name := range protected {
		// The link may still lead nowhere: the write would create its target.
		target, err := os.Readlink(filepath.Join(p.Project, name))
		if !filepath.IsAbs(target) {
			target = filepath.Join(p.Project, target)
		}
		target, _ = followLinks(target)
		if _, inside := Within(target, place.Real); err == nil && inside {
			return name
		}
	}
	return ""
}

// Name is a path as it is shown to callers and to Claude.
func (p *Policy) Name(path string) string {
	if inside, ok := Within(p.Project, path); ok {
		return inside
	}
	return filepath.ToSlash(path)
}

// Redact blanks the credentials in a message, those from the Claude settings too.
func (p *Policy) Redact(message string) string {
	return fault.Redact(message, append(os.Environ(), p.env...))
}

func (p *Policy) locate(path string) (Place, error) {
	if !filepath.IsAbs(path) {
		if p.Project == "" {
			return Place{Name: path}, ErrOutside
		}
		path = filepath.Join(p.Project, path)
	}
	path = filepath.Clean(path)
	place := Place{Name: p.Name(path), Path: path, Real: path}
	resolved, err := followLinks(path)
	if err != nil {
		return place, err
	}
	place.Real = resolved
	for _, root := range p.Roots() {
		if _, ok := Within(root, resolved); ok {
			place.Root = root
			break
		}
	}
	if _, ok := Within(p.Project, path); !ok && place.Root == p.Project && p.Project != "" {
		place.Name = p.Name(resolved)
	}
	return place, nil
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved, nil
	}
	if Exists(path) {
		return "", errors.New("it is a link that leads nowhere")
	}
	parent := filepath.Dir(path)
	if !Missing(err) || parent == path {
		return "", err
	}
	resolved, err = followLinks(parent)
	return filepath.Join(resolved, filepath.Base(path)), err
}

// Missing reports whether err says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether anything has this path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Within returns path relative to dir, with slashes, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	if dir == "" || err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}
