package call

import (
	"fmt"
	"slices"

	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/omit"
)

// checkCoverage notes what keeps an answer from being a review of the diff as it is now.
func (c *call) checkCoverage(supervisor *supervisor) {
	_, editedByClaude, _ := supervisor.record.outcomes()
	var outdated []string
	for _, file := range c.message.Changed {
		if file.HasChanged() && !slices.Contains(editedByClaude, file.Name) {
			outdated = append(outdated, file.Name)
		}
	}
	if len(outdated) > 0 {
		c.notes = append(c.notes,
			"Changed on disk during the review, so the answer may be out of date: "+omit.Names(outdated))
	}

	unseen := supervisor.seen.Missing(c.message.Changed)
	if len(unseen) == 0 && c.message.Sequel != "" {
		c.notes = append(c.notes, "To review only what comes after this, use "+c.message.Sequel+
			", with this answer as context.")
	}
	if len(unseen) == 0 {
		return
	}
	for _, file := range unseen {
		c.unseen = append(c.unseen, file.Name)
	}
	cure := diff.CureForUnsent(c.request.Material.Diff, unseen[0])
	note := fmt.Sprintf("INCOMPLETE: Claude has not seen this changed source: %s. %s", omit.Names(c.unseen), cure)
	c.notes = slices.Insert(c.notes, 0, note)
}
