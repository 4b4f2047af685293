package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/proc"
)

var (
	// usersSetup are the only GIT_ variables that are kept. The others choose another repository or
	// change the output.
	usersSetup = proc.Names(`GIT_EXEC_PATH GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|(KEY|VALUE)_\d+) DEVELOPER_DIR`)
	forFetches = proc.Names(`GIT_(SSH.*|ASKPASS|SSL_.*) SSH_AUTH_SOCK (HTTP|HTTPS|ALL|NO)_PROXY`)

	filterProgram = regexp.MustCompile(`(?s)^filter\.(.*)\.(?:clean|smudge|process)$`)
	// lfsProgram is what Git LFS, which the user has installed, would run for the repository.
	lfsProgram = regexp.MustCompile(`^lfs\.(?:extension|customtransfer)\.`)
	// remoteURL takes only names that are safe in a command that we suggest.
	remoteURL = regexp.MustCompile(`^remote\.(\w[\w.-]*)\.url$`)
)

// always keeps any git command from running more than it must, and its output the same for all users.
var always = []setting{
	{key: "core.fsmonitor", value: "false"},
	{key: "core.hooksPath", value: os.DevNull},
	{key: "core.safecrlf", value: "false"},
	{key: "core.quotePath", value: "false"},
	{key: "diff.suppressBlankEmpty", value: "false"},
	{key: "log.showSignature", value: "false"},
	{key: "i18n.logOutputEncoding", value: "UTF-8"},
	{key: "color.ui", value: "false"},
}

// setting is one line of git's configuration.
type setting struct {
	key   string
	value string
	// own is set if it comes from the repository, and not from the user.
	own bool
	// file is where it stands, or "" if it comes from a variable.
	file string
}

func (r *Repo) readConfig(ctx context.Context) error {
	output, _, err := r.output(ctx, "", "config", "--list", "-z", "--show-scope", "--show-origin")
	if err != nil {
		return err
	}
	for record := range slices.Chunk(fields(output), 3) {
		if len(record) < 3 {
			break
		}
		scope, origin := record[0], record[1]
		s := setting{own: !slices.Contains([]string{"system", "global", "command"}, scope)}
		s.key, s.value, _ = strings.Cut(record[2], "\n")
		if file, ok := strings.CutPrefix(origin, "file:"); ok {
			s.file = paths.From(r.Root, file)
		}
		r.config = append(r.config, s)
	}
	// An older git ignores the variables through which we keep a repository's programs from running.
	if !slices.ContainsFunc(r.config, func(s setting) bool { return s.key == "core.fsmonitor" && s.file == "" }) {
		return errors.New("it needs git 2.31 or later. Update git, or name files one by one")
	}
	return nil
}

// configured is the value that the configuration's files give a key, which is in lower case.
func (r *Repo) configured(key string) string {
	for _, s := range slices.Backward(r.config) {
		if s.key == key && s.file != "" {
			return s.value
		}
	}
	return ""
}

// Remotes lists the names of the remotes.
func (r *Repo) Remotes() []string {
	var names []string
	for _, s := range r.config {
		if found := remoteURL.FindStringSubmatch(s.key); found != nil {
			names = append(names, found[1])
		}
	}
	return names
}

// User is the author of the user's commits. It is the zero value if none is configured.
func (r *Repo) User() Person {
	name := cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), r.configured("author.name"), r.configured("user.name"))
	email := cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), r.configured("author.email"), r.configured("user.email"))
	return Person{name, email}
}

// RemoteURL may hold a password, so it must not be shown.
func (r *Repo) RemoteURL(name string) string { return r.configured("remote." + name + ".url") }

// skipOwnFilters puts the user's program in the place of each that the repository names for a
// filter, and switches off a filter for which the user has none.
func (r *Repo) skipOwnFilters() {
	users := map[string]string{}
	for _, s := range r.config {
		if !s.own {
			users[s.key] = s.value
		}
	}
	r.skippedFilters = map[string]bool{}
	for _, s := range r.config {
		if !s.own {
			continue
		}
		if lfsProgram.MatchString(s.key) {
			r.skippedFilters["lfs"] = true
		}
		filter := filterProgram.FindStringSubmatch(s.key)
		if filter == nil {
			continue
		}
		if program, ok := users[s.key]; ok {
			r.overrides = append(r.overrides, setting{key: s.key, value: program})
		} else {
			r.skippedFilters[filter[1]] = true
		}
	}
	for name := range r.skippedFilters {
		filter := "filter." + name + "."
		r.overrides = append(r.overrides, setting{key: filter + "smudge"}, setting{key: filter + "required"})
		if IsEncrypting(name) && r.configured(filter+"process") == "" {
			// With no filter, a decrypted file that was merely touched would look changed. Now its size decides.
			r.overrides = append(r.overrides, setting{key: filter + "clean", value: "git cat-file blob :0:%f"})
		} else {
			r.overrides = append(r.overrides, setting{key: filter + "clean"}, setting{key: filter + "process"})
		}
	}
}

// isPartial reports whether the clone may lack objects, which git would fetch when it needs them.
func (r *Repo) isPartial() bool {
	return slices.ContainsFunc(r.config, func(s setting) bool {
		return s.key == "extensions.partialclone" || strings.HasSuffix(s.key, ".promisor")
	})
}

// environment holds none of our credentials.
func (r *Repo) environment() []string {
	env := proc.Environment(func(name, _ string) bool {
		return usersSetup.MatchString(name) || r.options.Trusted && forFetches.MatchString(name)
	})
	env = append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0") // Its warnings are read.
	if !r.options.Trusted {
		// A remote can name a program. An old git does not know the first variable.
		env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	if r.options.Index != "" && paths.Holds(r.gitDir, realOrSame(r.options.Index)) {
		env = append(env, "GIT_INDEX_FILE="+r.options.Index)
	}
	if r.scratch != "" {
		env = append(env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quote(filepath.Join(r.scratch, "objects")))
	}
	env = append(env, r.variables...)
	// These go in variables, since -c cannot spell a filter whose name has "=" in it.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, s := range slices.Concat(always, r.overrides) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key))
		env = append(env, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}
