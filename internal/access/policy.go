// Package access decides what may be touched. One policy judges both the files that a caller
// attaches and the tools that Claude uses.
package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/secret"
)

// The reasons for a refusal that callers tell apart.
var (
	ErrOutside = errors.New("it is outside the project")
	ErrDenied  = errors.New("it is denied")
)

// Policy is what the settings allow at the time of one call.
type Policy struct {
	Settings
	// GoneDirs are the added folders that do not exist now. They are not among AddDirs.
	GoneDirs []string
	// Sources are the settings files that were consulted, whether they exist or not.
	Sources []string
	// ExcludedInstructions are their globs for the instructions that are not to be loaded.
	ExcludedInstructions []string

	lists     []denyList
	worktrees []worktree
	// env holds the variables that those files define.
	env []string
	// usersEnv holds those of them that the CLI heeds.
	usersEnv map[string]string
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

// roots are the folders that the user has chosen.
func (p *Policy) roots() []string {
	if p.Project == "" {
		return p.AddDirs
	}
	return append([]string{p.Project}, p.AddDirs...)
}

// Lineage lists the folders whose rules count, from the git root down to the project. A repository
// of dotfiles does not make the home folder part of every project.
func (p *Policy) Lineage() []string {
	if p.Project == "" {
		return nil
	}
	root := git.Root(p.Project)
	if root == "" || paths.TooWide(root) {
		return []string{p.Project}
	}
	above := slices.DeleteFunc(paths.Ancestors(p.Project), func(dir string) bool { return !paths.Holds(root, dir) })
	return append(above, p.Project)
}

// Readable resolves a path, which need not exist, and tells why it may not be read.
func (p *Policy) Readable(path string) (Place, error) {
	place, err := p.locate(path)
	if err != nil {
		return place, err
	}
	if place.Root == "" {
		return place, p.whyOutside(place)
	}
	return place, p.deniedToRead(place)
}

func (p *Policy) whyOutside(place Place) error {
	for _, dir := range p.GoneDirs {
		if paths.Holds(dir, place.Real) {
			return fmt.Errorf("the added folder %s is gone. Restore it, or correct --add-dir", dir)
		}
	}
	return ErrOutside
}

// Anywhere is Readable for a path that a person has named, to which only the deny rules apply.
func (p *Policy) Anywhere(path string) (Place, error) {
	place, err := p.locate(path)
	if err != nil {
		return place, err
	}
	if place.Root == "" {
		place.Root = place.Real
		if !paths.IsDir(place.Real) {
			place.Root = filepath.Dir(place.Real)
		}
		if err := p.deniedFrom(place.Root, place); err != nil {
			return place, err
		}
	}
	return place, p.deniedToRead(place)
}

func (p *Policy) deniedToRead(place Place) error {
	if err := p.denied("Read", place); err != nil {
		return err
	}
	return p.deniedInWorktree(place)
}

// FindableIn is Findable for a file below a folder that the policy has admitted.
func (p *Policy) FindableIn(folder Place, name string) (Place, error) {
	path := filepath.Join(folder.Path, name)
	if p.rootOf(folder.Real) != "" {
		return p.Findable(path)
	}
	place, err := p.Anywhere(path) // A person has named the folder.
	if err == nil && !paths.Holds(folder.Real, place.Real) {
		err = ErrOutside
	}
	if err != nil {
		return place, err
	}
	place.Root = folder.Real
	return place, cmp.Or(p.deniedFrom(folder.Real, place), p.screenName(place))
}

// Findable is Readable for a file that the caller has not named: one in a folder, a diff or a
// search, or that Claude asks for. Its content must be screened too.
func (p *Policy) Findable(path string) (Place, error) {
	place, err := p.Readable(path)
	if err != nil {
		return place, err
	}
	return place, p.screenName(place)
}

// Tracked is Findable for a path whose content comes from elsewhere than the disk, such as git's
// history. It may lie anywhere.
func (p *Policy) Tracked(path string) (Place, error) {
	place, _ := p.locate(path) // Where the links lead nowhere, the path as written is judged.
	if err := p.deniedToRead(place); err != nil {
		return place, err
	}
	if secret.Named(place.Path) && !p.opened(place) { // A folder may have taken its place.
		return place, ErrSecret
	}
	return place, p.screenName(place)
}

// Repo opens the repository that holds dir. Trust in the project does not extend to added folders.
func (p *Policy) Repo(ctx context.Context, dir string) (*git.Repo, error) {
	ours := paths.Holds(p.Project, dir) || slices.Contains(p.Worktrees(), dir)
	return git.Open(ctx, dir, git.Options{Trusted: p.TrustsProject() && ours, Index: p.GitIndex})
}

// Name is a path as it is shown to callers and to Claude.
func (p *Policy) Name(path string) string {
	if inside, ok := paths.Within(p.Project, path); ok {
		return inside
	}
	return filepath.ToSlash(path)
}

// Getenv is a variable as the CLI will have it.
func (p *Policy) Getenv(name string) string { return cmp.Or(p.usersEnv[name], os.Getenv(name)) }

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
	place.Root = p.rootOf(resolved)
	linkedIntoProject := !paths.Holds(p.Project, path) && paths.Holds(p.Project, resolved)
	if linkedIntoProject {
		place.Name = p.Name(resolved)
	}
	return place, nil
}

// rootOf is the allowed folder that holds a real path. A worktree may lie in the project, or hold it.
func (p *Policy) rootOf(path string) string {
	root := ""
	if i := slices.IndexFunc(p.roots(), func(dir string) bool { return paths.Holds(dir, path) }); i >= 0 {
		root = p.roots()[i]
	}
	for _, w := range p.worktrees {
		if len(w.dir) >= len(root) && paths.Holds(w.dir, path) {
			root = w.dir
		}
	}
	return root
}
