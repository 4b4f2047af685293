package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/config"
)

var (
	// systemVariables are the basics, which every client hands to a server.
	systemVariables = names(`
		PATH HOME USER LOGNAME SHELL TERM TMPDIR TMP TEMP TZ LANG LANGUAGE LC_.* __CF_USER_TEXT_ENCODING
		SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH
		APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES.* PROCESSOR_ARCHITECTURE XDG_.* DBUS_SESSION_BUS_ADDRESS`)

	// cliVariables are what the CLI needs to log in and connect. Google's and Azure's are listed one
	// by one, since other programs keep their keys under the same prefixes.
	cliVariables = names(`
		ANTHROPIC_.* CLAUDE_.* OTEL_.* DO_NOT_TRACK API_TIMEOUT_MS USE_BUILTIN_RIPGREP
		DISABLE_(AUTOUPDATER|UPDATES|TELEMETRY|ERROR_REPORTING|COST_WARNINGS|INTERLEAVED_THINKING)
		DISABLE_(AUTO_)?COMPACT (DISABLE|ENABLE|FORCE)_PROMPT_CACHING.* MAX_THINKING_TOKENS
		MAX_STRUCTURED_OUTPUT_RETRIES BASH_(DEFAULT_TIMEOUT_MS|MAX_TIMEOUT_MS|MAX_OUTPUT_LENGTH)
		AWS_.* CLOUD_ML_REGION VERTEX_REGION_.* CLOUDSDK_.* GCLOUD_PROJECT GCE_METADATA_HOST
		GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT|CLOUD_QUOTA_PROJECT)
		AZURE_(CLIENT_.*|TENANT_ID|AUTHORITY_HOST|FEDERATED_TOKEN_FILE|TOKEN_CREDENTIALS|CONFIG_DIR)
		(IDENTITY|MSI)_(ENDPOINT|HEADER|SECRET) (HTTP|HTTPS|ALL|NO)_PROXY
		NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA|TLS_REJECT_UNAUTHORIZED) (NIX_)?SSL_CERT_(FILE|DIR) (CURL|REQUESTS)_CA_BUNDLE`)

	// sessionVariables tie a process to a parent Claude Code, or switch on a mode such as --bare.
	sessionVariables = names(`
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

func names(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}

// NeededVariables names the variables that are set now and that the CLI gets, the basics aside.
func NeededVariables(settings *config.Settings) []string {
	var needed []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value != "" && needs(settings, name) {
			needed = append(needed, name)
		}
	}
	slices.Sort(needed)
	return needed
}

func needs(settings *config.Settings, name string) bool {
	if sessionVariables.MatchString(name) {
		return false
	}
	return cliVariables.MatchString(name) || slices.Contains(settings.PassEnv, name)
}

// environment leaves out empty variables too: an empty CLAUDE_CONFIG_DIR logs the user out.
func environment(policy *access.Policy, cli string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return value == "" || !systemVariables.MatchString(name) && !needs(policy.Settings, name)
	})
	// A CLI that is a script finds its interpreter beside it, as under nvm.
	if path, dir := filepath.SplitList(os.Getenv("PATH")), filepath.Dir(cli); !slices.Contains(path, dir) {
		env = append(env, "PATH="+strings.Join(append(path, dir), string(filepath.ListSeparator)))
	}
	env = append(env, "NO_COLOR=1", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	if !seesProject(policy.Settings) {
		env = append(env, "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1")
	}
	return env
}
