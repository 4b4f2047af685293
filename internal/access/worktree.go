package access

import (
	"path/filepath"
	"slices"
	"sync"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// worktree is the project as another worktree of its repository has it.
type worktree struct {
	dir string
	// policy has that worktree's own rules. It is loaded once something there is asked for.
	policy func() (*Policy, error)
}

func (p *Policy) findWorktrees() {
	if len(p.Lineage) == 0 {
		return
	}
	below, _ := paths.Within(p.Lineage[0], p.Project)
	for _, root := range git.OtherWorktrees(p.Lineage[0]) {
		dir, err := paths.Real(filepath.Join(root, below))
		if err != nil || !paths.Holds(root, dir) || paths.TooWide(dir) {
			continue
		}
		own := &Policy{Settings: Settings{Project: dir}, Lineage: lineage(dir)}
		load := sync.OnceValues(func() (*Policy, error) { return own, own.loadRules() })
		p.worktrees = append(p.worktrees, worktree{dir, load})
	}
}

// Worktrees are the project's folder in each other worktree of its repository.
func (p *Policy) Worktrees() []string {
	var dirs []string
	for _, w := range p.worktrees {
		dirs = append(dirs, w.dir)
	}
	return dirs
}

// InProject is the path that a file of another worktree has in the project. Any other stays as it is.
func (p *Policy) InProject(path string) string {
	root := p.rootOf(path)
	if !slices.Contains(p.Worktrees(), root) {
		return path
	}
	inside, _ := paths.Within(root, path)
	return filepath.Join(p.Project, inside)
}

// deniedInWorktree judges a place in another worktree by the rules there, and as if it lay in the project.
func (p *Policy) deniedInWorktree(tool string, place Place) error {
	for _, w := range p.worktrees {
		if w.dir != place.Root {
			continue
		}
		twin := p.InProject(place.Real)
		if err := p.denied(tool, Place{Path: twin, Real: twin}); err != nil {
			return err
		}
		theirs, err := w.policy()
		if err != nil {
			return err
		}
		return theirs.denied(tool, place)
	}
	return nil
}
