// Package access decides what may be touched. One policy judges both the files that a caller
// attaches and the tools that Claude uses.
package access

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// Policy is what the settings allow at the time of one call.
type Policy struct {
	Settings
	// Lineage lists the folders whose rules count, from the git root down to the project.
	Lineage []string
	// GoneDirs are the added folders that do not exist now. They are not among AddDirs.
	GoneDirs []string
	// Sources are the settings files that were consulted, whether they exist or not.
	Sources []string
	// ExcludedInstructions are the claudeMdExcludes of each of Sources.
	ExcludedInstructions map[string][]string

	lists     []denyList
	worktrees []worktree
	survey    *survey
	// env holds the variables that Sources define.
	env []string
	// usersEnv holds the part of env that the CLI loads.
	usersEnv map[string]string
}

// roots are the folders that the user has chosen.
func (p *Policy) roots() []string {
	if p.Project == "" {
		return p.AddDirs
	}
	return append([]string{p.Project}, p.AddDirs...)
}

// lineage is the value of Policy.Lineage. A repository of dotfiles does not make the home folder part
// of every project.
func lineage(project string) []string {
	if project == "" {
		return nil
	}
	root := git.Root(project)
	if root == "" || paths.TooWide(root) {
		return []string{project}
	}
	above := slices.DeleteFunc(paths.Ancestors(project), func(dir string) bool { return !paths.Holds(root, dir) })
	return append(above, project)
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
