package access

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

const maxSettingsBytes = 4 << 20

var managedDirs = map[string]string{
	"linux":   "/etc/claude-code",
	"darwin":  "/Library/Application Support/ClaudeCode",
	"windows": `C:\Program Files\ClaudeCode`,
}

// source is a settings file.
type source struct {
	path string
	// anchor is the folder that a rule such as Read(/x) starts from.
	anchor string
	// native is set if the CLI loads the file's deny rules by itself.
	native bool
}

type settingsFile struct {
	Permissions struct {
		Deny []string `json:"deny"`
		Ask  []string `json:"ask"`
	} `json:"permissions"`
	Env map[string]json.RawMessage `json:"env"`
}

// Load reads the deny rules that hold now. It fails rather than skip any.
func Load(settings *config.Settings) (*Policy, error) {
	p := &Policy{Settings: settings}
	for _, source := range p.sources() {
		p.Sources = append(p.Sources, source.path)
		if err := p.load(source); err != nil {
			return p, fault.InvalidArgument.Errorf(
				"the Claude settings in %s cannot be read, so their deny rules are unknown: %v. Fix or remove that file.", source.path, err)
		}
	}
	p.guardPrivateFiles()
	return p, nil
}

func (p *Policy) sources() []source {
	var sources []source
	lineage := p.Lineage()
	for _, dir := range lineage {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			sources = append(sources, source{path: filepath.Join(dir, ".claude", name), anchor: dir})
		}
	}
	if len(lineage) > 0 {
		if main := mainCheckout(lineage[0]); main != "" {
			sources = append(sources, source{path: filepath.Join(main, ".claude", "settings.local.json"), anchor: lineage[0]})
		}
	}
	user := source{filepath.Join(config.ClaudeDir(), "settings.json"), config.ClaudeDir(), true}
	sources = append(slices.DeleteFunc(sources, func(s source) bool { return s.path == user.path }), user)
	if dir, ok := managedDirs[runtime.GOOS]; ok {
		dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // The pattern is valid.
		for _, path := range append(dropIns, filepath.Join(dir, "managed-settings.json")) {
			sources = append(sources, source{path, dir, true})
		}
	}
	return sources
}

func (p *Policy) load(from source) error {
	content, err := text.ReadFile(from.path, maxSettingsBytes)
	if Missing(err) || err == nil && len(bytes.TrimSpace(content)) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	var file settingsFile
	if err := json.Unmarshal(content, &file); err != nil {
		return describeJSONError(content, err)
	}
	for name, raw := range file.Env {
		var value string
		if json.Unmarshal(raw, &value) == nil {
			p.env = append(p.env, name+"="+value)
		}
	}
	// Nobody is there to ask, so an ask rule is a deny rule, which the CLI must be told.
	return errors.Join(p.addList(from, file.Permissions.Ask, false), p.addList(from, file.Permissions.Deny, from.native))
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
func (p *Policy) guardPrivateFiles() {
	list := ruleList{origin: "the server, since it holds the CLI's login or past chats"}
	private := []string{config.ClaudeState()}
	for _, name := range []string{".credentials.json", "projects", "history.jsonl", "file-history", "backups"} {
		private = append(private, filepath.Join(config.ClaudeDir(), name))
	}
	for _, path := range private {
		if place, _ := p.locate(path); place.Root != "" {
			list.add(config.Rule{Tool: "Read", Scope: absoluteScope(filepath.Dir(place.Real), escapeGlob(filepath.Base(place.Real)))}, p, "")
		}
	}
	p.lists = append(p.lists, list)
}
