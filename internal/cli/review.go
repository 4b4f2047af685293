package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/git/revision"
	"claudecode-mcp/internal/mcpserver"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/schema"
)

// review is one run of the command, which for a push may make several calls.
type review struct {
	invocation
	question question
	findings []finding
	// statuses are those that the calls have earned.
	statuses []exitStatus
	// answered counts the calls that had something to review.
	answered int
}

func reviewCommand(ctx context.Context, in invocation) (err error) {
	in.failOn = cmp.Or(in.failOn, "high")
	if in.failOn != "never" && !slices.Contains(severities, in.failOn) {
		return usagef("--fail-on takes high, medium, low or never")
	}
	r := &review{invocation: in, question: question{Prompt: mcpserver.ReviewPrompt, Schema: schema.FindingsRef}}
	if in.prePush && in.contextFile == stdin {
		return usagef("with --pre-push, stdin is git's. Give --context a file")
	}
	if in.contextFile != "" {
		r.question.Context, err = readInput(ctx, in.contextFile)
		if err != nil && !errors.Is(err, errEmptyInput) { // The last review may have had no findings.
			return usagef("--context %s: %w", in.contextFile, err)
		}
	}
	if in.prePush {
		err = r.reviewPushes(ctx)
	} else {
		err = r.reviewDiff(ctx)
	}
	if err != nil {
		return err
	}
	return r.conclude()
}

func (r *review) reviewDiff(ctx context.Context) error {
	dashes := len(r.words) - r.afterDashes
	forms, pathspecs := r.words[:dashes], r.words[dashes:]
	if len(forms) > 1 {
		return usagef("review takes one diff. Paths go after \"--\", as in: review auto -- src")
	}
	form := "auto"
	if len(forms) == 1 && forms[0] != "" {
		form = forms[0]
	}
	r.question.Diff = diff.Join(form, pathspecs)
	return r.ask(ctx, nil)
}

// ask fails only if the command cannot go on.
func (r *review) ask(ctx context.Context, push *revision.Push) error {
	c, err := r.question.call(r.invocation)
	if err != nil {
		return err
	}
	c.review = &diff.Review{Push: push}
	result, screen := c.run(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if result.FailedWith(revision.ErrNothingNew) && !r.asJSON {
		return nil // A push may have hundreds of such tags.
	}
	earlier := len(r.findings)
	result = r.judge(result)
	if r.asJSON || !result.IsJSON {
		return c.show(result, screen)
	}
	err = printFindings(r.findings[earlier:], r.settings.Access.Project)
	c.showNotes(result)
	return err
}

// judge takes in a result. It returns one in which a change with nothing to review is no failure.
func (r *review) judge(result call.Result) call.Result {
	switch {
	case result.FailedWith(diff.ErrEmpty):
		return call.Result{Answer: `{"findings":[]}`, IsJSON: true, Notes: []string{result.Failure.Message}}
	case len(result.Unseen) > 0 || result.FailedWith(diff.ErrUnsendable):
		r.statuses = append(r.statuses, incomplete)
	case result.Failure != nil:
		r.statuses = append(r.statuses, failed)
	}
	if result.IsJSON {
		var answer struct{ Findings []finding }
		if json.Unmarshal([]byte(result.Answer), &answer) != nil {
			r.statuses = append(r.statuses, failed)
		}
		slices.SortStableFunc(answer.Findings, func(a, b finding) int { return a.rank() - b.rank() })
		r.findings = append(r.findings, answer.Findings...)
		r.answered++
	}
	return result
}

// conclude prints the last line, and gives the gravest status.
func (r *review) conclude() error {
	threshold := slices.Index(severities, r.failOn)
	if slices.ContainsFunc(r.findings, func(f finding) bool { return f.rank() <= threshold }) {
		r.statuses = append(r.statuses, found)
	}
	var verdict []string
	if r.answered > 0 {
		verdict = append(verdict, countFindings(r.findings))
	}
	if slices.Contains(r.statuses, incomplete) {
		verdict = append(verdict, "The review is incomplete.")
	}
	if slices.Contains(r.statuses, failed) {
		verdict = append(verdict, "The review has failed.")
	}
	if !r.dryRun {
		fmt.Fprintln(os.Stderr, cmp.Or(strings.Join(verdict, " "), "Nothing to review."))
	}
	if len(r.statuses) == 0 {
		return nil
	}
	return slices.Max(r.statuses)
}
