package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/paths"
)

// entry returns what the client needs to start the server, and what the user should know.
func (c Client) entry(settings *config.Settings) (entry []field, remarks []string, err error) {
	command, err := ownPath()
	if err != nil {
		return nil, nil, err
	}
	for _, dir := range settings.Access.AddDirs {
		if !paths.IsDir(dir) {
			return nil, nil, fmt.Errorf("--add-dir: there is no folder %s. Name one that exists", dir)
		}
	}
	args, remarks := c.arguments(settings)
	if versionFolder.MatchString(command) {
		remarks = append(remarks, command+" lies in the folder of one version. "+
			"Run `install` again when you remove that version.")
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

// arguments are the user's settings, and those that this client needs.
func (c Client) arguments(settings *config.Settings) (args, remarks []string) {
	args = append([]string{}, settings.Given...)
	needsDir := c.elsewhere && !settings.Gave("dir")
	if needsDir && c.folder != "" {
		args = append(args, "--dir="+c.folder)
	} else if needsDir {
		remarks = append(remarks, c.name+" does not start servers in your project. "+
			"For `files` and `diff`, run this again with --dir=FOLDER.")
	}
	if c.replyWithin != "" && !settings.Gave("reply-within") {
		args = append(args, "--reply-within="+c.replyWithin)
	}

	// A client that is started from the desktop has a bare PATH.
	cli, err := launch.Find(settings.Claude)
	if err != nil {
		return args, append(remarks, fault.From(err).Message)
	}
	if shellFolder.MatchString(settings.Claude) {
		args[slices.Index(args, "--claude="+settings.Claude)] = "--claude=" + lastingCLI(cli)
	}
	if settings.Claude == "" && !paths.Same(cli, launch.FindUnderHome()) {
		args = append(args, "--claude="+lastingCLI(cli))
	}
	return args, remarks
}

// forward refers to variables by name, and never writes a value.
func (c Client) forward(settings *config.Settings) (fields []field, remarks []string) {
	needed := launch.Setup{PassEnv: settings.PassEnv}.NeededVariables()
	cannotForward := c.withholds && c.envList == "" && c.envReference == ""
	if cannotForward && needed != nil {
		return nil, []string{fmt.Sprintf("%s cannot forward %s. If the CLI needs them, put them under \"env\" in %s.",
			c.name, strings.Join(needed, ", "), filepath.Join(paths.ClaudeDir(), "settings.json"))}
	}
	if slices.Contains(needed, "ANTHROPIC_API_KEY") {
		remarks = append(remarks, "ANTHROPIC_API_KEY is set, so it will pay for calls, even if you have a subscription.")
	}
	if c.envList != "" {
		fields = append(fields, field{c.envList, append([]string{}, needed...)})
	}
	if env := c.references(needed); env != nil {
		fields = append(fields, field{"env", env})
	}
	return fields, remarks
}

func (c Client) references(needed []string) variables {
	if c.envReference == "" {
		return nil
	}
	var env variables
	for _, name := range needed {
		env = append(env, field{name, fmt.Sprintf(c.envReference, name)})
	}
	for _, name := range launch.LoginVariables {
		if c.readsDotenv && !slices.Contains(needed, name) {
			env = append(env, field{name, ""}) // The server drops empty variables.
		}
	}
	return env
}
