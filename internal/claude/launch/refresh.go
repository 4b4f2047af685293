package launch

import (
	"os"
	"path/filepath"
	"time"

	"claudecode-mcp/internal/paths"
)

// staleLock is the age from which a lock was left by a CLI that has been killed.
const staleLock = time.Minute

// refreshingLogin reports whether a CLI is renewing the subscription's token. The old token works
// only once, so a CLI that is stopped halfway leaves the user logged out.
func refreshingLogin() bool {
	lock, err := os.Stat(filepath.Join(paths.ClaudeDir(), ".oauth_refresh.lock"))
	return err == nil && time.Since(lock.ModTime()) < staleLock
}
