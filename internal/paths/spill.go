package paths

import (
	"path/filepath"
	"regexp"
)

var spillNotice = regexp.MustCompile(`\A<persisted-output>\n.* saved to: (.+)\n`)

// Spill is the file to which the CLI has moved a long tool result, or "". A project's file can imitate
// the notice, so it counts only if the file is named after the tool use, which no earlier one is.
func Spill(useID, result string) string {
	notice := spillNotice.FindStringSubmatch(result)
	if notice == nil || filepath.Base(notice[1]) != useID+".txt" {
		return ""
	}
	return filepath.Clean(notice[1])
}
