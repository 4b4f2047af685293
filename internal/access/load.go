package access

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/access/rule"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const maxSettingsBytes = 4 << 20

// source is a settings file.
type source struct {
	path string
	// anchor is the folder that a rule such as Read(/x) starts from.
	anchor string
	// native is set if the CLI loads the file's deny rules by itself.
	native bool
	// managed is set if it is an organisation's.
	managed bool
}

type settingsFile struct {
	Permissions struct {
		Deny []string `json:"deny"`
		Ask  []string `json:"ask"`
	} `json:"permissions"`
	Env      map[string]json.RawMessage `json:"env"`
	Excludes json.RawMessage            `json:"claudeMdExcludes"`
}

// Load reads the deny rules that hold now. It fails rather than skip any.
func Load(settings Settings) (*Policy, error) {
	p := &Policy{Settings: settings, Lineage: lineage(settings.Project), survey: &survey{}}
	if p.Project != "" && !paths.IsDir(p.Project) {
		return p, fault.InvalidArgument.Errorf("the project's folder, %s, is gone. "+
			"Restore it, or restart the client in another.", p.Project)
	}
	p.GoneDirs = slices.DeleteFunc(slices.Clone(p.AddDirs), paths.IsDir)
	isGone := func(dir string) bool { return slices.Contains(p.GoneDirs, dir) }
	p.AddDirs = slices.DeleteFunc(slices.Clone(p.AddDirs), isGone)
	if p.AllowsAll("Skill") {
		p.AddDirs = slices.Concat(p.AddDirs, skillDirs())
	}
	p.findWorktrees()
	if err := p.loadRules(); err != nil {
		return p, err
	}
	return p, p.guardPrivateFiles()
}

func (p *Policy) loadRules() error {
	p.usersEnv = map[string]string{}
	p.ExcludedInstructions = map[string][]string{}
	for _, source := range p.sources() {
		p.Sources = append(p.Sources, source.path)
		if err := p.load(source); err != nil {
			return fault.InvalidArgument.Errorf(
				"the Claude settings in %s cannot be read, so their deny rules are unknown: %v. Fix or remove that file.",
				source.path, err)
		}
	}
	return nil
}

func (p *Policy) sources() []source {
	user := source{path: filepath.Join(paths.ClaudeDir(), "settings.json"), anchor: paths.ClaudeDir(), native: true}
	// In the home folder, the project's file is the user's.
	project := slices.DeleteFunc(p.projectSources(), func(s source) bool { return s.path == user.path })
	return slices.Concat(project, []source{user}, p.managedSources())
}

func (p *Policy) projectSources() []source {
	lineage := p.Lineage
	if len(lineage) == 0 {
		return nil
	}
	var sources []source
	for _, dir := range lineage {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			sources = append(sources, source{path: filepath.Join(dir, ".claude", name), anchor: dir})
		}
	}
	// The CLI reads the git root's local settings from wherever it starts, and anchors their rules there.
	for _, root := range []string{lineage[0], git.MainCheckout(lineage[0])} {
		for _, anchor := range []string{lineage[0], p.Project} {
			local := source{path: filepath.Join(root, ".claude", "settings.local.json"), anchor: anchor}
			if root != "" && !slices.Contains(sources, local) {
				sources = append(sources, local)
			}
		}
	}
	return sources
}

func (p *Policy) managedSources() []source {
	var sources []source
	for _, path := range managedFiles(paths.ManagedDir()) {
		sources = append(sources, p.managedSource(path))
	}
	return sources
}

// managedFiles skips hidden ones, such as an editor's leftovers, as the CLI does.
func managedFiles(dir string) []string {
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "[^.]*.json")) // The pattern is valid.
	return append(dropIns, filepath.Join(dir, "managed-settings.json"))
}

func (p *Policy) managedSource(path string) source {
	return source{path: path, anchor: cmp.Or(p.Project, paths.Home()), native: true, managed: true}
}

// AddManaged takes in a list of the organisation's deny or ask rules as the CLI has it. That may come from
// a server, a helper program or the system's registry. It reports whether any rule is new and about files.
func (p *Policy) AddManaged(rules []string) bool {
	aboutFiles := slices.DeleteFunc(slices.Clone(rules), func(written string) bool {
		parsed, err := rule.Parse(written)
		return err != nil || !parsed.BindsFiles()
	})
	if !slices.ContainsFunc(aboutFiles, p.lacksManaged) {
		return false
	}
	_ = p.addList(p.managedSource("the organisation's managed settings"), aboutFiles) // Each has been parsed.
	return true
}

func (p *Policy) lacksManaged(written string) bool {
	parsed, _ := rule.Parse(written)
	return !slices.ContainsFunc(p.lists, func(list denyList) bool { return list.managed && list.rules.Has(parsed) })
}

func (p *Policy) load(from source) error {
	content, err := text.ReadFile(from.path, maxSettingsBytes)
	if paths.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return nil
	}
	var file settingsFile
	if err := json.Unmarshal(content, &file); err != nil {
		return describeJSONError(content, err)
	}
	p.takePreferences(file, from)
	return p.addRules(file, from)
}

// Earlier returns the policy as it would be if some Sources or .gitattributes had this content, by path.
func (p *Policy) Earlier(contents map[string][]byte) *Policy {
	earlier := *p
	earlier.survey = &survey{earlier: contents}
	earlier.lists = slices.DeleteFunc(slices.Clone(p.lists), func(list denyList) bool {
		_, isReplaced := contents[list.path]
		return isReplaced
	})
	for _, from := range p.sources() {
		var file settingsFile
		if json.Unmarshal(contents[from.path], &file) == nil {
			_ = earlier.addRules(file, from) // What does not parse has closed nothing.
		}
	}
	return &earlier
}

func (p *Policy) addRules(file settingsFile, from source) error {
	// Nobody is there to ask, so an ask rule is a deny rule, which the CLI must be told.
	asking := from
	asking.native = false
	return errors.Join(p.addList(asking, file.Permissions.Ask), p.addList(from, file.Permissions.Deny))
}

// takePreferences skips a value of the wrong type, since none of these keeps anything from Claude.
func (p *Policy) takePreferences(file settingsFile, from source) {
	for name, raw := range file.Env {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			continue
		}
		p.env = append(p.env, name+"="+value)
		if from.native || p.TrustProject {
			p.usersEnv[name] = value
		}
	}
	var excludes []string
	_ = json.Unmarshal(file.Excludes, &excludes)
	p.ExcludedInstructions[from.path] = excludes
}

func describeJSONError(content []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON (%w)", 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s has a value of the wrong type (%s)", wrong.Field, wrong.Value)
	}
	return errors.New("it is not a JSON object")
}

// guardPrivateFiles keeps the login and past chats private even where an allowed folder holds them.
func (p *Policy) guardPrivateFiles() error {
	private := []string{paths.ClaudeState()}
	for _, name := range []string{".credentials.json", "projects", "history.jsonl", "file-history", "backups"} {
		private = append(private, filepath.Join(paths.ClaudeDir(), name))
	}
	const origin = "the server, since it holds the CLI's login or past chats"
	var inReach, beyond []string
	for _, path := range private {
		place, _ := p.locate(path, Model) // What cannot be resolved is judged as it is written.
		denial := rule.ReadOf(place.Real).String()
		if place.Root != "" {
			inReach = append(inReach, denial)
		} else {
			beyond = append(beyond, denial)
		}
	}
	// Only inReach goes to the CLI. A deny rule for ~/.claude/projects would also close its saved tool results.
	return errors.Join(p.addList(source{path: origin}, inReach), p.addList(source{path: origin, native: true}, beyond))
}

// skillDirs hold the files to which the user's skills refer. A skill is often a link into another folder.
func skillDirs() []string {
	top, err := paths.Real(filepath.Join(paths.ClaudeDir(), "skills"))
	if err != nil {
		return nil
	}
	dirs := []string{top}
	entries, _ := os.ReadDir(top) // Then there are no skills either.
	for _, entry := range entries {
		dir, err := paths.Real(filepath.Join(top, entry.Name()))
		if err == nil && !paths.Holds(top, dir) && paths.IsFile(filepath.Join(dir, "SKILL.md")) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
