package access

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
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
)

// A file's content is reached only through a Place. Where the path has come from decides how to get one:
//
//	somebody has named it       Policy.Admit
//	it was found in a folder    Place.Below or Folder.Below, which judge for whoever was given that folder
//	git has listed it           Policy.AdmitStored, whose Place cannot read the disk
//
// The Place of a refused path has its names, and cannot be read.

// Admit resolves a path, which need not exist, and tells why the asker may not have it.
func (p *Policy) Admit(path string, asker Asker) (Place, error) {
	place, err := p.locate(path, asker)
	if err == nil && place.Root == "" && asker.isPerson {
		err = place.confineTo(folderOf(place.Real))
	}
	if err == nil {
		err = place.judge()
	}
	if asker.isPerson && errors.Is(err, ErrSecret) {
		place.unmasked = true
		err = nil
	}
	return place.decided(err)
}

// Below judges what was found in this folder. Nobody has named it, so it may be no secret.
func (p Place) Below(name string) (Place, error) {
	found, err := p.policy.locate(filepath.Join(p.Path, name), p.asker)
	if err == nil && found.Root == "" && p.asker.isPerson {
		err = found.confineTo(p.Real)
	}
	if err == nil {
		err = found.judge()
	}
	return found.decided(cmp.Or(p.refusal, err))
}

// AdmitStored judges the name of a file that git has listed, wherever that lies and whatever is on disk
// there. The Place has no content until it is given one with From.
func (p *Policy) AdmitStored(path string, asker Asker) (Place, error) {
	place, err := p.admitAnywhere(path, asker)
	return place.From(func(func(io.Reader) error) error { return os.ErrNotExist }), err
}

// AdmitInstructions is only for the loader of CLAUDE.md, which reads outside the allowed folders and sets
// its own limits.
func (p *Policy) AdmitInstructions(path string) (Place, error) { return p.admitAnywhere(path, Model) }

func (p *Policy) admitAnywhere(path string, asker Asker) (Place, error) {
	place, _ := p.locate(path, asker) // Where a link leads nowhere, the path as written is judged.
	place.Root = cmp.Or(place.Root, filepath.VolumeName(place.Real)+string(filepath.Separator))
	place.isFile = true
	err := place.judge()
	return place.decided(err)
}

func (p Place) decided(refusal error) (Place, error) {
	p.refusal = refusal
	return p, refusal
}

func folderOf(path string) string {
	if paths.IsDir(path) {
		return path
	}
	return filepath.Dir(path)
}

// confineTo gives a Root to a place outside all allowed folders.
func (p *Place) confineTo(root string) error {
	if !paths.Holds(root, p.Real) {
		return ErrOutside
	}
	p.Root = root
	return p.policy.deniedFrom(root, *p)
}

func (p *Place) judge() error {
	if p.Root == "" {
		return p.policy.whyOutside(*p)
	}
	if err := p.policy.deniedToRead(*p, p.asker.tool); err != nil {
		return err
	}
	p.unmasked = p.policy.allows("Read", func(scope string) bool { return p.policy.covers(scope, p.Real) })
	if !p.unmasked && p.policy.isSecret(*p) {
		return ErrSecret
	}
	return nil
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
func (p *Policy) isSecret(place Place) bool {
	for _, path := range slices.Compact([]string{place.Path, place.Real}) {
		if secret.InGitDir(strings.TrimPrefix(path, place.Root)) || p.survey.isInGit(path) {
			return true
		}
		holdsSecret := secret.Named(place.Root, path) || p.survey.isEncrypted(path)
		if holdsSecret && (place.isFile || !paths.IsDir(path)) {
			return true
		}
	}
	return false
}

func (p *Policy) locate(path string, asker Asker) (Place, error) {
	if !filepath.IsAbs(path) && p.Project == "" {
		return Place{Name: path, policy: p}, ErrOutside
	}
	path = paths.From(p.Project, path)
	place := Place{Name: p.Name(path), Path: path, Real: path, policy: p, asker: asker}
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
