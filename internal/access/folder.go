package access

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/text"
)

// This file spares a search of many files the work that would be the same for each.

// Folder is an admitted folder that is held open.
type Folder struct {
	Place
	handle *os.File
}

// OpenFolder is for a search of many files. The caller must Close it.
func (p Place) OpenFolder() (*Folder, error) {
	if p.refusal != nil {
		return nil, p.refusal
	}
	open := p.open
	if p.parent != nil {
		open = p.openSubfolder
	}
	handle, err := open()
	if err != nil {
		return nil, err
	}
	return &Folder{p, handle}, nil
}

// Close leaves the folders below it open.
func (f *Folder) Close() { f.handle.Close() }

// Below is Place.Below for a base name. It is quicker, and a link that it admits cannot be read.
func (f *Folder) Below(name string) (Place, error) {
	if name != filepath.Base(name) || name == ".." {
		return Place{}.decided(ErrOutside)
	}
	place := Place{Root: f.Root, policy: f.policy, asker: f.asker, parent: f}
	place.Name = strings.TrimPrefix(f.Name+"/"+name, "./")
	place.Path = f.Path + string(filepath.Separator) + name
	place.Real = f.Real + string(filepath.Separator) + name
	if slices.ContainsFunc(f.policy.worktrees, func(w worktree) bool { return w.dir == place.Real }) {
		place.Root = place.Real
	}
	err := place.judge()
	return place.decided(err)
}

var errFound = errors.New("a needle has been found")

// Sieve is needles that may be looked for before the text is masked.
type Sieve struct{ needles text.Needles }

// NewSieve lets all text through if masking could bring about a needle.
func NewSieve(needles text.Needles) Sieve {
	if slices.ContainsFunc(needles, func(needle text.Needle) bool { return secret.MayOverlapMarker(needle.Bytes) }) {
		return Sieve{}
	}
	return Sieve{needles}
}

// Passes is false only if the text that Scan gives holds none of the sieve's needles. It is quicker
// than Scan, since it masks nothing.
func (p Place) Passes(sieve Sieve) bool {
	if len(sieve.needles) == 0 {
		return true
	}
	err := p.read(func(content io.Reader) error {
		_, err := text.Scan(content, func(block []byte) error {
			if sieve.needles.OccurIn(block) || text.IsBinary(block) {
				return errFound
			}
			return nil
		})
		return err
	})
	return err != nil // Scan will tell what is wrong.
}
