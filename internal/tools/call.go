package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/schema"
)

const maxRepairs = 2

// call is one run of a tool, and what has come of it.
type call struct {
	*Service
	progress *progress
	policy   *access.Policy
	schema   *schema.Schema

	// answer is, after a failure, the text so far.
	answer string
	notes  []string
	usage  *claude.Usage
}

func (c *call) run(ctx context.Context, tool Tool, caller Caller) error {
	args, err := tool.parse(caller.Arguments)
	if err != nil {
		return err
	}
	ticket, err := c.queue.enter(c.progress.note)
	if err != nil {
		return err
	}
	defer ticket.leave()
	if caller.Queued != nil {
		caller.Queued()
	}
	if args.schema != nil {
		if c.schema, err = schema.Compile(ctx, args.schema); err != nil {
			return err
		}
	}
	if !ticket.hasTurn() {
		c.progress.flush()
	}
	if err := ticket.wait(ctx); err != nil {
		return err
	}
	c.progress.note("Reading the files")

	if limit := c.settings.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit,
			fault.LimitReached.Errorf("the call ran for --timeout=%v. Ask for less, or raise that setting.", limit))
		defer cancel()
	}
	if c.policy, err = access.Load(c.settings); err != nil {
		return err
	}
	message, err := attach.Gather(ctx, c.policy, args.Request)
	if err != nil {
		return err
	}
	c.notes = message.Notes
	return c.ask(ctx, args, message.Parts)
}

func (c *call) ask(ctx context.Context, args arguments, parts []attach.Part) error {
	request := claude.Request{
		Policy: c.policy, Progress: c.progress.say, SystemPrompt: args.systemPrompt,
		Model: cmp.Or(args.model, c.settings.Model), Effort: cmp.Or(args.effort, c.settings.Effort),
	}
	if c.schema != nil {
		request.Schema = c.schema.Translated
	}
	session, err := c.runner.Start(ctx, request)
	if err != nil {
		return err
	}
	defer session.Close()

	reply, err := session.Ask(ctx, parts)
	c.answer = reply.Text
	if err == nil && c.schema != nil {
		err = c.settle(ctx, session, reply)
	}
	c.notes, c.usage = append(c.notes, session.Notes(len(c.answer))...), new(session.Usage())
	return err
}

// settle accepts a structured answer, or tells Claude what is wrong with it and asks again.
func (c *call) settle(ctx context.Context, session *claude.Session, reply claude.Reply) error {
	for repairs := 0; ; repairs++ {
		err := c.accept(ctx, reply)
		mismatch, ok := errors.AsType[schema.Mismatch](err)
		if !ok {
			return err
		}
		if repairs == maxRepairs || reply.GaveUp {
			return fault.SchemaMismatch.Errorf("Claude gave no valid answer, even when told what was wrong:\n%v\nLoosen the schema, or say in the prompt how to fill it in.", mismatch)
		}
		c.progress.say(fmt.Sprintf("Repairing the answer, try %d of %d", repairs+1, maxRepairs))
		reply, err = session.Ask(ctx, []attach.Part{{Text: fmt.Sprintf(
			"Your answer does not satisfy the schema:\n%v\nCall %s again with the whole answer, corrected.", mismatch, claude.AnswerTool)}})
		if c.answer = reply.Text; err != nil {
			return err
		}
	}
}

// accept takes the first spelling of the answer that is valid.
func (c *call) accept(ctx context.Context, reply claude.Reply) error {
	var first error
	for _, spelling := range reply.JSON {
		answer, err := c.schema.Check(ctx, spelling)
		if err == nil {
			c.answer = string(answer)
			return nil
		}
		if _, ok := errors.AsType[schema.Mismatch](err); !ok {
			return err
		} else if first == nil {
			first = err
		}
	}
	if first == nil {
		return schema.Mismatch{"no JSON was given"}
	}
	return first
}
