package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/text"
)

const (
	submoduleMode = "160000"
	linkMode      = "120000"
	// maxListBytes is enough for the names of a million files.
	maxListBytes = 128 << 20
)

var (
	errNoGit = errors.New("it needs the git program, which is not on the server's PATH. Install git, or name files one by one")
	// gitOwnSetup are the only GIT_ variables that are kept. The others choose another repository
	// or change the output.
	gitOwnSetup = regexp.MustCompile(`^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+))=`)
)

// repository runs git in dir, which lies in the working tree at root.
type repository struct{ root, dir string }

// run returns git's output, or its start and text.ErrTooLong if there is more than limit.
func (r repository) run(ctx context.Context, limit int, args ...string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--work-tree=" + r.root, "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false",
	}, args...)...)
	cmd.Dir, cmd.WaitDelay = r.dir, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !gitOwnSetup.MatchString(entry)
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errNoGit
	} else if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { stdout.Close() })()
	output, readErr := io.ReadAll(io.LimitReader(stdout, int64(limit)+1))
	if len(output) > limit {
		cancel()
		_ = cmd.Wait() // It was killed.
		return output, text.ErrTooLong
	}
	if err := errors.Join(readErr, cmd.Wait()); err != nil {
		return nil, fmt.Errorf("git %s failed (%w): %s. Check that git works in that folder", args[0], err, text.Clip(stderr.String(), 400))
	}
	return output, nil
}

// fields splits the output of a command that was given -z.
func (r repository) fields(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.run(ctx, maxListBytes, args...)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), nil
}

// query returns a one-line answer, or "" if git quietly says that there is none.
func (r repository) query(ctx context.Context, args ...string) (string, error) {
	output, err := r.run(ctx, maxListBytes, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(string(output)), err
}
