package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/config"
)

// launch is how to start the CLI under a policy, whatever the call.
type launch struct {
	path string
	// binary identifies the program at path.
	binary string
	dir    string
	args   []string
	env    []string
}

// flagSettings is typed with care: one value of the wrong type makes the CLI drop them all.
type flagSettings struct {
	AutoMemoryEnabled bool `json:"autoMemoryEnabled"`
	Permissions       struct {
		Deny        []string `json:"deny,omitempty"`
		BlockReads  bool     `json:"blockReadsOutsideWorkingDirectories"`
		BlockWrites bool     `json:"blockWritesOutsideWorkingDirectories"`
	} `json:"permissions"`
}

func newLaunch(policy *access.Policy) (launch, error) {
	path, err := Find(policy.Claude)
	if err != nil {
		return launch{}, err
	}
	var settings flagSettings
	settings.Permissions.Deny = policy.ForeignRules()
	// The CLI's blocks also refuse commands, and plain Bash admits any. The gate still holds.
	settings.Permissions.BlockReads = !policy.AllowsAll("Bash")
	settings.Permissions.BlockWrites = !policy.AllowsAll("Bash")
	encoded, err := json.Marshal(settings)
	if err != nil {
		return launch{}, err
	}
	mode := "dontAsk"
	if policy.Access == config.Edit && policy.Project != "" {
		mode = "acceptEdits"
	}

	// Always --flag=value: several flags swallow the words after them.
	args := []string{
		"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
		"--no-session-persistence", "--strict-mcp-config", "--disable-slash-commands", settingSources(policy.Settings),
		"--tools=" + strings.Join(Tools(policy.Settings), ","), "--permission-mode=" + mode, "--settings=" + string(encoded),
	}
	if seesProject(policy.Settings) {
		for _, dir := range policy.AddDirs {
			args = append(args, "--add-dir="+dir)
		}
	}
	for _, rule := range policy.Allow {
		args = append(args, "--allowedTools="+rule.String())
	}
	if policy.MaxTurns > 0 {
		args = append(args, fmt.Sprint("--max-turns=", policy.MaxTurns))
	}
	if policy.MaxBudgetUSD > 0 {
		args = append(args, fmt.Sprint("--max-budget-usd=", policy.MaxBudgetUSD))
	}
	return launch{path, identify(path), cmp.Or(policy.Project, config.Home()), args, environment(policy, path)}, nil
}

// coldArgs adds the call's own options, which a spare gets through control requests.
func (l launch) coldArgs(request Request) []string {
	args := slices.Clone(l.args)
	if request.Model != "" {
		args = append(args, "--model="+request.Model)
	}
	if request.Effort != "" {
		args = append(args, "--effort="+request.Effort)
	}
	if schemaFitsArgv(request.Schema) {
		args = append(args, "--json-schema="+string(request.Schema))
	}
	return args
}

// schemaFitsArgv allows for Linux's 128 KiB an argument, and Windows' 32 K in all after quoting.
func schemaFitsArgv(schema []byte) bool {
	limit := 100 << 10
	if runtime.GOOS == "windows" {
		limit = 8 << 10
	}
	return schema != nil && len(schema) <= limit
}

// Tools lists the CLI's tools that Claude gets under these settings.
func Tools(settings *config.Settings) []string {
	var tools []string
	if seesProject(settings) {
		tools = []string{"Read", "Grep", "Glob"}
		if settings.Access == config.Edit {
			tools = append(tools, "Edit", "Write")
		}
	}
	for _, rule := range settings.Allow {
		added := []string{rule.Tool}
		if rule.Tool == "Edit" {
			added = append(added, "Write") // To the CLI, an Edit rule covers both.
		}
		for _, tool := range added {
			if !slices.Contains(tools, tool) && (settings.Project != "" || !slices.Contains(writingTools, tool)) {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

func seesProject(settings *config.Settings) bool {
	return settings.Project != "" && settings.Access != config.None
}

func trustsProject(settings *config.Settings) bool {
	return settings.Project != "" && settings.TrustProject
}

// settingSources is all that stands between a cloned project and its hooks: -p asks for no trust.
func settingSources(settings *config.Settings) string {
	if trustsProject(settings) {
		return "--setting-sources=user,project,local"
	}
	return "--setting-sources=user"
}
