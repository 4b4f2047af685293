package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// maxLinks is how many links in a row are followed in a version.
const maxLinks = 8

// file is one that the policy has admitted, in one version. It must be closed.
type file struct {
	*version
	place access.Place
	// blob is "" if it is read from the disk.
	blob string
}

func (s *Set) openFile(ctx context.Context, path, rev string) (f file, err error) {
	if path == "" {
		return f, errNoFile
	}
	f.place, f.version, err = s.locate(ctx, s.absolute(path), access.Model, rev)
	if err != nil {
		return f, err
	}
	found, differs := f.find(f.place.Real)
	switch {
	case !differs:
		return f, nil
	case found.Mode == git.SubmoduleMode:
		return f, fmt.Errorf("%s is in one of the %w", f.place.Name, errSubmodule)
	case !found.Exists():
		return f, fmt.Errorf("%s has no file %s", f.name, f.place.Name)
	}
	f.place = found.content(ctx, f.place)
	f.blob = found.Blob
	return f, nil
}

// locate admits a path, with its links leading where they do in the version. The caller must close that.
func (s *Set) locate(ctx context.Context, path string, by access.Asker, rev string) (access.Place, *version, error) {
	for range maxLinks {
		place, err := s.policy.Admit(path, by)
		if err != nil {
			return place, nil, err
		}
		top, rest := splitAtLink(place)
		v, err := s.versionAt(ctx, top, rev)
		if err != nil {
			return place, v, err
		}
		link, differs := v.differences[top.Real]
		if !differs && top.Real != place.Real { // The link leads where it does on disk.
			v.close()
			path = place.Real
			continue
		}
		if link.Mode != git.LinkMode {
			place.Real = filepath.Join(top.Real, rest)
			return place, v, nil
		}
		target, _, err := link.content(ctx, top).AppendText(ctx, nil, maxOutputBytes)
		v.close()
		if err != nil {
			return place, nil, err
		}
		path = filepath.Join(paths.From(filepath.Dir(top.Real), string(target)), rest)
	}
	return access.Place{}, nil, errors.New("the path leads through too many links")
}

// splitAtLink returns the place of the first link on disk that a path leads through, and the path below that.
func splitAtLink(place access.Place) (top access.Place, rest string) {
	for _, step := range append(paths.Ancestors(place.Path), place.Path) {
		if _, err := os.Readlink(step); err == nil && paths.Holds(place.Root, step) {
			rest, _ = paths.Within(step, place.Path)
			place.Real = step
			break
		}
	}
	return place, rest
}
