package access

import (
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"
)

// Level says what Claude's own file tools may do.
type Level string

// The levels of access.
const (
	None Level = "none"
	Read Level = "read"
	Edit Level = "edit"
)

// Settings are the user's choices about what may be touched.
type Settings struct {
	// Project is the real path of the project, or "" if the server has none.
	Project      string
	AddDirs      []string
	Level        Level
	Allow        []Rule
	TrustProject bool
	// GitIndex is the index of a commit that is under way, if a hook of git's has started us.
	GitIndex string
}

// SeesProject reports whether Claude may read the project by itself.
func (s Settings) SeesProject() bool { return s.Project != "" && s.Level != None }

// EditsProject reports whether Claude may change any of its files.
func (s Settings) EditsProject() bool { return s.Project != "" && s.Level == Edit }

// ReadsDisk reports whether Read must show the disk, whatever version is under review. An edit needs that.
func (s Settings) ReadsDisk() bool { return slices.Contains(s.Tools(), "Edit") }

// TrustsProject reports whether the project's own configuration may run programs.
func (s Settings) TrustsProject() bool { return s.Project != "" && s.TrustProject }

// AllowsAll reports whether an --allow rule admits every use of a tool.
func (s Settings) AllowsAll(tool string) bool { return slices.Contains(s.Allow, Rule{Tool: tool}) }

// Tools lists the CLI's tools that Claude gets.
func (s Settings) Tools() []string {
	var wanted []string
	if s.SeesProject() {
		wanted = append(wanted, "Read")
	}
	if s.EditsProject() {
		wanted = append(wanted, "Edit", "Write")
	}
	for _, rule := range s.toolRules() {
		wanted = append(wanted, rule.Tool)
		if rule.Tool == "Edit" {
			wanted = append(wanted, "Write") // To the CLI, an Edit rule covers both.
		}
	}

	var names []string
	for _, name := range wanted {
		nothingToWrite := s.Project == "" && tools[name].effect == writesFiles
		if !nothingToWrite && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s Settings) gives(tool string) bool {
	if slices.Contains(OwnTools, tool) {
		return s.SeesProject()
	}
	return slices.Contains(s.Tools(), tool)
}

// ReadOnly reports whether a call changes nothing. A trusted project's hooks can do anything.
func (s Settings) ReadOnly() bool {
	for _, name := range s.Tools() {
		if tools[name].effect.changesThings() {
			return false
		}
	}
	return !s.TrustProject
}

// toolRules are the --allow rules that give Claude a tool. A Read rule only opens a likely secret.
func (s Settings) toolRules() []Rule {
	return slices.DeleteFunc(slices.Clone(s.Allow), func(rule Rule) bool { return rule.Tool == "Read" })
}

// AllowRules are the --allow rules that give Claude a tool, as they are written.
func (s Settings) AllowRules() []string {
	var rules []string
	for _, rule := range s.toolRules() {
		rules = append(rules, rule.String())
	}
	return rules
}

// Brief tells Claude of the rules that limit its tools, so that it need not find them by trying.
func (s Settings) Brief() string {
	var tools []string
	for _, rule := range s.toolRules() {
		if !slices.Contains(tools, rule.Tool) && s.Admitted(rule.Tool) != "" {
			tools = append(tools, rule.Tool)
		}
	}
	var lines []string
	for _, tool := range tools {
		lines = append(lines, s.Admitted(tool))
	}
	return strings.Join(lines, "\n")
}

// Admitted tells Claude which uses of a tool the --allow rules admit. It is "" if they admit all, or none.
func (s Settings) Admitted(tool string) string {
	if tool == "Write" {
		tool = "Edit"
	}
	var rules []string
	for _, rule := range s.toolRules() {
		if rule.Tool == tool {
			rules = append(rules, rule.String())
		}
	}
	if len(rules) == 0 || s.AllowsAll(tool) || tool == "Edit" && s.EditsProject() {
		return ""
	}
	allowed := strings.Join(rules, ", ")
	return strings.TrimSpace(fmt.Sprintf("Only these uses are allowed: %s. %s", allowed, tools[tool].scopeHelp))
}

// Describe says what Claude can touch.
func (s Settings) Describe() string {
	description := s.describeFiles() + "; " + s.describeTools() + "."
	if s.TrustProject {
		description += " The project's own hooks run."
	}
	return description
}

func (s Settings) describeFiles() string {
	if s.Project == "" {
		return "No project is set, so Claude sees only what you send"
	}
	if s.Level == None {
		return "Claude sees only what you send and the project's instructions"
	}
	description := "Claude can read and search the project"
	if len(s.AddDirs) > 0 {
		description += " and the added folders"
	}
	if s.Level == Edit {
		description += ", and change the project's files"
	}
	return description
}

func (s Settings) describeTools() string {
	if len(s.toolRules()) > 0 {
		return "it may also use " + text.Clip(strings.Join(s.AllowRules(), ", "), 160)
	}
	if s.EditsProject() {
		return "it cannot run commands"
	}
	return "it cannot write or run anything"
}

// Lacking is a note on the tools that Claude should have and that are not in offered, or "".
func (s Settings) Lacking(offered []string) string {
	var lacking []string
	for _, rule := range s.toolRules() {
		if s.gives(rule.Tool) && !slices.Contains(offered, rule.Tool) && !slices.Contains(lacking, rule.Tool) {
			lacking = append(lacking, rule.Tool)
		}
	}
	if len(lacking) > 0 {
		return fmt.Sprintf("--allow names %s, which this CLI does not offer here. "+
			"Check the spelling and the deny rules, or remove it.", strings.Join(lacking, ", "))
	}
	if s.SeesProject() && !slices.Contains(offered, GitTool) {
		return "The CLI did not take the server's own tools, so Claude can neither search nor read the history."
	}
	return ""
}
