package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/launch"
	"claudecode-mcp/internal/paths"
)

// entry returns what the client needs to start the server, and what the user should know.
func (c Client) entry(settings *config.Settings) (entry []field, remarks []string, err error) {
	command, err := ownPath()
	if err != nil {
		return nil, nil, err
	}
	args := append([]string{}, settings.Given...)
	switch {
	case !c.elsewhere || settings.Gave("dir"):
	case c.folder != "":
		args = append(args, "--dir="+c.folder)
	default:
		remarks = append(remarks, c.name+" does not start servers in your project. For `files` and `diff`, run this again with --dir=FOLDER.")
	}
	// A client that is started from the desktop has a bare PATH.
	if cli, err := launch.Find(settings.Claude); err != nil {
		remarks = append(remarks, fault.From(err).Message)
	} else if settings.Claude == "" && cli != launch.FindUnderHome() {
		args = append(args, "--claude="+cli)
	}

	if c.kind != "" {
		entry = append(entry, field{"type", c.kind})
	}
	if c.commandList {
		entry = append(entry, field{"command", append([]string{command}, args...)})
	} else {
		entry = append(entry, field{"command", command}, field{"args", args})
	}
	if c.timeout.key != "" {
		entry = append(entry, c.timeout)
	}
	forwarding, remark := c.forward(settings)
	return append(entry, forwarding...), append(remarks, remark...), nil
}

// forward refers to variables by name, and never writes a value.
func (c Client) forward(settings *config.Settings) (fields []field, remarks []string) {
	needed := launch.Setup{PassEnv: settings.PassEnv}.NeededVariables()
	if slices.Contains(needed, "ANTHROPIC_API_KEY") && (!c.withholds || c.envList != "" || c.envReference != "") {
		remarks = append(remarks, "ANTHROPIC_API_KEY is set, so it will pay for calls, even if you have a subscription.")
	}
	switch {
	case !c.withholds:
	case c.envList != "":
		fields = append(fields, field{c.envList, append([]string{}, needed...)})
	case c.envReference != "":
		var env variables
		for _, name := range needed {
			env = append(env, field{name, fmt.Sprintf(c.envReference, name)})
		}
		for _, name := range launch.LoginVariables {
			if c.readsDotenv && !slices.Contains(needed, name) {
				env = append(env, field{name, ""}) // The server drops empty variables.
			}
		}
		if env != nil {
			fields = append(fields, field{"env", env})
		}
	case needed != nil:
		remarks = append(remarks, fmt.Sprintf(
			"%s cannot forward %s. If the CLI needs them, put them under \"env\" in %s.",
			c.name, strings.Join(needed, ", "), filepath.Join(paths.ClaudeDir(), "settings.json")))
	}
	return fields, remarks
}

// ownPath prefers the name by which we were started: a package manager's link outlives an upgrade.
func ownPath() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil {
		calledInfo, _ := os.Stat(called)
		if programInfo, _ := os.Stat(program); os.SameFile(calledInfo, programInfo) {
			return filepath.Abs(called)
		}
	}
	return program, nil
}
