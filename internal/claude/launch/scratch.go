package launch

import (
	"os"
	"path"
	"path/filepath"

	"claudecode-mcp/internal/paths"
)

// removeScratch deletes the long tool results of a CLI that has gone. It does that itself only if it
// ends gently, which on Windows an interrupted one cannot.
func removeScratch(spills []string) {
	for _, file := range spills {
		inside, _ := paths.Within(paths.ClaudeDir(), file)
		if isScratch, _ := path.Match("projects/*/*/tool-results/*", inside); !isScratch {
			continue
		}
		// The folders go only once they are empty. Nobody is left to tell of a failure.
		_ = os.Remove(file)
		_ = os.Remove(filepath.Dir(file))
		_ = os.Remove(filepath.Dir(filepath.Dir(file)))
	}
}
