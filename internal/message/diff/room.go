package diff

import (
	"cmp"
	"slices"

	"claudecode-mcp/internal/message/omit"
)

const (
	// wholeBytes is the size up to which a diff is sent whole. Past it, tests and data cost more than they help.
	wholeBytes = 128 << 10
	// sourceBytes leaves a model of 200,000 tokens a third of them, if the code takes two bytes a token.
	sourceBytes  = 256 << 10
	maxLockBytes = 4 << 10
)

// Room says how large a diff may be.
type Room struct {
	// Limit is the most bytes of the patches that must be shown: those of named files.
	Limit int
	// CanFetch is set if Claude has tools to fetch a patch. Otherwise all but bulk must be shown.
	CanFetch bool
	// Taken is the size of the message's other parts.
	Taken int
}

// claim is a file's place in the line for room.
type claim struct {
	rank int
	// ceiling is the size that the diff may have once this file is in it.
	ceiling int
	// isDue is set if the call must fail rather than go without the patch.
	isDue bool
	// reason is given if the patch does not fit.
	reason omit.Reason
}

// claimOf gives the room of source to each kind up to essential.
func (r Room) claimOf(f File, essential kind) claim {
	const afterAllKinds = int(lockFile) + 1
	switch {
	case f.isNamed:
		return claim{-1, r.Limit, true, omit.NoRoom}
	case !f.New.Exists():
		return claim{afterAllKinds, wholeBytes, false, omit.Deleted}
	case f.kind == lockFile:
		return claim{int(lockFile), wholeBytes, false, omit.LockFile}
	case !r.CanFetch:
		return claim{int(f.kind), r.Limit, true, omit.NoRoom}
	case f.kind <= essential:
		return claim{int(f.kind), max(wholeBytes, sourceBytes-r.Taken), false, omit.NoRoom}
	}
	return claim{int(f.kind), wholeBytes, false, omit.NoRoom}
}

// fit returns the records, sorted by name, without the patches that have no room. Within a rank, the
// largest are left out first.
func (r Room) fit(files []File) []File {
	essential := essentialKind(files)
	fitted := slices.SortedFunc(slices.Values(files), func(a, b File) int {
		return cmp.Or(r.claimOf(a, essential).rank-r.claimOf(b, essential).rank, a.Bytes-b.Bytes, byName(a, b))
	})
	total := 0
	for i, f := range fitted {
		if f.leftOut != nil {
			continue
		}
		claim := r.claimOf(f, essential)
		size := f.Bytes + len(f.heading())
		isLongLock := claim.reason == omit.LockFile && f.Bytes > maxLockBytes
		if total+size > claim.ceiling || isLongLock {
			fitted[i] = f.without(claim.reason)
			continue
		}
		total += size
	}
	slices.SortStableFunc(fitted, byName)
	return fitted
}

func byName(a, b File) int { return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.Name, b.Name)) }

// isOverLimit reports whether a patch that is due has been left out for its size.
func (r Room) isOverLimit(f File) bool {
	return f.lacksRoom() && !f.isInFolder() && r.claimOf(f, source).isDue
}
