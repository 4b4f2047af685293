// Package access decides what may be touched. One policy judges both the files that a caller
// attaches and the tools that Claude uses.
package access

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// The reasons for a refusal that callers tell apart.
var (
	ErrOutside = errors.New("it is outside the project")
	ErrDenied  = errors.New("it is denied")
)

// Policy is what the settings allow at the time of one call.
type Policy struct {
	Settings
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

// Lineage lists the folders whose instructions and rules count, from the git root down to the
// project. A repository of dotfiles does not make the home folder part of every project.
func (p *Policy) Lineage() []string {
	if p.Project == "" {
		return nil
	}
	dirs := []string{p.Project}
	root := git.Root(p.Project)
	if root == "" || paths.TooWide(root) {
		return dirs
	}
	for dir := p.Project; dir != root; {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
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

// Name is a path as it is shown to callers and to Claude.
func (p *Policy) Name(path string) string {
	if inside, ok := paths.Within(p.Project, path); ok {
		return inside
	}
	return filepath.ToSlash(path)
}

// Redact blanks the credentials in a message, those from the Claude settings too.
func (p *Policy) Redact(message string) string {
	return fault.Redact(message, append(os.Environ(), p.env...))
}

func (p *Policy) locate(path string) (Place, error) {
	if !filepath.IsAbs(path) && p.Project == "" {
		return Place{Name: path}, ErrOutside
	}
	path = paths.From(p.Project, path)
	place := Place{Name: p.Name(path), Path: path, Real: path}
	resolved, err := paths.Resolve(path)
	if err != nil {
		return place, err
	}
	place.Real = resolved
	for _, root := range p.Roots() {
		if paths.Holds(root, resolved) {
			place.Root = root
			break
		}
	}
	linkedIntoProject := !paths.Holds(p.Project, path) && paths.Holds(p.Project, resolved)
	if linkedIntoProject {
		place.Name = p.Name(resolved)
	}
	return place, nil
}
