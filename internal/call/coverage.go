package call

import (
	"fmt"
	"slices"

	"claudecode-mcp/internal/message/omit"
)

// checkCoverage notes what keeps an answer from being a review of the diff as it is now.
func (c *call) checkCoverage(supervisor *supervisor) {
	reviewed := c.message.Diff
	_, editedByClaude, _ := supervisor.record.outcomes()
	isClaudes := func(name string) bool { return slices.Contains(editedByClaude, name) }
	if outdated := slices.DeleteFunc(reviewed.Outdated(), isClaudes); len(outdated) > 0 {
		c.notes = append(c.notes,
			"Changed on disk during the review, so the answer may be out of date: "+omit.Names(outdated))
	}

	missing := reviewed.Missing(c.message.Seen)
	for _, file := range missing {
		c.unseen = append(c.unseen, file.Name)
	}
	if len(missing) > 0 {
		c.verdict = []string{fmt.Sprintf("INCOMPLETE: Claude has not seen this changed source: %s. %s",
			omit.Names(c.unseen), reviewed.Cure(missing))}
	} else if reviewed.Sequel != "" {
		c.notes = append(c.notes,
			"To review only what comes after this, use "+reviewed.Sequel+", with this answer as context.")
	}
}
