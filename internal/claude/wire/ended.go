package wire

import (
	"fmt"
	"regexp"
	"strings"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/proc"
)

const shownStderrBytes = 1500

var unknownOption = regexp.MustCompile(`unknown option '(--[\w-]+)`)

// Ended is the error of a CLI that has exited before it sent the result or response that we wait for.
type Ended struct {
	Path string
	proc.Exit
}

// Error leaves out stderr, which may hold credentials. See Explain.
func (e Ended) Error() string {
	return fmt.Sprintf("the CLI ended without a result (%s)", e.ProcessState)
}

// UnknownFlag is the flag that the CLI did not know, if that was the cause.
func (e Ended) UnknownFlag() string {
	found := unknownOption.FindStringSubmatch(e.Stderr)
	if found == nil {
		return ""
	}
	return found[1]
}

// Explain words the failure for the caller.
func (e Ended) Explain(redact func(string) string) error {
	if flag := e.UnknownFlag(); flag != "" {
		return fault.CLITooOld.Errorf("%s does not know %s. %s", e.Path, flag, UseTested)
	}
	ending := "printed nothing on stderr"
	if e.Stderr != "" {
		// Blank first and cut afterwards, so that the cut leaves no half of a secret.
		stderr := redact(e.Stderr)
		start := max(0, len(stderr)-shownStderrBytes)
		ending = fmt.Sprintf("its stderr ends with %q", strings.ToValidUTF8(stderr[start:], ""))
	}
	return fault.CLIFailed.Errorf("%v, and %s. Try again, or run `claudecode-mcp doctor`.", e, ending)
}
