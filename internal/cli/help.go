package cli

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"claudecode-mcp/internal/cli/install"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/mcpserver"
)

// stamped is set by the Makefile, from git.
var stamped string

func version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-unknown"
}

//go:embed help
var helpTexts embed.FS

func printHelp(command string) error {
	help, err := helpTexts.ReadFile("help/" + cmp.Or(command, "main") + ".txt")
	if err != nil {
		return err
	}
	lists := strings.NewReplacer("$SETTINGS", listSettings(), "$TOOLS", listTools(), "$CLIENTS", install.Names())
	_, err = lists.WriteString(os.Stdout, string(help))
	return err
}

func listSettings() string {
	var lines []string
	for _, option := range config.Options {
		line := fmt.Sprintf("  %-25s %s", option.Usage(), option.Help)
		if option.Default != "" {
			line += fmt.Sprintf(" (default: %s)", option.Default)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func listTools() string {
	var lines []string
	for _, tool := range mcpserver.All {
		lines = append(lines, fmt.Sprintf("  %-27s %s", tool.Name, strings.Join(tool.Arguments, ", ")))
	}
	return strings.Join(lines, "\n")
}
