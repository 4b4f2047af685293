package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"claudecode-mcp/internal/paths"
)

const toolTimeout = time.Hour

// Client is a program that can start the server.
type Client struct {
	name string
	// file is where its configuration is. If manual is set, we only say where the entry goes.
	file   func() string
	manual bool
	// plainJSON is set if the file may have no comments.
	plainJSON bool
	// section is the key under which it lists its servers.
	section string
	// kind is the entry's "type", if it wants one, and commandList puts the arguments in "command".
	kind        string
	commandList bool
	// timeout is the key and value that allow a call toolTimeout, or as long as this client will.
	timeout field
	// replyWithin is set if that is less than toolTimeout, and lies just below it.
	replyWithin string
	// elsewhere is set if it starts servers outside the project, and folder is its variable for that.
	elsewhere bool
	folder    string
	// withholds is set if servers get only some variables. It then forwards those that are listed
	// under envList, or those that "env" refers to in the form of envReference.
	withholds    bool
	envList      string
	envReference string
	// readsDotenv is set if it hands the project's .env to servers.
	readsDotenv bool
}

var clients = []Client{
	{name: "claude-code", file: paths.ClaudeState, plainJSON: true, section: "mcpServers", kind: "stdio"},
	{name: "claude-desktop", file: desktopFile, plainJSON: true, section: "mcpServers",
		elsewhere: true, withholds: true, replyWithin: "50s"},
	{name: "codex", file: below("CODEX_HOME", ".codex", "config.toml"), section: "mcp_servers",
		timeout: field{"tool_timeout_sec", int64(toolTimeout.Seconds())}, withholds: true, envList: "env_vars"},
	{name: "gemini", file: below("GEMINI_CLI_HOME", "", ".gemini/settings.json"), section: "mcpServers",
		timeout: field{"timeout", toolTimeout.Milliseconds()}, withholds: true, envReference: "$%s", readsDotenv: true},
	{name: "cursor", file: below("", "", ".cursor/mcp.json"), section: "mcpServers",
		elsewhere: true, folder: "${workspaceFolder}", withholds: true, envReference: "${env:%s}", replyWithin: "50s"},
	{name: "opencode", file: opencodeFile, section: "mcp", kind: "local", commandList: true,
		timeout: field{"timeout", toolTimeout.Milliseconds()}},
	{name: "vscode", file: func() string { return ".vscode/mcp.json in your project" }, manual: true,
		section: "servers", kind: "stdio", elsewhere: true, folder: "${workspaceFolder}", replyWithin: "4m"},
	{name: "zed", file: func() string { return "Zed's settings.json (command: zed: open settings file)" },
		manual: true, section: "context_servers", timeout: field{"timeout", int64(600)}, replyWithin: "9m"},
	{name: "windsurf", file: below("", "", ".codeium/windsurf/mcp_config.json"), manual: true, section: "mcpServers",
		elsewhere: true, withholds: true, envReference: "${env:%s}", replyWithin: "50s"},
}

// Find returns the client of this name.
func Find(name string) (Client, bool) {
	for _, client := range clients {
		if client.name == name {
			return client, true
		}
	}
	return Client{}, false
}

// Names lists the clients.
func Names() string {
	var names []string
	for _, client := range clients {
		names = append(names, client.name)
	}
	return strings.Join(names, ", ")
}

// below finds a file in the folder that a variable names, or else in a folder below home.
func below(variable, folder, file string) func() string {
	return func() string {
		return filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(paths.Home(), folder)), file)
	}
}

func desktopFile() string {
	const file = "Claude/claude_desktop_config.json"
	switch runtime.GOOS {
	case "darwin":
		return below("", "Library/Application Support", file)()
	case "windows":
		return windowsDesktopFile(file)
	}
	return below("XDG_CONFIG_HOME", ".config", file)()
}

// windowsDesktopFile picks as a package does: its own copy of a file, or else the plain one if that exists.
// A new copy would hide the servers in the plain one.
func windowsDesktopFile(file string) string {
	plain := below("APPDATA", "AppData/Roaming", file)()
	dir := packagedDesktop()
	packaged := filepath.Join(dir, "LocalCache/Roaming", file)
	if dir == "" || paths.IsFile(plain) && !paths.IsFile(packaged) {
		return plain
	}
	return packaged
}

// packagedDesktop is the folder that Claude Desktop's usual installer, MSIX, gives it in the place of APPDATA.
func packagedDesktop() string {
	packages := below("LOCALAPPDATA", "AppData/Local", "Packages")()
	entries, _ := os.ReadDir(packages) // Then there is no such package.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "Claude_") {
			return filepath.Join(packages, entry.Name())
		}
	}
	return ""
}

func opencodeFile() string {
	file := below("XDG_CONFIG_HOME", ".config", "opencode/opencode.json")()
	if _, err := os.Stat(file + "c"); err == nil {
		return file + "c"
	}
	return file
}
