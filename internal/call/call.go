package call

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/message"
	"claudecode-mcp/internal/message/instructions"
	"claudecode-mcp/internal/schema"
	"claudecode-mcp/internal/tools"
)

// call is one request, and what has come of it so far.
type call struct {
	service  *Service
	request  Request
	began    time.Time
	progress *progress
	policy   *access.Policy
	schema   *schema.Schema

	message      message.Message
	instructions string

	reply claude.Reply
	notes []string
	usage *claude.Usage
	// unseen is Result.Unseen, and verdict the note that goes with it.
	unseen, verdict []string
}

func (c *call) enter(ctx context.Context) (*place, error) {
	c.request.Material.Reserved = len(c.request.SystemPrompt)
	if err := c.request.Material.CheckSize(); err != nil {
		return nil, err
	}
	return c.service.queue.enter(ctx, c.progress.note)
}

func (c *call) run(ctx context.Context, place *place) (err error) {
	if !place.mayRun() {
		c.progress.flush()
	}
	if err := place.wait(); err != nil {
		return err
	}
	c.progress.note("Reading the files")

	ctx, cancel := c.withTimeout(ctx)
	defer cancel()
	if c.request.Schema != nil {
		c.schema, err = schema.Compile(ctx, c.request.Schema)
		if err != nil {
			return err
		}
	}
	c.policy, err = access.Load(c.service.settings.Access)
	if err != nil {
		return err
	}
	if c.request.DryRun {
		return c.dryRun(ctx)
	}
	err = c.ask(ctx)
	if errors.Is(err, claude.ErrMarkRefused) { // Only a read-only call has a mark, so it is safe to repeat.
		return c.ask(ctx)
	}
	return err
}

func (c *call) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := c.service.settings.Timeout
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	cause := fault.LimitReached.Errorf("the call ran for --timeout=%v. Ask for less, or raise that setting.", limit)
	return context.WithTimeoutCause(ctx, limit, cause)
}

func (c *call) ask(ctx context.Context) error {
	narrator := newNarrator(c.progress.say)
	narrator.write = c.request.Write
	narrator.warn = c.request.Warn
	supervisor := newSupervisor(c.policy, narrator)
	defer supervisor.editLock.close()
	session, err := c.prepare(ctx, supervisor)
	if err != nil {
		return err
	}
	err = c.converse(ctx, session, supervisor)
	session.Close()

	usage := session.Usage()
	if c.usage != nil {
		usage.Add(*c.usage)
	}
	c.usage = &usage
	c.notes = slices.Concat(c.notes, supervisor.instructions.Notes(), supervisor.record.notes(c.model()))
	if err == nil && c.message.Diff != nil {
		c.checkCoverage(supervisor)
	}
	return err
}

func (c *call) converse(ctx context.Context, session *claude.Session, supervisor *supervisor) (err error) {
	parts, reusable := c.marked(session)
	release := c.awaitEntry(ctx, reusable)
	defer release()
	supervisor.narrator.responded = release

	c.reply, err = session.Ask(parts)
	if err == nil && c.schema != nil {
		err = c.repair(ctx, session)
	}
	if errors.Is(err, claude.ErrMarkRefused) {
		c.service.cache.giveUpMarks(session.Binary())
	}
	return err
}

// prepare gathers the message before it starts a session, so that a wrong request starts no CLI. If
// the session's ManagedRules add to the policy, prepare gathers the message again.
func (c *call) prepare(ctx context.Context, supervisor *supervisor) (*claude.Session, error) {
	if err := c.gather(ctx, supervisor); err != nil {
		return nil, err
	}
	request := c.sessionRequest(supervisor)
	session, err := claude.Start(ctx, c.service.launcher, request)
	if err != nil {
		return nil, err
	}
	hasNewRules := false
	for _, rules := range session.ManagedRules() {
		if c.policy.AddManaged(rules) {
			hasNewRules = true
		}
	}
	if !hasNewRules {
		return session, nil
	}
	err = c.gather(ctx, supervisor)
	if err == nil && c.instructions == request.Instructions {
		return session, nil
	}
	session.Close()
	if err != nil {
		return nil, err
	}
	return claude.Start(ctx, c.service.launcher, c.sessionRequest(supervisor))
}

func (c *call) gather(ctx context.Context, supervisor *supervisor) (err error) {
	c.notes = nil
	c.message, err = message.Gather(ctx, c.policy, c.request.Material)
	if err != nil {
		return err
	}
	if c.schema != nil && c.schema.Note != "" {
		c.notes = append(c.notes, c.schema.Note)
	}
	supervisor.tools = tools.New(c.policy, c.message.Diff, c.message.Seen)
	supervisor.instructions = instructions.New(c.policy, c.message.Diff)
	c.instructions = strings.TrimSpace(c.policy.Brief() + "\n\n" + supervisor.instructions.Start(ctx, c.message.Touched))
	return nil
}

func (c *call) sessionRequest(supervisor claude.Supervisor) claude.Request {
	options := launch.Options{Model: c.model(), Effort: cmp.Or(c.request.Effort, c.service.settings.Effort)}
	request := claude.Request{
		Setup:        c.service.setup(c.policy),
		Options:      options,
		SystemPrompt: c.request.SystemPrompt,
		Instructions: c.instructions,
		Bulk:         c.message.Largest,
		Supervisor:   supervisor,
	}
	if c.schema != nil {
		request.Schema = c.schema.Translated
	}
	if c.policy.SeesProject() {
		request.Served = tools.Declarations
	}
	return request
}

func (c *call) model() string { return cmp.Or(c.request.Model, c.service.settings.Model) }

func (c *call) result(err error) Result {
	result := Result{Notes: slices.Concat(c.verdict, c.message.Notes(), c.notes), Usage: c.usage, Unseen: c.unseen}
	if len(c.reply.Earlier) > len(c.reply.Text) && c.request.Write == nil {
		result.Notes = append(result.Notes, "Before its last tool call, Claude wrote:\n"+c.reply.Earlier)
	}
	if err == nil {
		result.Answer = c.reply.Text
		result.IsJSON = c.schema != nil && !c.request.DryRun
		return result
	}
	if c.reply.Text != "" && c.request.Write == nil {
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
