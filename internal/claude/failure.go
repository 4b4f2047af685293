package claude

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// maxLoginTries lets the CLI refresh a token or ask a key helper again. By itself it would go on
// for three minutes.
const maxLoginTries = 3

var unknownOption = regexp.MustCompile(`unknown option '(--[\w-]+)`)

// omens are the events of a turn that explain its result.
type omens struct {
	apiError   string
	resetsAt   int64
	hookReason string
	loginTries int
}

func (o *omens) observe(e *Event) {
	switch {
	case e.Type == "assistant":
		o.apiError, o.loginTries = e.Error, 0
	case e.Subtype == "api_retry" && e.Error == "authentication_failed":
		o.loginTries++
	case e.RateLimit.Status == "rejected":
		o.resetsAt = e.RateLimit.ResetsAt
	case e.Prompt.Reason != "":
		o.hookReason = e.Prompt.Reason
	}
}

// failure names what went wrong with a turn that has a result, if anything did.
func (s *Session) failure(result *Event, o omens) error {
	said := strings.TrimRight(text.Clip(s.policy.Redact(cmp.Or(strings.Join(result.Errors, "; "), result.Result)), 1000), ".")
	switch {
	case result.Subtype == "error_max_structured_output_retries":
		return nil // The caller checks the last attempt, and can say better what is wrong with it.
	case result.Subtype == "error_max_turns":
		return s.outOfTurns()
	case result.Subtype == "error_max_budget_usd":
		return fault.LimitReached.Errorf("the call used up --max-budget-usd=%v. Ask for less, or raise that setting.", s.policy.MaxBudgetUSD)
	case result.IsError:
		return s.apiFailure(result, o, said)
	case result.TerminalReason == "completed" || result.TerminalReason == "stop_hook_prevented":
		return nil
	case result.TerminalReason == "" || result.TerminalReason == "hook_stopped" || result.TerminalReason == "tool_deferred":
		// After the reason, the CLI's message repeats the prompt.
		reason, _, _ := strings.Cut(said, " Original prompt:")
		return fault.Refused.Errorf("a hook in the user's Claude settings stopped the run: %s. Change the request, or the hook.",
			cmp.Or(o.hookReason, reason, "it gave no reason"))
	}
	return fault.CLIFailed.Errorf("the run ended early (%s): %s. Try again.", result.TerminalReason, said)
}

func (s *Session) apiFailure(result *Event, o omens, said string) error {
	switch o.apiError {
	case "authentication_failed", "oauth_org_not_allowed", "cloud_credential_error", "verification_required":
		return s.notLoggedIn(said)
	case "rate_limit":
		when := "later"
		if o.resetsAt > 0 {
			when = "after the limit resets at " + time.Unix(o.resetsAt, 0).UTC().Format(time.RFC3339)
		}
		return fault.RateLimited.Errorf("%s. Try again %s.", said, when)
	case "billing_error", "account_on_hold":
		return fault.Billing.Errorf("%s. The user must check the account behind %s.", said, s.account)
	case "model_not_found":
		return fault.ModelNotFound.Errorf("%s. Leave out `model`, or use an alias such as sonnet or opus.", said)
	case "max_output_tokens":
		return fault.LimitReached.Errorf("the answer hit the model's output cap: %s. Ask for a shorter one, or for parts.", said)
	}
	switch {
	case result.StopReason == "refusal":
		return fault.Refused.Errorf("the model declined: %s. Do not send the same request again.", said)
	case result.TerminalReason == "prompt_too_long" || result.TerminalReason == "blocking_limit" || result.APIErrorStatus == 413:
		return fault.TooLarge.Errorf("the request is too long for the model: %s. Send fewer files or less text.", said)
	case o.apiError != "":
		return fault.APIError.Errorf("%s. Try again later.", said)
	}
	return fault.CLIFailed.Errorf("the CLI gave up: %s. Try again, or run `claudecode-mcp doctor`.", said)
}

func (s *Session) outOfTurns() error {
	return fault.LimitReached.Errorf("Claude used up --max-turns=%d. Ask for less, or raise that setting.", s.policy.MaxTurns)
}

func (s *Session) notLoggedIn(said string) error {
	return fault.NotLoggedIn.Errorf("%s. The CLI used %s. %s", said, s.account, s.account.cure())
}

// exitError is the end of a CLI that still owed us something.
type exitError struct {
	// lacks is the flag that the CLI did not know, if that was the cause.
	lacks string
	error
}

func (e exitError) Unwrap() error { return e.error }

// explainExit may be called once the process's lines are closed.
func (p *process) explainExit(redact func(string) string) error {
	if errors.Is(p.readErr, text.ErrTooLong) {
		return fault.TooLarge.Errorf("the CLI printed a line of more than %s, and an answer may have %s. Ask for less.",
			text.Size(maxEventBytes), text.Size(maxAnswerBytes))
	}
	// Blank first and cut afterwards, so that the cut leaves no half of a secret.
	stderr := strings.TrimSpace(redact(string(p.stderr)))
	if flag := unknownOption.FindStringSubmatch(stderr); flag != nil {
		return exitError{flag[1], fault.CLITooOld.Errorf("%s does not know %s. Run `claude update`.", p.cmd.Path, flag[1])}
	}
	ending := "printed nothing on stderr"
	if stderr != "" {
		ending = fmt.Sprintf("its stderr ends with %q", strings.ToValidUTF8(stderr[max(0, len(stderr)-1500):], ""))
	}
	return fault.CLIFailed.Errorf("the CLI ended without a result (%s), and %s. Try again, or run `claudecode-mcp doctor`.",
		p.cmd.ProcessState, ending)
}
