package launch

import (
	"os"
	"path/filepath"
	"regexp"

	"claudecode-mcp/internal/paths"
)

var sessionID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// removeScratch deletes the long tool results of a CLI that has gone. It does that itself only if it
// ends gently, which on Windows an interrupted one cannot.
func removeScratch(session string) {
	if !sessionID.MatchString(session) {
		return
	}
	projects := filepath.Join(paths.ClaudeDir(), "projects")
	entries, _ := os.ReadDir(projects) // Then nothing was written there.
	for _, project := range entries {
		dir := filepath.Join(projects, project.Name(), session)
		if !paths.Exists(dir + ".jsonl") { // A wrapper script may have resumed a chat of the user's.
			_ = os.RemoveAll(dir) // Nobody is left to tell.
		}
	}
}
