// Package doctor checks the set-up on one screen, with the cure beside each problem.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
)

// The verdicts. Only a failure means that a call would fail.
const (
	fine    = "ok"
	notable = "note"
	failed  = "FAIL"
)

type screen struct {
	out     io.Writer
	policy  *access.Policy
	healthy bool
}

// Run sends no prompt, and reports whether a call can be expected to work.
func Run(ctx context.Context, out io.Writer, service *call.Service, settings *config.Settings, version string) bool {
	policy, settingsErr := access.Load(settings.Access)
	checkup, err := service.Check(ctx, policy)

	s := &screen{out: out, policy: policy, healthy: true}
	s.line(fine, "server", "claudecode-mcp "+version)
	s.cli(checkup, err)
	s.project(settingsErr)
	s.git(ctx)
	if lacking := policy.Lacking(checkup.Tools); err == nil && lacking != "" {
		s.line(notable, "tools", lacking)
	}
	if err == nil {
		s.spare(settings.Warm, checkup.SpareErr)
	}
	return s.healthy
}

func (s *screen) spare(warm time.Duration, err error) {
	switch {
	case warm == 0:
		s.line(fine, "spare", "off, as --warm=0 asks")
	case err != nil:
		s.line(notable, "spare",
			"does not work, so every call starts cold and takes a little longer: "+fault.From(err).Message)
	default:
		s.line(fine, "spare", fmt.Sprintf("works; one waits for %v after a call", warm))
	}
}

func (s *screen) cli(checkup claude.Checkup, err error) {
	if err != nil && !fault.NotLoggedIn.Is(err) {
		s.line(failed, "claude", fault.From(err).Error())
		return
	}
	s.line(fine, "claude", fmt.Sprintf("%s, version %s", checkup.Path, checkup.Version))
	switch {
	case err != nil:
		s.line(failed, "login", err.Error())
	case checkup.Account.OverridesSubscription():
		s.line(notable, "login", fmt.Sprintf("%s pays, and overrides your subscription. "+
			"Remove it to use the subscription.", checkup.Account))
	default:
		s.line(fine, "login", fmt.Sprintf("%s pays (not tried, as that would spend)", checkup.Account))
	}
	if address := os.Getenv("ANTHROPIC_BASE_URL"); address != "" {
		s.line(notable, "api", "ANTHROPIC_BASE_URL sends calls to "+address)
	}
}

func (s *screen) project(settingsErr error) {
	if s.policy.Project == "" {
		s.line(notable, "project", "none, as this is the root, the home or a system folder. "+
			"Start in a project, or give --dir=FOLDER.")
	} else {
		s.line(fine, "project", s.policy.Project)
	}
	if len(s.policy.AddDirs) > 0 {
		s.line(fine, "folders", strings.Join(s.policy.AddDirs, ", "))
	}
	for _, dir := range s.policy.GoneDirs {
		s.line(notable, "folders", dir+" is gone. Restore it, or remove its --add-dir.")
	}
	if settingsErr != nil {
		s.line(failed, "access", settingsErr.Error())
	} else {
		s.line(fine, "access", s.policy.Describe())
	}
}

func (s *screen) git(ctx context.Context) {
	version, err := git.Check(ctx)
	if err == nil && s.policy.Project != "" {
		_, err = s.policy.Repo(ctx, s.policy.Project)
	}
	if err != nil {
		s.line(notable, "git", fmt.Sprintf("`diff` will not work: %v.", err))
		return
	}
	s.line(fine, "git", version)
}

func (s *screen) line(verdict, topic, finding string) {
	s.healthy = s.healthy && verdict != failed
	fmt.Fprintf(s.out, "%-4s  %-7s  %s\n", verdict, topic, s.policy.Redact(finding))
}
