// Package config reads the user's settings from flags and variables.
package config

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/paths"
)

// Efforts are the levels of effort that the CLI knows.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

// unexpandedDir is what Cursor's background agents pass for --dir. They start the server in the project.
const unexpandedDir = "${workspaceFolder}"

// ErrBadVariable is the cause if a setting is wrong that comes from the environment.
var ErrBadVariable = errors.New("correct the variable, or unset it")

// Settings are the user's choices. docs/settings.md describes each.
type Settings struct {
	Access        access.Settings
	Claude        string
	Model         string
	Effort        string
	Timeout       time.Duration
	ReplyWithin   time.Duration
	MaxTurns      int
	MaxBudgetUSD  float64
	MaxConcurrent int
	Warm          time.Duration
	PassEnv       []string
	Debug         bool

	// Given holds the settings that the user gave, as flags that work from any folder.
	Given []string
}

// Parse reads the settings in args and in the environment, and returns the other arguments.
// A command adds its own flags through extra.
func Parse(args []string, extra func(*flag.FlagSet)) (*Settings, []string, error) {
	s := &Settings{Access: access.Settings{Level: access.Read}, MaxConcurrent: 4, Warm: 5 * time.Minute}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	given := map[string][]string{}
	for _, option := range Options {
		collect := func(value string) error {
			given[option.Name] = append(given[option.Name], value)
			return nil
		}
		if option.Value == "" {
			flags.BoolFunc(option.Name, option.Help, collect)
		} else {
			flags.Func(option.Name, option.Help, collect)
		}
	}
	if extra != nil {
		extra(flags)
	}

	words, err := parseAnywhere(flags, args)
	if err != nil {
		return nil, words, err
	}
	for _, option := range Options {
		if err := s.apply(option, given[option.Name]); err != nil {
			return nil, words, err
		}
	}
	if s.Access.Project == "" {
		s.Access.Project = workingProject()
	}
	return s, words, nil
}

// parseAnywhere takes flags between the words too, up to a "--". On an error it returns the words so far.
func parseAnywhere(flags *flag.FlagSet, args []string) (words []string, err error) {
	var literal []string
	if end := slices.Index(args, "--"); end >= 0 {
		args, literal = args[:end], args[end+1:]
	}
	for {
		if err := flags.Parse(args); err != nil {
			return words, err
		}
		if flags.NArg() == 0 {
			return append(words, literal...), nil
		}
		words = append(words, flags.Arg(0))
		args = flags.Args()[1:]
	}
}

// apply sets an option from its flags or else from its variable.
func (s *Settings) apply(option Option, values []string) error {
	source := "--" + option.Name
	variable := os.Getenv(option.Variable())
	isVariable := values == nil && variable != ""
	if isVariable {
		source = option.Variable() + " (" + source + ")"
		values = []string{variable}
		if option.split != nil {
			values = option.split(variable)
		}
	}
	for _, value := range values {
		if option.Name == "dir" && value == unexpandedDir {
			continue
		}
		value, err := option.resolve(value)
		if err == nil {
			err = option.set(s, value)
		}
		if err != nil && isVariable {
			err = fmt.Errorf("%w; %w", err, ErrBadVariable)
		}
		if err != nil {
			// By mistake, --pass-env may be given a variable's value too.
			return fmt.Errorf("%s: bad value %q: %w", source, fault.Redact(value, []string{value}), err)
		}
		s.Given = append(s.Given, "--"+option.Name+"="+value)
	}
	return nil
}

// Gave reports whether the user gave the setting of this name.
func (s *Settings) Gave(name string) bool {
	for _, given := range s.Given {
		if strings.HasPrefix(given, "--"+name+"=") {
			return true
		}
	}
	return false
}

func workingProject() string {
	dir, err := filepath.Abs(".")
	if err == nil {
		dir, err = paths.Real(dir)
	}
	if err != nil || paths.TooWide(dir) {
		return ""
	}
	return dir
}
