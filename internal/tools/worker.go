package tools

import (
	"context"
	"errors"
	"path"
	"runtime"
	"sync"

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

func (s *search) searchAll(ctx context.Context, batch []item, needed int) []finding {
	findings := make([]finding, len(batch))
	shares := make(chan int, len(batch))
	for start := 0; start < len(batch); start += shareFiles {
		shares <- start
	}
	close(shares)
	var workers sync.WaitGroup
	for range min(maxWorkers, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			w := &worker{search: s, folders: map[string]*access.Folder{}}
			for start := range shares {
				for i := start; i < min(start+shareFiles, len(batch)) && ctx.Err() == nil; i++ {
					findings[i] = w.searchOne(ctx, batch[i], needed)
				}
				w.closeFolders()
			}
		})
	}
	workers.Wait()
	return findings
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
	return w.corpus.policy.Admit(path.Base(name), w.corpus.asker.Among(w.folders[dir]))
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
	if it.blob != "" {
		place, err = w.corpus.admit(ctx, it)
	} else if place, err = w.admit(it.name); err == nil && !place.Passes(w.sieve) {
		return finding{}
	}
	if err != nil {
		return finding{name: it.name, err: err}
	}
	w.buffer, _, err = place.AppendText(w.buffer[:0], maxSearchedBytes)
	if errors.Is(err, text.ErrTooLong) {
		err = omit.Reason("over " + text.Size(maxSearchedBytes))
	}
	if err != nil {
		return finding{name: it.name, err: err}
	}
	results, err := w.resultsIn(place.Name, w.pattern.Prepare(w.buffer), needed)
	return finding{it.name, results, err}
}
