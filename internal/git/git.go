// Package git is the one way in which the server runs git.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/proc"
	"claudecode-mcp/internal/text"
)

// maxListBytes is enough for the names of a million files.
const maxListBytes = 128 << 20

var (
	errNoGit = errors.New("it needs the git program, which is not on the server's PATH. Install git, or name files one by one")
	// ownSetup are the only GIT_ variables that are kept. The others choose another repository or
	// change the output.
	ownSetup = regexp.MustCompile(`^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+))=`)
)

// Repo runs git in Dir, which lies in the working tree at Root.
type Repo struct{ Root, Dir string }

// failure is a command that ended with an exit status other than 0.
type failure struct {
	command string
	proc.Exit
}

func (f failure) Error() string {
	return fmt.Sprintf("git %s failed (%s): %s. Check that git works in that folder", f.command, f.ProcessState, text.Clip(f.Stderr, 400))
}

// Run returns git's output, or its start and text.ErrTooLong if there is more than limit.
func (r Repo) Run(ctx context.Context, limit int, args ...string) ([]byte, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, errNoGit
	}
	options := []string{"--work-tree=" + r.Root, "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !ownSetup.MatchString(entry)
	})
	process, err := proc.Start(ctx, proc.Command{Path: program, Args: append(options, args...), Dir: r.Dir, Env: env})
	if err != nil {
		return nil, err
	}
	process.Stdin.Close()

	output, err := io.ReadAll(io.LimitReader(process.Stdout, int64(limit)+1))
	if len(output) > limit {
		err = text.ErrTooLong
		process.Stop(0)
	}
	exit := process.Wait()
	if err == nil && !exit.Success() {
		return nil, failure{args[0], exit}
	}
	return output, err
}

// Fields splits the output of a command that was given -z.
func (r Repo) Fields(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.Run(ctx, maxListBytes, args...)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), nil
}

// Query returns a one-line answer, or "" if git quietly says that there is none.
func (r Repo) Query(ctx context.Context, args ...string) (string, error) {
	output, err := r.Run(ctx, maxListBytes, args...)
	if failed, ok := errors.AsType[failure](err); ok && failed.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(string(output)), err
}
