package launch

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"
	"time"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/proc"
	"claudecode-mcp/internal/text"
)

// MinVersion is the oldest CLI that passes the contract tests. An older one ignores what it does
// not know, safeguards included, without a word.
const MinVersion = "2.1.324"

const (
	versionLimit    = 30 * time.Second
	maxVersionBytes = 32 << 10
)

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

// Version fails for a CLI that is too old.
func (l *Launcher) Version(ctx context.Context, plan Plan) (string, error) {
	return l.checkVersion(plan).wait(ctx)
}

// checkVersion returns at once.
func (l *Launcher) checkVersion(plan Plan) *versionCheck {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.version != nil && l.version.binary == plan.binary {
		return l.version
	}
	check := &versionCheck{binary: plan.binary, done: make(chan struct{})}
	l.version = check
	go func() {
		defer close(check.done)
		check.version, check.err = l.askVersion(plan)
		if check.err != nil {
			l.forgetVersion() // Behind a wrapper script, an upgrade changes nothing that we see.
		}
	}()
	return check
}

func (l *Launcher) forgetVersion() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.version = nil
}

func (c *versionCheck) wait(ctx context.Context) (string, error) {
	select {
	case <-c.done:
		return c.version, c.err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (l *Launcher) askVersion(plan Plan) (string, error) {
	output, err := l.printVersion(plan)
	found := versionLine.FindStringSubmatch(output)
	if found == nil && err != nil {
		return "", err
	}
	if found == nil {
		return "", fault.CLIFailed.Errorf("`%s --version` printed %q, which is no version of Claude Code. "+
			"Point --claude at the real CLI.",
			plan.Path, text.Clip(plan.redact(output), 200))
	}
	version := found[1]
	if compareVersions(version, MinVersion) < 0 {
		return "", fault.CLITooOld.Errorf("%s is version %s, and this server needs %s or later. Run `claude update` or, "+
			"if a package manager such as npm, Homebrew or WinGet installed it, update it there.",
			plan.Path, version, MinVersion)
	}
	return version, nil
}

func (l *Launcher) printVersion(plan Plan) (string, error) {
	if err := l.track(); err != nil {
		return "", err
	}
	defer l.running.Done()
	ctx, cancel := context.WithTimeout(l.life, versionLimit)
	defer cancel()

	process, err := proc.Start(ctx, plan.command([]string{"--version"}))
	if err != nil {
		return "", plan.startFailure(err)
	}
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxVersionBytes)) // How it ended tells more.
	exit := process.Wait()
	if !exit.Success() {
		return string(output), wire.Ended{Path: plan.Path, Exit: exit}.Explain(plan.redact)
	}
	return string(output), nil
}

func (p Plan) redact(message string) string { return fault.Redact(message, p.env) }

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
