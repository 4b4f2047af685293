package claude

import (
	"cmp"
	"strings"
	"time"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// maxLoginTries lets the CLI refresh a token or ask a key helper again. By itself it would go on
// for three minutes.
const maxLoginTries = 3

// failureHints are the events of a turn that explain its result.
type failureHints struct {
	apiError   string
	resetsAt   int64
	hookReason string
	loginTries int
}

func (h *failureHints) observe(event wire.Event) {
	switch event := event.(type) {
	case wire.Reply:
		h.apiError = ""
		h.loginTries = 0
	case wire.APIFailure:
		h.apiError = event.Kind
	case wire.Retry:
		if event.Kind == "authentication_failed" {
			h.loginTries++
		}
	case wire.RateLimit:
		if event.Status == "rejected" {
			h.resetsAt = event.ResetsAt
		}
	case wire.PromptBlocked:
		h.hookReason = event.Reason
	}
}

// failure returns nil for the result of a turn that has succeeded.
func (s *Session) failure(result wire.Result) error {
	switch result.Subtype {
	case "error_max_structured_output_retries":
		return nil // The caller checks the last attempt, and can say better what is wrong with it.
	case "error_max_turns":
		return s.outOfTurns()
	case "error_max_budget_usd":
		return fault.LimitReached.Errorf("the call used up --max-budget-usd=%v. Ask for less, or raise that setting.",
			s.request.MaxBudgetUSD)
	}
	if s.refusedOurMark(result) {
		return ErrMarkRefused
	}
	if result.IsError {
		return s.apiFailure(result)
	}
	switch result.TerminalReason {
	case "completed", "stop_hook_prevented":
		return nil
	case "", "hook_stopped", "tool_deferred":
		// After the reason, the CLI's message repeats the prompt.
		reason, _, _ := strings.Cut(s.said(result), " Original prompt:")
		return fault.Refused.Errorf("a hook in the user's Claude settings stopped the run: %s. "+
			"Change the request, or the hook.",
			cmp.Or(s.turn.hints.hookReason, reason, "it gave no reason"))
	}
	return fault.CLIFailed.Errorf("the run ended early (%s): %s. Try again.", result.TerminalReason, s.said(result))
}

// said is the CLI's message in a failed result, on one line and without credentials.
func (s *Session) said(result wire.Result) string {
	message := cmp.Or(strings.Join(result.Errors, "; "), result.Text)
	message = text.Clip(s.request.Supervisor.Redact(message), 1000)
	return strings.TrimRight(message, ".")
}

func (s *Session) apiFailure(result wire.Result) error {
	said, hints := s.said(result), s.turn.hints
	switch hints.apiError {
	case "authentication_failed", "oauth_org_not_allowed", "cloud_credential_error", "verification_required":
		return s.notLoggedIn(said)
	case "rate_limit":
		when := "later"
		if hints.resetsAt > 0 {
			when = "after the limit resets at " + time.Unix(hints.resetsAt, 0).UTC().Format(time.RFC3339)
		}
		return fault.RateLimited.Errorf("%s. Try again %s.", said, when)
	case "billing_error", "account_on_hold":
		return fault.Billing.Errorf("%s. The user must check the account behind %s.", said, s.account)
	case "model_not_found":
		return fault.ModelNotFound.Errorf("%s. Leave out `model`, or use an alias such as sonnet or opus.", said)
	case "max_output_tokens":
		return fault.LimitReached.Errorf("the answer hit the model's output cap: %s. Ask for a shorter one, or for parts.",
			said)
	}
	return s.requestFailure(result, said)
}

// requestFailure says whether repeating can help: a calling model will do as it is told, for ever.
func (s *Session) requestFailure(result wire.Result, said string) error {
	status := result.APIErrorStatus
	tooLong := result.TerminalReason == "prompt_too_long" || result.TerminalReason == "blocking_limit" || status == 413
	mayPass := status < 400 || status >= 500 || status == 408 || status == 409
	switch {
	case result.StopReason == "refusal":
		return fault.Refused.Errorf("the model declined: %s. Do not send the same request again.", said)
	case tooLong:
		return fault.TooLarge.Errorf("the request is too long for the model: %s. %s Send fewer files or less text.",
			said, s.request.Bulk)
	case s.turn.hints.apiError == "":
		return fault.CLIFailed.Errorf("the CLI gave up: %s. Try again, or run `claudecode-mcp doctor`.", said)
	case mayPass:
		return fault.APIError.Errorf("%s. Try again later.", said)
	case strings.Contains(said, "content filter"):
		return fault.Refused.Errorf("%s. Repeating the request will not help. Ask for something else.", said)
	case strings.Contains(said, "usage limit") || strings.Contains(said, "spend limit"):
		return fault.Billing.Errorf("%s. Repeating the request will not help until the limit resets, "+
			"or the user raises it for %s.", said, s.account)
	case strings.Contains(said, "input_schema"):
		return fault.InvalidArgument.Errorf("the API refused the schema: %s. Repeating the request will not help. "+
			"Simplify the schema.", said)
	}
	return fault.APIError.Errorf("%s. Repeating the same request will not help. Change what the message names.", said)
}

func (s *Session) outOfTurns() error {
	return fault.LimitReached.Errorf("Claude used up --max-turns=%d. Ask for less, or raise that setting.",
		s.request.MaxTurns)
}

func (s *Session) notLoggedIn(said string) error {
	return fault.NotLoggedIn.Errorf("%s. The CLI used %s. %s", said, s.account, s.account.cure())
}
