package claude

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// MinVersion is the oldest CLI that passes the contract tests. An older one ignores what it does
// not know, safeguards included, without a word.
const MinVersion = "2.1.324"

var (
	versionLine = regexp.MustCompile(`(?m)^(\d+\.\d+\.\d+)\S* \(Claude Code\)`)
	digits      = regexp.MustCompile(`\d+`)
)

// versionCheck is one run of --version, shared by the calls that use the same binary.
type versionCheck struct {
	binary  string
	done    chan struct{}
	version string
	err     error
}

// checkVersion returns at once, so that the check overlaps the start of the call's own process.
func (r *Runner) checkVersion(l launch) *versionCheck {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.version != nil && r.version.binary == l.binary {
		return r.version
	}
	check := &versionCheck{binary: l.binary, done: make(chan struct{})}
	r.version = check
	go func() {
		defer close(check.done)
		if check.version, check.err = r.askVersion(l); check.err != nil {
			// Ask again next time: behind a wrapper script, an upgrade changes nothing that we see.
			r.mu.Lock()
			defer r.mu.Unlock()
			r.version = nil
		}
	}()
	return check
}

func (c *versionCheck) wait(ctx context.Context) error {
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *Runner) askVersion(l launch) (string, error) {
	output, err := r.capture(l, "--version")
	found := versionLine.FindStringSubmatch(output)
	switch {
	case found == nil && err != nil:
		return "", err
	case found == nil:
		return "", fault.CLIFailed.Errorf("`%s --version` printed %q, which is no version of Claude Code. Point --claude at the real CLI.",
			l.path, text.Clip(fault.Redact(output, l.env), 200))
	case compareVersions(found[1], MinVersion) < 0:
		return found[1], fault.CLITooOld.Errorf("%s is version %s, and this server needs %s or later. Run `claude update`.",
			l.path, found[1], MinVersion)
	}
	return found[1], nil
}

func compareVersions(a, b string) int {
	numbers := func(version string) (parts []int) {
		for _, part := range digits.FindAllString(version, -1) {
			n, _ := strconv.Atoi(part) // Too many digits give the largest int, which sorts right.
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b))
}
