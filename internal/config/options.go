package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/paths"
)

// Option is one setting.
type Option struct {
	Name string
	// Value is the placeholder in the usage, or "" for a switch.
	Value   string
	Default string
	Help    string

	set func(s *Settings, value string) error
	// split takes apart the variable of a repeatable option.
	split func(string) []string
}

// Options lists every setting, in the order of the usage.
var Options = []Option{
	{Name: "dir", Value: "DIR", Default: "the working directory", Help: "the project",
		set: func(s *Settings, v string) (err error) { s.Access.Project, err = realDir(v); return err }},
	{Name: "add-dir", Value: "DIR", split: filepath.SplitList,
		Help: "another folder that files and Claude may read; repeatable",
		set:  func(s *Settings, v string) error { return add(&s.Access.AddDirs, v, addedDir) }},
	{Name: "access", Value: "LEVEL", Default: "read", Help: "Claude's own file tools: none, read or edit",
		set: func(s *Settings, v string) error {
			s.Access.Level = access.Level(v)
			return oneOf(v, []string{"none", "read", "edit"})
		}},
	{Name: "allow", Value: "RULE", split: splitRules,
		Help: "one more tool, as a permission rule such as WebSearch or Bash(go test:*); repeatable",
		set:  func(s *Settings, v string) error { return add(&s.Access.Allow, v, access.ParseAllowRule) }},
	{Name: "trust-project", Help: "load the project's own Claude settings and hooks",
		set: func(s *Settings, v string) (err error) { s.Access.TrustProject, err = onOrOff(v); return err }},
	{Name: "claude", Value: "PATH", Default: "claude on PATH, then the usual folders", Help: "the Claude Code CLI",
		set: func(s *Settings, v string) error { s.Claude = v; return nil }},
	{Name: "model", Value: "MODEL", Default: "the CLI's", Help: "the model for calls that name none",
		set: func(s *Settings, v string) error { s.Model = v; return CheckModel(v) }},
	{Name: "effort", Value: "LEVEL", Default: "the CLI's", Help: "the effort for calls that name none",
		set: func(s *Settings, v string) error { s.Effort = v; return CheckEffort(v) }},
	{Name: "timeout", Value: "DURATION", Help: "the time that one call may run",
		set: func(s *Settings, v string) (err error) { s.Timeout, err = duration(v); return err }},
	{Name: "reply-within", Value: "DURATION", Help: "answer a longer call with a ticket, for a client that gives up early",
		set: func(s *Settings, v string) (err error) { s.ReplyWithin, err = duration(v); return err }},
	{Name: "max-turns", Value: "N", Help: "the turns that one call may take",
		set: func(s *Settings, v string) (err error) { s.MaxTurns, err = count(v); return err }},
	{Name: "max-budget-usd", Value: "AMOUNT", Help: "the dollars that one call may spend",
		set: func(s *Settings, v string) (err error) { s.MaxBudgetUSD, err = amount(v); return err }},
	{Name: "max-concurrent", Value: "N", Default: "4", Help: "calls that run at once; the rest wait in order",
		set: func(s *Settings, v string) (err error) { s.MaxConcurrent, err = count(v); return err }},
	{Name: "warm", Value: "DURATION", Default: "5m", Help: "how long a spare CLI waits after a call; 0 for none",
		set: func(s *Settings, v string) (err error) { s.Warm, err = duration(v); return err }},
	{Name: "pass-env", Value: "NAME", Help: "one more variable for the CLI; repeatable", split: splitRules,
		set: func(s *Settings, v string) error { return add(&s.PassEnv, v, variableName) }},
	{Name: "debug", Help: "log each call to stderr; never prompts, files or credentials",
		set: func(s *Settings, v string) (err error) { s.Debug, err = onOrOff(v); return err }},
}

// Variable is the name under which the option is read from the environment.
func (o Option) Variable() string {
	return "CLAUDECODE_MCP_" + strings.ToUpper(strings.ReplaceAll(o.Name, "-", "_"))
}

// Usage is the option as it is typed.
func (o Option) Usage() string { return strings.TrimSpace("--" + o.Name + " " + o.Value) }

// resolve makes a path absolute. Clients start servers without a shell, so it also expands "~".
func (o Option) resolve(value string) (string, error) {
	if value == "" {
		return "", errors.New("it is empty")
	}
	isProgramPath := o.Value == "PATH" && filepath.Base(value) != value
	if o.Value == "DIR" || isProgramPath {
		return filepath.Abs(paths.ExpandHome(value))
	}
	return value, nil
}

var (
	modelName   = regexp.MustCompile(`^[^\s\pC-][^\s\pC]*$`)
	ruleInList  = regexp.MustCompile(`(?:[^,\s(]|\([^)]*\)?)+`)
	environName = regexp.MustCompile(`^[\w()]+$`)
)

// CheckModel refuses what cannot be the name of a model. Only the API knows which names exist.
func CheckModel(name string) error {
	if len(name) > 1000 || !modelName.MatchString(name) {
		return errors.New("use an alias such as sonnet, or a full model name")
	}
	return nil
}

// CheckEffort refuses an unknown level.
func CheckEffort(level string) error { return oneOf(level, Efforts) }

func oneOf(value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(choices, ", "))
	}
	return nil
}

func add[T any](list *[]T, value string, parse func(string) (T, error)) error {
	item, err := parse(value)
	*list = append(*list, item)
	return err
}

func realDir(path string) (string, error) {
	if !paths.IsDir(path) {
		return "", errors.New("name a folder that exists")
	}
	return paths.Real(path)
}

// addedDir may be gone: the server still has its project to serve.
func addedDir(path string) (string, error) {
	if paths.IsFile(path) {
		return "", errors.New("name a folder")
	}
	if target, err := os.Readlink(path); err == nil && !paths.IsDir(path) { // As to a disk that is not mounted.
		path = paths.From(filepath.Dir(path), target)
	}
	if resolved, err := paths.Resolve(path); err == nil {
		return resolved, nil
	}
	return path, nil
}

func variableName(name string) (string, error) {
	if !environName.MatchString(name) {
		return "", errors.New("give the name of one variable, without a value")
	}
	return name, nil
}

func onOrOff(value string) (bool, error) {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, errors.New("use true or false")
	}
	return on, nil
}

func duration(value string) (time.Duration, error) {
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return 0, errors.New("use a duration with a unit, such as 90s or 10m")
	}
	return d, nil
}

func count(value string) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 {
		return 0, errors.New("use a whole number from 1")
	}
	return n, nil
}

func amount(value string) (float64, error) {
	dollars, err := strconv.ParseFloat(value, 64)
	if err != nil || dollars <= 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return 0, errors.New("use an amount above 0, such as 0.50")
	}
	return dollars, nil
}

// splitRules splits at the commas and spaces that are outside brackets.
func splitRules(list string) []string { return ruleInList.FindAllString(list, -1) }
