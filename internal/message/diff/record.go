package diff

import (
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strings"

	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
)

// File is the record of one changed file. The table, the notes and the verdict on a review are all read
// from these records. No step changes one: it makes another.
type File struct {
	*candidate
	comparison
	// leftOut tells why its patch is not in the diff. It is nil if the patch is sent.
	leftOut error
}

// patchID is the same wherever the same hunks of the same file are shown.
type patchID [sha256.Size]byte

func (f File) without(why error) File {
	f.leftOut = why
	f.hunks = nil
	return f
}

func (f File) lacksRoom() bool {
	return errors.Is(f.leftOut, omit.NoRoom) || errors.Is(f.leftOut, omit.TooLarge)
}

// isHeldBack reports whether a narrower diff would show the patch.
func (f File) isHeldBack() bool {
	return slices.Contains([]error{omit.NoRoom, omit.NewFolder, omit.InSubmodule}, f.leftOut)
}

// hasNewText is false for what a review can do without: bulk, and what has gone or merely moved.
func (f File) hasNewText() bool {
	wasClosedBefore := f.isClosed && !f.closesItself
	isShownBump := f.IsSubmodule() && f.leftOut == nil
	if !f.New.Exists() || wasClosedBefore || isShownBump {
		return false
	}
	if f.leftOut == nil {
		return true
	}
	switch omit.ReasonFor(f.leftOut) {
	case omit.Generated, omit.Minified, omit.Renamed, omit.AlreadyThere, omit.OneSide:
		return false
	case omit.Binary, omit.Media:
		return isCode(f.Name)
	}
	isFolderOfUnknownFiles := f.obstacle != nil && paths.IsDir(f.Path)
	return !isFolderOfUnknownFiles
}

// essentialKind is the last kind of file that a review of these must see. Where a change has no source,
// its tests and documents take that place. A file such as .gitignore is too little to count as source.
func essentialKind(files []File) kind {
	isSource := func(f File) bool {
		return f.kind == source && f.hasNewText() && !strings.HasPrefix(path.Base(f.Name), ".")
	}
	if slices.ContainsFunc(files, isSource) {
		return source
	}
	return document
}

// unsent returns the files that a review must see, and whose patch is left out.
func unsent(files []File) []File {
	essential := essentialKind(files)
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return f.leftOut == nil || f.kind > essential || !f.hasNewText()
	})
}
