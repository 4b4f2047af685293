package call

import (
	"context"
	"errors"
	"fmt"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/schema"
)

const maxRepairs = 2

// repair accepts a structured answer, or tells Claude what is wrong with it and asks again.
func (c *call) repair(ctx context.Context, session *claude.Session) error {
	for repairs := 0; ; repairs++ {
		err := c.accept(ctx)
		mismatch, ok := errors.AsType[schema.Mismatch](err)
		if !ok {
			return err
		}
		if repairs == maxRepairs || c.reply.GaveUp {
			return fault.SchemaMismatch.Errorf(
				"Claude gave no valid answer, even when told what was wrong:\n%v\n"+
					"Loosen the schema, or say in the prompt how to fill it in.", mismatch)
		}
		c.progress.say(fmt.Sprintf("Repairing the answer, try %d of %d", repairs+1, maxRepairs))
		complaint := fmt.Sprintf("Your answer does not satisfy the schema:\n%v\n"+
			"Call %s again with the whole answer, corrected.", mismatch, claude.AnswerTool)
		c.reply, err = session.Ask([]wire.Part{{Text: complaint}})
		if err != nil {
			return err
		}
	}
}

// accept sets reply.Text to the first of reply.JSON that is valid. Otherwise it returns the first one's Mismatch.
func (c *call) accept(ctx context.Context) error {
	problem := schema.Mismatch{"no JSON was given"}
	for i, spelling := range c.reply.JSON {
		answer, err := c.schema.Check(ctx, spelling)
		if err == nil {
			c.reply.Text = string(answer)
			return nil
		}
		mismatch, ok := errors.AsType[schema.Mismatch](err)
		if !ok {
			return err
		}
		if i == 0 {
			problem = mismatch
		}
	}
	return problem
}
