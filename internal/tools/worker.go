package tools

import (
	"bytes"
	"context"
	"errors"
	"path"
	"runtime"
	"sync"
	"sync/atomic"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/text"
)

// worker keeps what one file's search can leave to the next.
type worker struct {
	*search
	buffer []byte
	// folders are those that are open, by their name from the top.
	folders map[string]*access.Folder
}

// searchAll has a finding for each item. Those after the first needed results may be empty.
func (s *search) searchAll(ctx context.Context, needed int) []finding {
	findings := make([]finding, len(s.corpus.items))
	// The shares are taken in order, so all results so far stand before any of the next share.
	var taken, found atomic.Int64
	var workers sync.WaitGroup
	for range min(maxWorkers, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			w := &worker{search: s, folders: map[string]*access.Folder{}}
			for taken.Load() < int64(len(findings)) && found.Load() < int64(needed) && ctx.Err() == nil {
				start := min(int(taken.Add(shareFiles))-shareFiles, len(findings))
				share := findings[start:min(start+shareFiles, len(findings))]
				found.Add(int64(w.searchShare(ctx, s.corpus.items[start:], share, needed)))
			}
		})
	}
	workers.Wait()
	return findings
}

// searchShare fills in the findings for the first items, until it has the needed results, and counts those.
func (w *worker) searchShare(ctx context.Context, items []item, findings []finding, needed int) int {
	defer w.closeFolders()
	found := 0
	for i := 0; i < len(findings) && found < needed && ctx.Err() == nil; i++ {
		findings[i] = w.searchOne(ctx, items[i], needed)
		found += len(findings[i].results)
	}
	return found
}

// admit takes a name on disk through the folders above it, so that each of those is judged only once.
func (w *worker) admit(name string) (access.Place, error) {
	if name == "." {
		return w.corpus.top, nil
	}
	dir := path.Dir(name)
	if w.folders[dir] == nil {
		place, err := w.admit(dir)
		if err != nil {
			return place, err
		}
		folder, err := place.OpenFolder()
		if err != nil {
			return place, err
		}
		w.folders[dir] = folder
	}
	return w.folders[dir].Below(path.Base(name))
}

func (w *worker) closeFolders() {
	for _, folder := range w.folders {
		folder.Close()
	}
	clear(w.folders)
}

func (w *worker) searchOne(ctx context.Context, it item, needed int) finding {
	var place access.Place
	var err error
	if it.stored.Exists() {
		place, err = w.corpus.admit(ctx, it)
	} else if place, err = w.admit(it.name); err == nil && !place.Passes(w.sieve) {
		return finding{}
	}
	if err != nil {
		return finding{name: it.name, err: err}
	}
	w.buffer, _, err = place.AppendText(ctx, w.buffer[:0], maxSearchedBytes)
	if errors.Is(err, text.ErrTooLong) {
		err = omit.Reason("over " + text.Size(maxSearchedBytes))
	}
	if bytes.HasPrefix(w.buffer, []byte("version https://git-lfs.github.com/spec/")) {
		err = omit.Reason("kept in Git LFS, so only a pointer is here")
	}
	if err != nil {
		return finding{name: it.name, err: err}
	}
	return finding{name: it.name, results: w.resultsIn(ctx, place.Name, w.pattern.Prepare(w.buffer), needed)}
}
