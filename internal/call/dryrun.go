package call

import (
	"context"
	"fmt"
	"strings"

	"claudecode-mcp/internal/text"
)

// dryRun makes the message the reply, and starts no CLI.
func (c *call) dryRun(ctx context.Context) error {
	supervisor := newSupervisor(c.policy, nil)
	if err := c.gather(ctx, supervisor); err != nil {
		return err
	}
	var out strings.Builder
	if c.instructions != "" {
		fmt.Fprintf(&out, "[After the system prompt:]\n%s\n\n[The message:]\n", c.instructions)
	}
	size := len(c.instructions)
	for _, part := range c.message.Parts {
		size += len(part.Text)
		out.WriteString(part.Text)
		if part.MediaType != "" {
			fmt.Fprintf(&out, "[%s, %s]\n", part.MediaType, text.Size(len(part.Data)))
		}
	}
	c.reply.Text = out.String()
	c.notes = append(c.notes, supervisor.instructions.Notes()...)
	c.notes = append(c.notes, fmt.Sprintf("Nothing was sent. The text has %s, which is %d to %d tokens.",
		text.Size(size), size/4, size/2))
	return nil
}
