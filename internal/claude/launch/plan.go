package launch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/paths"
)

// Setup is how the CLI is to be started, whatever the call.
type Setup struct {
	// Claude is the program that the user has named, if any.
	Claude  string
	Dir     string
	PassEnv []string
	// Warm is how long a spare waits after a call.
	Warm time.Duration
	// SettingsFiles are those whose change makes a spare useless.
	SettingsFiles []string

	Tools   []string
	AddDirs []string
	Allow   []string
	Deny    []string
	// Confined makes the CLI itself refuse to read or write outside Dir and AddDirs.
	Confined     bool
	AcceptEdits  bool
	TrustProject bool
	// CacheLifetime, if set, is what the CLI's cache marks start with. We may then add one.
	CacheLifetime string

	MaxTurns     int
	MaxBudgetUSD float64
}

// Options are a call's own. A new process has them in its arguments, and a spare is told them later.
type Options struct {
	Model  string
	Effort string
}

// Plan is a Setup for the CLI that is installed now.
type Plan struct {
	Setup
	Path string
	// binary identifies the program at Path.
	binary string
	args   []string
	env    []string
}

// NewPlan finds the CLI.
func NewPlan(setup Setup) (Plan, error) {
	path, err := Find(setup.Claude)
	if err != nil {
		return Plan{}, err
	}
	args := setup.args(paths.ManagedDir())
	return Plan{Setup: setup, Path: path, binary: identify(path), args: args, env: setup.environment(path)}, nil
}

// Binary changes when the program is replaced.
func (p Plan) Binary() string { return p.binary }

// args always has --flag=value, since several flags swallow the words after them.
func (s Setup) args(managedDir string) []string {
	deniedServers, managed := managedServers(managedDir)
	args := []string{
		"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
		"--no-session-persistence",
		"--setting-sources=" + s.settingSources(),
		"--tools=" + strings.Join(s.Tools, ","),
		"--permission-mode=" + s.permissionMode(),
		"--settings=" + s.flagSettings(deniedServers),
	}
	if !slices.Contains(s.Tools, "Skill") { // The flag removes that tool.
		args = append(args, "--disable-slash-commands")
	}
	if !managed {
		args = append(args, "--strict-mcp-config")
	}
	for _, dir := range s.AddDirs {
		args = append(args, "--add-dir="+dir)
	}
	for _, rule := range s.Allow {
		args = append(args, "--allowedTools="+rule)
	}
	if s.MaxTurns > 0 {
		args = append(args, fmt.Sprint("--max-turns=", s.MaxTurns))
	}
	if s.MaxBudgetUSD > 0 {
		args = append(args, fmt.Sprint("--max-budget-usd=", s.MaxBudgetUSD))
	}
	return args
}

// settingSources is all that stands between a cloned project and its hooks: -p asks for no trust.
func (s Setup) settingSources() string {
	if s.TrustProject {
		return "user,project,local"
	}
	return "user"
}

func (s Setup) permissionMode() string {
	if s.AcceptEdits {
		return "acceptEdits"
	}
	return "dontAsk"
}

// flagSettings are typed with care: one value of the wrong type makes the CLI drop them all.
func (s Setup) flagSettings(deniedServers []deniedServer) string {
	var settings struct {
		AutoMemoryEnabled bool `json:"autoMemoryEnabled"`
		// The server loads instructions. Only an organisation's cannot be excluded.
		ExcludedInstructions []string `json:"claudeMdExcludes"`
		// A skill's inline commands would not pass the gate.
		NoSkillCommands bool           `json:"disableSkillShellExecution"`
		DeniedServers   []deniedServer `json:"deniedMcpServers,omitempty"`
		CacheLifetime   string         `json:"promptCacheTtl,omitempty"`
		Permissions     struct {
			Deny        []string `json:"deny,omitempty"`
			BlockReads  bool     `json:"blockReadsOutsideWorkingDirectories"`
			BlockWrites bool     `json:"blockWritesOutsideWorkingDirectories"`
		} `json:"permissions"`
	}
	settings.ExcludedInstructions = []string{"**"}
	settings.NoSkillCommands = true
	settings.DeniedServers = deniedServers
	settings.CacheLifetime = s.CacheLifetime
	settings.Permissions.Deny = s.Deny
	settings.Permissions.BlockReads = s.Confined
	settings.Permissions.BlockWrites = s.Confined
	encoded, _ := json.Marshal(settings) // Strings and booleans.
	return string(encoded)
}

func (p Plan) coldArgs(options Options) []string {
	args := slices.Clone(p.args)
	if options.Model != "" {
		args = append(args, "--model="+options.Model)
	}
	if options.Effort != "" {
		args = append(args, "--effort="+options.Effort)
	}
	return args
}

func (p Plan) spareArgs() []string { return append(slices.Clone(p.args), "--await-claim") }
