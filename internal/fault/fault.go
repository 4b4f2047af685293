// Package fault names the ways in which a call can fail, and keeps credentials out of what is
// said about them.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the first word of a failure, on which a calling model can decide what to do.
type Kind string

// The kinds. docs/troubleshooting.md has a row for each.
const (
	InvalidArgument Kind = "invalid_argument"
	TooLarge        Kind = "too_large"
	Busy            Kind = "busy"
	StillRunning    Kind = "still_running"
	CLINotFound     Kind = "cli_not_found"
	CLITooOld       Kind = "cli_too_old"
	NotLoggedIn     Kind = "not_logged_in"
	RateLimited     Kind = "rate_limited"
	Billing         Kind = "billing"
	ModelNotFound   Kind = "model_not_found"
	APIError        Kind = "api_error"
	Refused         Kind = "refused"
	LimitReached    Kind = "limit_reached"
	SchemaMismatch  Kind = "schema_mismatch"
	CLIFailed       Kind = "cli_failed"
)

// Error reads "kind: what happened. What to do."
type Error struct {
	Kind    Kind
	Message string
	// Cause is set if one error is all that is wrong, and callers may tell it apart.
	Cause error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string { return string(e.Kind) + ": " + e.Message }

// Errorf makes a failure of this kind. The message gives the cause, then the cure.
func (k Kind) Errorf(format string, args ...any) error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// From returns the failure in err. An error that has no kind counts as CLIFailed.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Kind: CLIFailed, Message: fmt.Sprintf("%v. Run `claudecode-mcp doctor` to check the set-up.", err)}
}

// Is reports whether err is a failure of this kind.
func (k Kind) Is(err error) bool { return err != nil && From(err).Kind == k }

// Catch turns a panic in work into an error, so that one call's bug does not end the others.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the server has a bug: %v", cause)
		}
	}()
	return work()
}
