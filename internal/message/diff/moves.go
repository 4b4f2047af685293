package diff

import (
	"context"
	"os"
	"path"
	"slices"

	"claudecode-mcp/internal/git"
)

// maxMoveCandidates is the number of entries up to which each untracked file may be a moved one. Past
// it, as with a forgotten node_modules, only those are that have kept their base name.
const maxMoveCandidates = 1000

// withDiskBlobs has git make a blob of each file on disk for which that matters: to apply a filter,
// to find a move, or to find that a change has been undone. It drops an entry whose change is undone.
func withDiskBlobs(ctx context.Context, s subject, entries []entry) ([]entry, error) {
	deleted := map[string]bool{}
	for _, e := range entries {
		if !e.New.Exists() {
			deleted[path.Base(e.Old.Name)] = true
		}
	}
	anyMayBeMoved := len(deleted) > 0 && len(entries) <= maxMoveCandidates
	var names []string
	var waiting []*entry
	for i, e := range entries {
		mayBeMoved := e.isUntracked && (anyMayBeMoved || deleted[path.Base(e.New.Name)])
		needsFilter := e.Converted && s.Selects(e.New.Name)
		if (needsFilter || mayBeMoved || e.mayBeRestored) && canConvert(s, e) {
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

// canConvert reports whether git may and can read the file on disk, and that is worth its time.
func canConvert(s subject, e entry) bool {
	if !isFileOnDisk(e.New) || e.obstacle != nil || e.Unfiltered {
		return false
	}
	place, refusal := admitVersion(s, e.New)
	info, err := os.Stat(place.Real)
	return refusal == nil && err == nil && (e.Converted || info.Size() <= maxComparedBytes) && place.CanOpen()
}

// withMoves joins the files that were moved without git, and that it shows as deleted and untracked.
func withMoves(ctx context.Context, s subject, entries []entry) ([]entry, error) {
	var deleted, untracked []git.Version
	for _, e := range entries {
		if !e.New.Exists() && !e.IsRename() {
			deleted = append(deleted, e.Old)
		}
		if e.isUntracked && !e.Old.Exists() && e.New.Blob != "" {
			untracked = append(untracked, e.New)
		}
	}
	renames, err := s.Repo.Renames(ctx, deleted, untracked)
	set := newEntrySet(entries)
	isMoved := map[git.Version]bool{}
	for _, rename := range renames {
		e, _ := set.at(rename.New)
		e.Old = rename.Old
		e.New.Mode = s.Repo.ModeOnDisk(e.New.Name, rename.Old.Mode)
		isMoved[rename.Old] = true
	}
	return slices.DeleteFunc(set.entries, func(e entry) bool { return !e.New.Exists() && isMoved[e.Old] }), err
}
