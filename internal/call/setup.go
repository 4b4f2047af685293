package call

import (
	"cmp"
	"context"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/paths"
)

// setup tells the CLI as much of the policy as its flags can say.
func (s *Service) setup(policy *access.Policy) launch.Setup {
	setup := launch.Setup{
		Claude:        s.settings.Claude,
		Dir:           cmp.Or(policy.Project, paths.Home()),
		PassEnv:       s.settings.PassEnv,
		Warm:          s.settings.Warm,
		SettingsFiles: policy.Sources,

		Tools: policy.Tools(),
		Allow: policy.AllowRules(),
		Deny:  policy.ForeignRules(),
		// The CLI's blocks also refuse commands, and plain Bash admits any. The gate still holds.
		Confined:     !policy.AllowsAll("Bash"),
		AcceptEdits:  policy.EditsProject(),
		TrustProject: policy.TrustsProject(),

		MaxTurns:     s.settings.MaxTurns,
		MaxBudgetUSD: s.settings.MaxBudgetUSD,
	}
	// A refused mark is mended by asking again, which a call that can change things must never do.
	if policy.ReadOnly() {
		setup.CacheLifetime = claude.UsualLifetime
	}
	if policy.SeesProject() {
		setup.Allow = append(setup.Allow, access.OwnTools...)
		setup.AddDirs = slices.Concat(policy.AddDirs, policy.Worktrees())
	}
	return setup
}

// Check starts the CLI as a call under this policy would, and spends nothing.
func (s *Service) Check(ctx context.Context, policy *access.Policy) (claude.Checkup, error) {
	c := &call{service: s, policy: policy}
	return claude.Check(ctx, s.launcher, c.sessionRequest(newSupervisor(policy, newNarrator(func(string) {}))))
}
