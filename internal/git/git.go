// Package git is the one way in which the server runs git.
//
// A repository may have come in an archive, with a configuration that a stranger wrote. Unless it
// is trusted, no program that this configuration names is run, and git fetches nothing.
package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/proc"
	"claudecode-mcp/internal/text"
)

// maxOutputBytes is enough for the names of a million files.
const maxOutputBytes = 128 << 20

// The errors that callers tell apart.
var (
	ErrNoGit = errors.New("it needs the git program, which is not on the server's PATH. " +
		"Install git, or name files one by one")
	ErrNoRepository  = errors.New("is not in a git repository")
	ErrMissingObject = errors.New("this partial clone lacks files that git would have to fetch. " +
		"Start the server with --trust-project, or let git fetch them in a shell")
)

// Options say how a repository is opened.
type Options struct {
	// Trusted lets its own filters run, and lets a partial clone fetch.
	Trusted bool
	// Index, if it lies in the repository, stands in for the usual one. git hands one to its hooks.
	Index string
}

// Repo runs git in Dir, which lies in the working tree at Root. Names in results start at Root.
type Repo struct {
	Root string
	Dir  string

	layout
	options Options
	config  []setting
	// overrides beat the configuration, and skippedFilters are the filters that they switch off.
	overrides      []setting
	skippedFilters map[string]bool
	// variables beat the usual environment.
	variables []string
	// scratch is a temporary repository for new objects, once one is needed.
	scratch string
	blobs   *blobReader
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string, options Options) (*Repo, error) {
	root := Root(dir)
	if root == "" {
		return nil, fmt.Errorf("%s %w", dir, ErrNoRepository)
	}
	r := &Repo{Root: root, Dir: dir, layout: readLayout(root), options: options, blobs: &blobReader{}}
	if err := r.readConfig(ctx); err != nil {
		return nil, err
	}
	if options.Trusted && r.isTrustedByGit(ctx) {
		return r, nil
	}
	r.options.Trusted = false
	r.skipOwnFilters()
	return r, r.checkLayout()
}

// isTrustedByGit applies safe.directory, which git skips when it is told where the repository is.
func (r *Repo) isTrustedByGit(ctx context.Context) bool {
	discovered := &Repo{Dir: r.Root}
	_, _, err := discovered.output(ctx, "", "rev-parse", "--git-dir")
	return err == nil
}

// AtRoot is the same repository with Root as its Dir. Only the original is to be closed.
func (r *Repo) AtRoot() *Repo {
	atRoot := *r
	atRoot.Dir = r.Root
	return &atRoot
}

// Check returns git's version, if it is one that the server can use.
func Check(ctx context.Context) (string, error) {
	r := &Repo{layout: layout{gitDir: os.DevNull}} // No repository's configuration counts.
	version, err := r.query(ctx, "version")
	if err == nil && version == "" { // On macOS, git is a stub until Xcode's tools are installed.
		return "", errors.New("git does not run. Check `git version`")
	}
	if err != nil {
		return "", err
	}
	return version, r.readConfig(ctx)
}

// failure is a command that ended with an exit status other than 0.
type failure struct {
	command string
	proc.Exit
}

// namesObject is in each of git's many wordings for an object that it may not fetch.
var namesObject = regexp.MustCompile(`[0-9a-f]{40}|promisor remote|lazy fetching disabled`)

func (r *Repo) failure(command string, exit proc.Exit) error {
	if !r.options.Trusted && r.isPartial() && namesObject.MatchString(exit.Stderr) {
		return ErrMissingObject
	}
	return failure{command, exit}
}

func (f failure) Error() string {
	return fmt.Sprintf("git %s failed (%s): %s. Check that git works in that folder",
		f.command, f.ProcessState, text.Clip(f.Stderr, 400))
}

// saidNo reports whether git has answered a question with no, by exit status 1.
func saidNo(err error) bool {
	failed, ok := errors.AsType[failure](err)
	return ok && failed.ExitCode() == 1
}

// errEnough ends a command whose reader wants no more.
var errEnough = errors.New("enough has been read")

func (r *Repo) start(ctx context.Context, args []string) (*proc.Process, error) {
	program := paths.Program("git", paths.SearchDirs()...)
	if program == "" {
		return nil, ErrNoGit
	}
	options := []string{"--no-optional-locks"}
	if r.gitDir != "" { // By itself git would take a tracked folder that is laid out as a bare repository for one.
		options = append(options, "--git-dir="+r.gitDir, "--work-tree="+r.Root)
	}
	return proc.Start(ctx, proc.Command{Path: program, Args: append(options, args...), Dir: r.Dir, Env: r.environment()})
}

// runsFilters are our commands that may put a file on disk through its filter.
var runsFilters = []string{"status", "hash-object", "diff-index", "diff-files", "blame"}

// reader takes what a command prints.
type reader func(*bufio.Reader) error

// stream hands git's output to read, and returns its warnings.
func (r *Repo) stream(ctx context.Context, args []string, stdin string, read reader) (string, error) {
	// Git LFS stores a copy of each file that it is shown, which must not end up in the user's repository.
	hasLFS := r.configured("filter.lfs.process") != "" || r.configured("filter.lfs.clean") != ""
	if hasLFS && slices.Contains(runsFilters, args[0]) {
		storage, err := os.MkdirTemp("", scratchPrefix)
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(storage)
		aside := *r
		aside.overrides = append(slices.Clip(r.overrides), setting{key: "lfs.storage", value: storage})
		r = &aside
	}
	process, err := r.start(ctx, args)
	if err != nil {
		return "", err
	}
	go func() {
		_, _ = io.WriteString(process.Stdin, stdin) // If git has gone, its exit tells why.
		process.Stdin.Close()
	}()

	err = read(bufio.NewReaderSize(process.Stdout, 64<<10))
	if err != nil {
		process.Stop(0)
	}
	exit := process.Wait()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, errEnough):
		return exit.Stderr, nil
	case err == nil && !exit.Success():
		return "", r.failure(args[0], exit)
	}
	return exit.Stderr, err
}

func (r *Repo) output(ctx context.Context, stdin string, args ...string) (output, warnings string, err error) {
	var all strings.Builder
	warnings, err = r.stream(ctx, args, stdin, func(stdout *bufio.Reader) error {
		_, err := io.Copy(&all, io.LimitReader(stdout, maxOutputBytes+1))
		if all.Len() > maxOutputBytes {
			return fmt.Errorf("git %s printed more than %s. Ask for less", args[0], text.Size(maxOutputBytes))
		}
		return err
	})
	if err != nil && !saidNo(err) { // The output may end in the middle of a record.
		return "", warnings, err
	}
	return all.String(), warnings, err
}

// query returns a short answer, or "" if git quietly says that there is none.
func (r *Repo) query(ctx context.Context, args ...string) (string, error) {
	output, _, err := r.output(ctx, "", args...)
	if saidNo(err) {
		return "", nil
	}
	return strings.TrimSpace(output), err
}

// fields splits the output of a command that was given -z.
func fields(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
