package access

import (
	"strings"
	"testing"
)

func TestAllowRules(t *testing.T) {
	for written, reason := range map[string]string{
		"Bash(go test:*)":       admitted,
		"Bash(*)":               admitted,
		"TodoWrite":             admitted,
		"Bash(":                 "write it as Tool or Tool(scope)",
		"Bash()":                "fill the brackets",
		"mcp__theirs":           "built-in tools",
		"Websearch":             "spelt WebSearch",
		"Grep":                  "use --access and --add-dir",
		"Read":                  "use --access and --add-dir",
		"Read(//etc/**)":        "use --access and --add-dir",
		"WebSearch(x)":          "takes no scope",
		"WebFetch(example.com)": "write it as WebFetch(domain:example.com)",
	} {
		_, err := ParseAllowRule(written)
		checkDenial(t, written, err, reason)
	}
}

func TestWhatSettingsGive(t *testing.T) {
	for _, c := range []struct {
		settings    Settings
		tools       string
		readOnly    bool
		description string
	}{
		{Settings{Project: "p", Level: Read}, "Read", true, "search the project; it cannot write or run anything."},
		{Settings{Project: "p", Level: None}, "", true, "only what you send and the project's instructions"},
		{Settings{Project: "p", Level: Edit, AddDirs: []string{"d"}}, "Read Edit Write", false, "added folders, and change the project's files; it cannot run commands."},
		{Settings{Project: "p", Level: None, TrustProject: true}, "", false, "own hooks run"},
		{Settings{Project: "p", Level: None, Allow: []Rule{{Tool: "Edit", Scope: "docs/**"}}}, "Edit Write", false, "may also use Edit(docs/**)."},
		{Settings{Level: Edit, Allow: []Rule{{Tool: "Edit"}, {Tool: "WebSearch"}}}, "WebSearch", true, "No project is set"},
		{Settings{Allow: []Rule{{Tool: "Novelty"}}}, "Novelty", false, "may also use Novelty."},
	} {
		s := c.settings
		if strings.Join(s.Tools(), " ") != c.tools || s.ReadOnly() != c.readOnly || !strings.Contains(s.Describe(), c.description) {
			t.Errorf("%+v gives %q, read-only %v, and %q", s, s.Tools(), s.ReadOnly(), s.Describe())
		}
	}
}
