package diff

import (
	"context"
	"os"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
)

// withDiskBlobs has git make a blob of each file on disk for which that matters: to apply a filter,
// to find a move, or to find that a change has been undone. It drops an entry whose change is undone.
func withDiskBlobs(ctx context.Context, s subject, entries []entry, attributes git.AttributesByName) ([]entry, error) {
	anyDeleted := slices.ContainsFunc(entries, func(e entry) bool { return !e.New.Exists() })
	var names []string
	var waiting []*entry
	for i, e := range entries {
		traits := attributes[e.New.Name]
		mayMatchOld := e.mayBeRestored || e.isUntracked && anyDeleted
		if !isFileOnDisk(e.New) || e.obstacle != nil || traits.Unfiltered || !traits.Converted && !mayMatchOld {
			continue
		}
		if place, err := admitVersion(s, e.New); err == nil && isReadable(place, traits.Converted) {
			names = append(names, e.New.Name)
			waiting = append(waiting, &entries[i])
		}
	}
	blobs, err := s.Repo.Convert(ctx, names)
	for i, blob := range blobs {
		waiting[i].New.Blob = blob
	}
	isUndone := func(e entry) bool { return e.mayBeRestored && e.Old == e.New && !e.isUntracked }
	return slices.DeleteFunc(entries, isUndone), err
}

// isReadable reports whether git can read a file, and that is worth its time.
func isReadable(place access.Place, atAnySize bool) bool {
	info, err := os.Stat(place.Real)
	return err == nil && (atAnySize || info.Size() <= maxComparedBytes) && place.CanOpen()
}

// pairMoves finds the files that were moved without git, and that it shows as deleted and untracked.
func pairMoves(entries []entry) []entry {
	deleted := map[string][]git.Version{}
	for _, e := range entries {
		if !e.New.Exists() && e.Old.Mode != git.LinkMode && !git.IsEmptyBlob(e.Old.Blob) {
			deleted[e.Old.Blob] = append(deleted[e.Old.Blob], e.Old)
		}
	}
	moved := map[git.Version]bool{}
	for i, e := range entries {
		if origins := deleted[e.New.Blob]; e.isUntracked && !e.Old.Exists() && len(origins) > 0 {
			entries[i].Old = origins[0]
			entries[i].New.Mode = origins[0].Mode
			moved[origins[0]] = true
			deleted[e.New.Blob] = origins[1:]
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return !e.New.Exists() && moved[e.Old] })
}
