package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/dev/fake"
)

// unixOnly maps a line of a scenario to the reason why Windows skips that scenario.
var unixOnly = map[string]string{
	`symlink `:                     "Wine makes no symbolic links, and Windows none without privileges",
	`(end SIG[ITH]|kill -)`:        "Windows has no signals",
	`(exec mkfifo|.*/dev/)`:        "Windows has no such pipes or devices",
	`(.*#!/bin/sh|chmod |recipe )`: "it needs a POSIX shell or POSIX file modes",
	`exec git .*(clone|submodule)`: "git needs its shell for that, which is not built for these tests",
	`terminal `:                    "the harness has no terminal on Windows",
}

func skipIfUnixOnly(env *testscript.Env, file string) error {
	script, err := os.ReadFile(file)
	for line, reason := range unixOnly {
		if regexp.MustCompile(`(?m)^` + line).Match(script) {
			env.T().Skip(reason)
		}
	}
	return err
}

// setUp gives a scenario a project, a home and a PATH on which only the intended claude is found.
func (tier Tier) setUp(env *testscript.Env, scripts string) error {
	work := filepath.ToSlash(env.WorkDir) // A backslash would break the JSON in which it stands.
	if runtime.GOOS == "windows" {
		name := strings.TrimPrefix(filepath.Base(work), "script-")
		if err := skipIfUnixOnly(env, filepath.Join(scripts, name+".txtar")); err != nil {
			return err
		}
	}
	s := newScenario(tier, work)
	s.scripts = scripts
	env.Values[scenarioKey{}] = s
	env.Defer(func() {
		if err := s.finish(); err != nil {
			env.T().Fatal(err)
		}
	})
	env.Cd = filepath.Join(work, "project")
	env.Vars = append(env.Vars, s.startingVariables()...)
	s.variables = slices.Clone(env.Vars)

	for _, dir := range []string{"home", "bin", "project"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o700); err != nil {
			return err
		}
	}
	if err := s.linkPrograms(); err != nil || tier.Real {
		return err
	}
	return s.fake.AddTurn(fake.Turn{When: warmUpPrompt, Always: true})
}

func (s *scenario) startingVariables() []string {
	variables := []string{
		"WORK=" + s.work, "HOME=" + s.work + "/home", "USERPROFILE=" + s.work + "/home", "PWD=" + s.work + "/project",
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOMEBREW_PREFIX=" + s.work + "/brew", // Otherwise the server could find this machine's claude.
		"GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com",
	}
	path := append([]string{filepath.Join(s.work, "bin")}, s.Path...)
	if s.api != nil {
		variables = slices.Concat(variables, s.api.Env(), []string{"API=" + s.api.URL})
		path = append(path, "/usr/bin", "/bin") // For hooks and shell commands.
	}
	return append(variables, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
}

func (s *scenario) linkPrograms() (err error) {
	programs := map[string]string{"claudecode-mcp": s.Server, "claude": s.Claude}
	for _, name := range []string{"git", "ls", "mkfifo", "rm", "cat", "basename", "sed", "uname"} { // The last three are git's needs.
		if path, err := exec.LookPath(name); err == nil {
			programs[name] = path
		}
	}
	link := os.Symlink
	if runtime.GOOS == "windows" {
		link = os.Link
	}
	for name, path := range programs {
		err = errors.Join(err, link(path, s.program(name)))
	}
	return err
}

func (s *scenario) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(s.work, "bin", name)
}
