package ask

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/instructions"
	"claudecode-mcp/internal/launch"
	"claudecode-mcp/internal/schema"
)

// call is one request, and what has come of it so far.
type call struct {
	*Service
	Request
	began    time.Time
	progress *progress
	policy   *access.Policy
	schema   *schema.Schema

	reply claude.Reply
	notes []string
	usage *claude.Usage
}

func (c *call) enter(ctx context.Context) (*ticket, error) {
	c.Reserved = len(c.SystemPrompt)
	if err := c.CheckSize(); err != nil {
		return nil, err
	}
	return c.queue.enter(ctx, c.progress.note)
}

func (c *call) run(ctx context.Context, ticket *ticket) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // One call's bug must not end the others.
			err = fmt.Errorf("the server has a bug: %v", cause)
		}
	}()
	if !ticket.mayRun() {
		c.progress.flush()
	}
	if err := ticket.wait(); err != nil {
		return err
	}
	c.progress.note("Reading the files")

	ctx, cancel := c.withTimeout(ctx)
	defer cancel()
	if c.Schema != nil {
		c.schema, err = schema.Compile(ctx, c.Schema)
		if err != nil {
			return err
		}
	}
	c.policy, err = access.Load(c.settings.Access)
	if err != nil {
		return err
	}
	return c.ask(ctx)
}

func (c *call) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := c.settings.Timeout
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	cause := fault.LimitReached.Errorf("the call ran for --timeout=%v. Ask for less, or raise that setting.", limit)
	return context.WithTimeoutCause(ctx, limit, cause)
}

func (c *call) ask(ctx context.Context) error {
	message, err := attach.Gather(ctx, c.policy, c.Request.Request)
	if err != nil {
		return err
	}
	c.notes = message.Notes

	supervisor := newSupervisor(c.policy, c.progress.say)
	request := c.sessionRequest(supervisor)
	var skipped []string
	request.Instructions, skipped = instructions.Load(c.policy)
	if len(skipped) > 0 {
		c.notes = append(c.notes, "Project instructions left out: "+strings.Join(skipped, "; "))
	}
	session, err := claude.Start(ctx, c.launcher, request)
	if err != nil {
		return err
	}
	c.reply, err = session.Ask(message.Parts)
	if err == nil && c.schema != nil {
		err = c.repair(ctx, session)
	}
	session.Close()
	c.usage = new(session.Usage())
	c.notes = append(c.notes, supervisor.notes()...)
	return err
}

func (c *call) sessionRequest(supervisor claude.Supervisor) claude.Request {
	options := launch.Options{Model: cmp.Or(c.Model, c.settings.Model), Effort: cmp.Or(c.Effort, c.settings.Effort)}
	if c.schema != nil {
		options.Schema = c.schema.Translated
	}
	return claude.Request{Setup: c.setup(c.policy), Options: options, SystemPrompt: c.SystemPrompt, Supervisor: supervisor}
}

func (c *call) result(err error) Result {
	result := Result{Notes: c.notes, Usage: c.usage}
	if len(c.reply.Earlier) > len(c.reply.Text) {
		result.Notes = append(result.Notes, "Before its last tool call, Claude wrote:\n"+c.reply.Earlier)
	}
	if err == nil {
		result.Answer = c.reply.Text
		result.IsJSON = c.schema != nil
		return result
	}
	if c.reply.Text != "" {
		result.Notes = append(result.Notes, "Claude's text so far:\n"+c.reply.Text)
	}
	failure := *fault.From(err)
	failure.Message = c.redact(failure.Message)
	result.Failure = &failure
	for i, note := range result.Notes {
		result.Notes[i] = c.redact(note)
	}
	return result
}

func (c *call) redact(message string) string {
	if c.policy == nil {
		return fault.Redact(message, os.Environ())
	}
	return c.policy.Redact(message)
}
