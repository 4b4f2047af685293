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

func (r Room) claimOf(f *file) claim {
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
	case f.kind == source:
		return claim{int(source), max(wholeBytes, sourceBytes-r.Taken), false, omit.NoRoom}
	}
	return claim{int(f.kind), wholeBytes, false, omit.NoRoom}
}

// fit leaves out the patches that have no room. Within a rank, the largest go first. It reports
// whether all patches that are due have fitted.
func (r Room) fit(files []*file) (allFit bool) {
	shown := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.notShown != nil })
	slices.SortStableFunc(shown, func(a, b *file) int {
		return cmp.Or(r.claimOf(a).rank-r.claimOf(b).rank, a.Bytes-b.Bytes)
	})
	allFit = true
	total := 0
	for _, f := range shown {
		claim := r.claimOf(f)
		size := f.Bytes + len(f.heading())
		isLongLock := claim.reason == omit.LockFile && f.Bytes > maxLockBytes
		if total+size <= claim.ceiling && !isLongLock {
			total += size
			continue
		}
		f.leaveOut(claim.reason)
		allFit = allFit && !claim.isDue
	}
	return allFit
}

func (f *file) leaveOut(why error) {
	f.notShown = why
	f.hunks = nil
}
