package diff

import (
	"os"
	"slices"
	"sync"
	"time"
)

// Seen records what Claude has been given of files and patches. The zero value is ready for use.
type Seen struct {
	mu sync.Mutex
	// lines are by version, and pages by the text of a diff.
	lines   map[version]spans
	pages   map[string]spans
	patches map[[32]byte]bool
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
	if s.lines == nil {
		s.lines = map[version]spans{}
	}
	key := version{path, blob}
	s.lines[key] = append(s.lines[key], [2]int{first, last + 1})
}

// AddPage records the bytes [start:end] of a diff's Text.
func (s *Seen) AddPage(diff *Diff, start, end int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages == nil {
		s.pages = map[string]spans{}
		s.patches = map[[32]byte]bool{}
	}
	s.pages[diff.Text] = append(s.pages[diff.Text], [2]int{start, end})
	for _, file := range diff.Files {
		if patch := file.Patch; patch.Start > 0 && s.pages[diff.Text].cover(patch.Start, patch.Start+patch.Bytes) {
			s.patches[patch.ID] = true
		}
	}
}

// Missing returns the changed source of which Claude has had neither the whole patch nor the whole new version.
func (s *Seen) Missing(files []File) []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	var missing []File
	for _, file := range files {
		if file.IsUnsent && !s.patches[file.Patch.ID] && !s.hasNewVersion(file) {
			missing = append(missing, file)
		}
	}
	return missing
}

func (s *Seen) hasNewVersion(file File) bool {
	var given spans
	if file.OnDisk {
		given = s.lines[version{file.Path, ""}]
	}
	if file.Blob != "" {
		given = slices.Concat(given, s.lines[version{file.Path, file.Blob}])
	}
	return file.Patch.NewLines > 0 && given.cover(1, file.Patch.NewLines+1)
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

// HasChanged reports whether the file on disk was the diff's new version, and has been written since.
func (f File) HasChanged() bool { return f.OnDisk && stampOf(f.Path) != f.stamp }
