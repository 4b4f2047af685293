package diff

import (
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"claudecode-mcp/internal/message/omit"
)

// ToTheEnd is the last line for Seen.AddLines if the file has no more.
const ToTheEnd = math.MaxInt - 1

// Seen records what Claude has fetched of files and patches.
type Seen struct {
	mu sync.Mutex
	// lines are by version, and pages by the text of a diff.
	lines   map[version]spans
	pages   map[string]spans
	patches map[patchID]bool
}

// NewSeen has seen nothing.
func NewSeen() *Seen {
	return &Seen{lines: map[version]spans{}, pages: map[string]spans{}, patches: map[patchID]bool{}}
}

// version is a file on disk, by its path, or else a blob.
type version struct{ path, blob string }

// spans are half-open ranges.
type spans [][2]int

func (s spans) cover(start, end int) bool {
	slices.SortFunc(s, func(a, b [2]int) int { return a[0] - b[0] })
	for _, span := range s {
		if span[0] <= start {
			start = max(start, span[1])
		}
	}
	return start >= end
}

// AddLines records the lines first to last of a blob or, if blob is "", of the file on disk.
func (s *Seen) AddLines(path, blob string, first, last int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := version{path, blob}
	s.lines[key] = append(s.lines[key], [2]int{first, last + 1})
}

// AddPage records the bytes [start:end] of a diff's Text.
func (s *Seen) AddPage(diff *Diff, start, end int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[diff.Text] = append(s.pages[diff.Text], [2]int{start, end})
	given := s.pages[diff.Text]
	for id, span := range diff.patches {
		if given.cover(span[0], span[1]) {
			s.patches[id] = true
		}
	}
}

// has reports whether Claude has fetched the whole patch of a file, or its whole new version.
func (s *Seen) has(f File) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var given spans
	if f.isOnDisk {
		given = s.lines[version{f.Path, ""}]
	}
	if f.New.Blob != "" {
		given = slices.Concat(given, s.lines[version{f.Path, f.New.Blob}])
	}
	return s.patches[f.id] || given.cover(1, ToTheEnd+1)
}

// Missing returns the files that a review must see, and that were neither sent nor fetched.
func (d *Diff) Missing(seen *Seen) []File { return slices.DeleteFunc(unsent(d.Files), seen.has) }

// NotShown lists the files of the table that Claude has not fetched.
func (d *Diff) NotShown(seen *Seen) omit.List {
	var list omit.List
	for _, r := range tableRows(slices.DeleteFunc(slices.Clone(d.Files), seen.has)) {
		list.Add(r.title(), r.reason)
	}
	return list
}

// stamp changes when a file is written. It is the zero value for a file that is missing.
type stamp struct {
	size     int64
	modified time.Time
}

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime()}
}

// Outdated names the files of the working tree that have been written since the diff was made.
func (d *Diff) Outdated() []string {
	var names []string
	for _, f := range d.Files {
		if d.Rev == "" && !f.isClosed && stampOf(f.Path) != f.stamp {
			names = append(names, f.Name)
		}
	}
	return names
}
