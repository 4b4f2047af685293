package git

import (
	"context"
	"strings"
)

// Status is a tracked file that differs from the last commit, in the index or on disk.
type Status struct {
	// Indexed is the file in the index. It does not exist for one in conflict, or one that is only announced.
	Indexed Version
	// DiskMode is "" if the file is not on disk.
	DiskMode string
	// Unstaged is set if the file on disk differs from the index.
	Unstaged   bool
	Conflicted bool
}

// Status covers the whole repository. It does not look inside submodules, where git would follow
// their own configuration.
func (r *Repo) Status(ctx context.Context) ([]Status, []Unreadable, error) {
	output, warnings, err := r.output(ctx, "",
		"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
	var all []Status
	for _, record := range fields(output) {
		switch record[0] {
		case '1': // 1 XY sub modeHEAD modeIndex modeDisk idHEAD idIndex name
			words := strings.SplitN(record, " ", 9)
			indexed := Version{Name: words[8], Mode: unlessZero(words[4]), Blob: unlessZero(words[7])}
			all = append(all, Status{Indexed: indexed, DiskMode: unlessZero(words[5]), Unstaged: words[1][1] != '.'})
		case 'u': // u XY sub mode1 mode2 mode3 modeDisk id1 id2 id3 name
			words := strings.SplitN(record, " ", 11)
			indexed := Version{Name: words[10]}
			all = append(all, Status{Indexed: indexed, DiskMode: unlessZero(words[6]), Unstaged: true, Conflicted: true})
		}
	}
	return all, parseWarnings(warnings), err
}
