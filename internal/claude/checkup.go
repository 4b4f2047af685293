package claude

import (
	"context"
	"errors"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/claude/wire"
)

// Checkup is what can be learnt about the CLI without sending a prompt.
type Checkup struct {
	Path    string
	Version string
	Account Account
	// Tools are those that Claude would get.
	Tools []string
	// SpareErr tells why calls cannot be served by a spare, if they cannot.
	SpareErr error
}

// Check starts the CLI as a call would, cold and as a spare, and spends nothing. It fills in what
// it can before it fails.
func Check(ctx context.Context, launcher *launch.Launcher, request Request) (Checkup, error) {
	plan, err := launch.NewPlan(request.Setup)
	if err != nil {
		return Checkup{}, err
	}
	checkup := Checkup{Path: plan.Path}
	checkup.Version, err = launcher.Version(ctx, plan)
	if err != nil {
		return checkup, err
	}
	session, err := startCold(ctx, launcher, plan, request)
	if err != nil {
		return checkup, err
	}
	checkup.Tools, err = session.listTools()
	session.Close()
	if err != nil {
		return checkup, session.explain(err)
	}
	checkup.Account = session.account
	if checkup.Account.Missing() {
		return checkup, session.notLoggedIn("not logged in")
	}
	checkup.SpareErr = session.explain(checkSpare(ctx, launcher, plan, request))
	return checkup, nil
}

func (s *Session) listTools() ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(s.ctx, startLimit, errors.New("the CLI does not list its tools"))
	defer cancel()
	s.conn.Nudge()
	for {
		event, err := s.conn.Next(ctx)
		if err != nil {
			return nil, err
		}
		s.serve(event)
		if init, ok := event.(wire.Init); ok {
			return init.Tools, nil
		}
	}
}

func checkSpare(ctx context.Context, launcher *launch.Launcher, plan launch.Plan, request Request) error {
	conn, err := launcher.Parked(plan)
	if err != nil {
		return err
	}
	session, err := claim(ctx, conn, request)
	if err != nil {
		return err
	}
	session.Close()
	return nil
}
