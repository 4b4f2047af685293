package ask

import (
	"context"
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
	mu   sync.Mutex
	file *flock.Flock
	// holders are this call's tool uses that have the lock.
	holders map[string]bool
}

func newEditLock() *editLock {
	return &editLock{file: flock.New(filepath.Join(paths.ClaudeDir(), "claudecode-mcp-edits.lock")), holders: map[string]bool{}}
}

func (l *editLock) acquire(ctx context.Context, useID string) error {
	err := os.MkdirAll(filepath.Dir(l.file.Path()), 0o700)
	if err == nil {
		_, err = l.file.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return fmt.Errorf("the lock against simultaneous edits cannot be taken: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holders[useID] = true
	return nil
}

// release does nothing for a use that holds no lock.
func (l *editLock) release(useID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.holders[useID] {
		return
	}
	delete(l.holders, useID)
	if len(l.holders) == 0 {
		l.close()
	}
}

func (l *editLock) close() { _ = l.file.Unlock() } // The lock ends with the server at the latest.
