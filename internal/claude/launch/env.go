package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/proc"
)

var (
	// cliVariables are what the CLI needs to log in and connect. Google's and Azure's are listed one
	// by one, since other programs keep their keys under the same prefixes.
	cliVariables = proc.Names(`
		ANTHROPIC_.* CLAUDE_.* OTEL_.* DO_NOT_TRACK API_TIMEOUT_MS USE_BUILTIN_RIPGREP
		DISABLE_(AUTOUPDATER|UPDATES|TELEMETRY|ERROR_REPORTING|COST_WARNINGS|INTERLEAVED_THINKING)
		DISABLE_(AUTO_)?COMPACT (DISABLE|ENABLE|FORCE)_PROMPT_CACHING.* MAX_THINKING_TOKENS
		MAX_STRUCTURED_OUTPUT_RETRIES BASH_(DEFAULT_TIMEOUT_MS|MAX_TIMEOUT_MS|MAX_OUTPUT_LENGTH)
		API_FORCE_IDLE_TIMEOUT FALLBACK_FOR_ALL_PRIMARY_MODELS FORCE_AUTOUPDATE_PLUGINS
		DISABLE_(GROWTHBOOK|INSTALLATION_CHECKS|\w+_COMMAND) SLASH_COMMAND_TOOL_CHAR_BUDGET TASK_MAX_OUTPUT_LENGTH
		MAX_MCP_OUTPUT_TOKENS MCP_(TOOL_)?TIMEOUT
		AWS_.* CLOUD_ML_REGION VERTEX_REGION_.* CLOUDSDK_.* GCLOUD_PROJECT GCE_METADATA_HOST
		GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT|CLOUD_QUOTA_PROJECT)
		AZURE_(CLIENT_.*|TENANT_ID|AUTHORITY_HOST|FEDERATED_TOKEN_FILE|TOKEN_CREDENTIALS|CONFIG_DIR)
		(IDENTITY|MSI)_(ENDPOINT|HEADER|SECRET) (HTTP|HTTPS|ALL|NO)_PROXY
		NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA|TLS_REJECT_UNAUTHORIZED) (NIX_)?SSL_CERT_(FILE|DIR) (CURL|REQUESTS)_CA_BUNDLE`)

	// sessionVariables tie a process to a parent Claude Code, or switch on a mode such as --bare.
	sessionVariables = proc.Names(`
		CLAUDE_(PROJECT_DIR|SESSION_.*|ENV_FILE|PID|EFFORT|PLUGIN_.*|AGENT_SDK_VERSION|BG_.*)
		CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|SIMPLE|SESSION_.*|LAUNCHED_BY_.*|CHILD_.*|MESSAGING_.*)
		CLAUDE_CODE_(RESUME_.*|FORCE_SESSION_PERSISTENCE|ADDITIONAL_DIRECTORIES_CLAUDE_MD)`)
)

// LoginVariables are the best known of those that decide who pays for a call and where it goes.
var LoginVariables = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS",
	"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
	"HTTP_PROXY", "HTTPS_PROXY", "NODE_EXTRA_CA_CERTS",
}

// NeededVariables names the variables that are set now and that the CLI gets, the basics aside.
func (s Setup) NeededVariables() []string {
	var needed []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if s.needs(name, value) {
			needed = append(needed, name)
		}
	}
	slices.Sort(needed)
	return needed
}

// needs leaves out empty variables: an empty CLAUDE_CONFIG_DIR logs the user out.
func (s Setup) needs(name, value string) bool {
	if value == "" || sessionVariables.MatchString(name) {
		return false
	}
	return cliVariables.MatchString(name) || slices.Contains(s.PassEnv, name)
}

func (s Setup) environment(cli string) []string {
	env := proc.Environment(s.needs)
	// A CLI that is a script finds its interpreter beside it, as under nvm.
	path := filepath.SplitList(os.Getenv("PATH"))
	if !slices.Contains(path, filepath.Dir(cli)) {
		path = append(path, filepath.Dir(cli))
		env = append(env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	return append(env,
		"NO_COLOR=1",
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// The CLI's own `git status` shows denied names, and runs a repository's filters.
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1",
		"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS=1",
		// Claude has few tools, and a search for them would only add one.
		"ENABLE_TOOL_SEARCH=false",
		"ENABLE_CLAUDEAI_MCP_SERVERS=false")
}
