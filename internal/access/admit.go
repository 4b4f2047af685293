package access

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/paths"
)

// The reasons for a refusal that callers tell apart.
var (
	ErrOutside = errors.New("it is outside the project")
	ErrDenied  = errors.New("it is denied")
	ErrSecret  = errors.New("it is likely to hold a secret")
	// ErrMasked is the gate's denial of a Read that the server must answer itself.
	ErrMasked = errors.New("it holds a key or a token")
)

// IsClosed reports whether err is the policy's refusal, and no failure to read.
func IsClosed(err error) bool {
	return errors.Is(err, ErrOutside) || errors.Is(err, ErrDenied) || errors.Is(err, ErrSecret)
}

// Asker is who wants a path. Deny rules for Read bind all askers.
type Asker struct {
	// tool is one whose own deny rules count too.
	tool     string
	isPerson bool
	isServer bool
	// folder is set by In, and parent by Among.
	folder *Place
	parent *Folder
}

// The askers.
var (
	// Person has named the path in `ask`. It may lie anywhere, and may be a secret.
	Person = Asker{isPerson: true}
	// Model is the calling model or Claude. It stays in the allowed folders, and gets no secret.
	Model = Asker{}
	// Grep and Glob are Model in a search.
	Grep = Asker{tool: "Grep"}
	Glob = Asker{tool: "Glob"}
	// Server has found the path in git or among the instructions, and has confined it itself. The
	// disk may have nothing there, or a folder.
	Server = Asker{isServer: true}
)

// In returns the same asker for the files found in a folder that it was given. Nobody has named
// those files, so none may be a secret.
func (a Asker) In(folder Place) Asker {
	a.folder = &folder
	return a
}

// InGit returns the same asker for a path that has been found in git, and may not be on disk.
func (a Asker) InGit() Asker {
	a.isServer = true
	return a
}

// Admit is the one way to a file's content. It resolves a path, which need not exist, and tells why
// the asker may not have it. The Place of a refused path has its names, and cannot be read.
func (p *Policy) Admit(path string, asker Asker) (Place, error) {
	var place Place
	var err error
	if asker.parent != nil {
		place, err = p.locateIn(asker.parent, path)
	} else {
		place, err = p.locate(path)
	}
	if err == nil || asker.isServer { // Where a link leads nowhere, the path as written is judged.
		err = p.judge(&place, asker)
	}
	place.refusal = err
	return place, err
}

func (p *Policy) judge(place *Place, asker Asker) error {
	if place.Root == "" {
		if err := p.judgeOutside(place, asker); err != nil {
			return err
		}
	}
	if err := p.deniedToRead(*place, asker.tool); err != nil {
		return err
	}
	place.unmasked = p.allows("Read", func(scope string) bool { return p.covers(scope, place.Real) })
	if place.unmasked || !p.isSecret(*place, asker) {
		return nil
	}
	if asker.isPerson && asker.folder == nil {
		place.unmasked = true
		return nil
	}
	return ErrSecret
}

// judgeOutside gives a Root to a place outside all allowed folders, if the asker may go there.
func (p *Policy) judgeOutside(place *Place, asker Asker) error {
	if asker.isServer {
		place.Root = filepath.VolumeName(place.Real) + string(filepath.Separator)
		return nil
	}
	if !asker.isPerson {
		return p.whyOutside(*place)
	}
	root := place.Real
	if !paths.IsDir(root) {
		root = filepath.Dir(root)
	}
	if asker.folder != nil {
		root = asker.folder.Real
	}
	if !paths.Holds(root, place.Real) {
		return ErrOutside
	}
	place.Root = root
	return p.deniedFrom(root, *place)
}

func (p *Policy) whyOutside(place Place) error {
	for _, dir := range p.GoneDirs {
		if paths.Holds(dir, place.Real) {
			return fmt.Errorf("the added folder %s is gone. Restore it, or correct --add-dir", dir)
		}
	}
	return ErrOutside
}

// isSecret reports whether a place is git's own, is encrypted or is named like a secret, under either of its paths.
func (p *Policy) isSecret(place Place, asker Asker) bool {
	for _, path := range slices.Compact([]string{place.Path, place.Real}) {
		if secret.InGitDir(strings.TrimPrefix(path, place.Root)) || p.survey.isInGit(path) {
			return true
		}
		holdsSecret := secret.Named(place.Root, path) || p.survey.isEncrypted(path)
		if holdsSecret && (asker.isServer || !paths.IsDir(path)) {
			return true
		}
	}
	return false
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
	linkedIntoProject := resolved != path && !paths.Holds(p.Project, path) && paths.Holds(p.Project, resolved)
	if linkedIntoProject {
		place.Name = p.Name(resolved)
	}
	return place, nil
}

// rootOf is the allowed folder that holds a real path. A worktree may lie in the project, or hold it.
func (p *Policy) rootOf(path string) string {
	root := ""
	for _, dir := range p.roots() {
		if paths.Holds(dir, path) {
			root = dir
			break
		}
	}
	for _, w := range p.worktrees {
		if len(w.dir) >= len(root) && paths.Holds(w.dir, path) {
			root = w.dir
		}
	}
	return root
}
