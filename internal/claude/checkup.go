package claude

import (
	"context"

	"claudecode-mcp/internal/access"
)

// Checkup is what can be learnt about the CLI without sending a prompt.
type Checkup struct {
	Path, Version string
	Account       Account
	// SpareErr tells why calls cannot be served by a spare, if they cannot.
	SpareErr error
}

// Check starts the CLI as a call would, cold and as a spare, and spends nothing. It fills in what
// it can before it fails.
func (r *Runner) Check(ctx context.Context, policy *access.Policy) (Checkup, error) {
	l, err := newLaunch(policy)
	if err != nil {
		return Checkup{}, err
	}
	version := r.checkVersion(l)
	if err := version.wait(ctx); err != nil {
		return Checkup{Path: l.path}, err
	}
	checkup := Checkup{Path: l.path, Version: version.version}
	request := Request{Policy: policy, Model: policy.Model, Effort: policy.Effort, Progress: func(string) {}}
	session, err := r.startCold(ctx, request, l, version)
	if err != nil {
		return checkup, err
	}
	session.Close()
	if checkup.Account = session.account; checkup.Account.Missing() {
		return checkup, session.notLoggedIn("not logged in")
	}
	parked, err := r.spawn(l, l.spareArgs())
	if err == nil {
		if session, err = claim(ctx, parked, request, l); err == nil {
			session.Close()
		}
	}
	checkup.SpareErr = err
	return checkup, nil
}
