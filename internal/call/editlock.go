package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"claudecode-mcp/internal/paths"
)

const lockPoll = 5 * time.Millisecond

// editLock lets one CLI of the user's edit at a time, across calls and servers. An edit reads a
// file and writes all of it, so that two at once would lose one.
type editLock struct {
	mu sync.Mutex
	// file is locked exactly while holders, this call's tool uses, is not empty.
	file    *flock.Flock
	holders map[string]bool
}

func newEditLock() *editLock {
	path := filepath.Join(paths.ClaudeDir(), "claudecode-mcp-edits.lock")
	return &editLock{file: flock.New(path), holders: map[string]bool{}}
}

// acquire calls waiting once if another call has the lock.
func (l *editLock) acquire(ctx context.Context, useID string, waiting func()) error {
	waiting = sync.OnceFunc(waiting)
	for {
		taken, err := l.try(useID)
		if taken {
			return nil
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("the lock against simultaneous edits cannot be taken: %w", err)
		}
		waiting()
		time.Sleep(lockPoll)
	}
}

func (l *editLock) try(useID string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(l.file.Path()), 0o700); err != nil {
		return false, err
	}
	taken, err := l.file.TryLock()
	if taken {
		l.holders[useID] = true
	}
	return taken, err
}

// release does nothing for a use that holds no lock.
func (l *editLock) release(useID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.holders, useID)
	if len(l.holders) == 0 {
		l.close()
	}
}

func (l *editLock) close() { _ = l.file.Unlock() } // The lock ends with the server at the latest.
