package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

var (
	// protected names what runs code or grants rights once a person or an agent opens the project.
	protected = strings.Fields(`
		.git .githooks .husky .pre-commit-config.yaml lefthook.yml .lefthook.yml lefthook-local.yml .lefthook .envrc
		.claude .claude.json .mcp.json .codex .gemini .qwen .cursor .opencode opencode.json opencode.jsonc .agents .amp
		.roo .roomodes .cline .kilocode .continue .windsurf .devin .amazonq .kiro .junie .trae .augment .factory .goose
		.crush.json crush.json .aider.conf.yml .vscode .idea .zed .devcontainer .devcontainer.json .nvim.lua
		.exrc .dir-locals.el .cursorrules .windsurfrules .clinerules .roorules .rules .goosehints`)
	// instructionFiles steer an agent, and run nothing. An Edit rule with a scope can open them.
	instructionFiles = strings.Fields(`
		claude.md claude.local.md agents.md agents.override.md gemini.md copilot-instructions.md`)
	// inGitHubFolder are the parts of .github that are an agent's.
	inGitHubFolder = regexp.MustCompile(
		`(?i)(?:^|/)(\.github/(?:hooks|agents|instructions|prompts|skills|copilot))(?:/|$)`)
)

// writable returns nil if Claude may change the file.
func (p *Policy) writable(ctx context.Context, path string) error {
	place, refusal := p.Admit(path, Model)
	if refusal != nil && !errors.Is(refusal, ErrSecret) { // A new .env may be written.
		return refusal
	}
	if !paths.Holds(p.Project, place.Real) {
		return ErrOutside
	}
	if name := p.configurationAt(place); name != "" {
		return fmt.Errorf("%s is git's or a coding agent's own configuration", name)
	}
	if p.Level != Edit && !p.allowsEdit(place) {
		return errors.New("no --access or --allow setting lets Claude change it")
	}
	if err := p.denied("Edit", place); err != nil {
		return err
	}
	// An edit shows the lines around it, and a failed one tells what the file does not hold.
	if paths.Exists(place.Real) && cmp.Or(refusal, place.checkNothingMasked(ctx)) != nil {
		return ErrSecret
	}
	return p.checkGitControls(ctx, place)
}

func (p *Policy) configurationAt(place Place) string {
	if found := inGitHubFolder.FindStringSubmatch(p.Name(place.Real)); found != nil {
		return found[1]
	}
	inScope := func(rule Rule) bool {
		return rule.Tool == "Edit" && rule.Scope != "" && p.covers(rule.Scope, place.Real)
	}
	if slices.ContainsFunc(p.Allow, inScope) {
		return p.protection(place, protected)
	}
	return p.protection(place, slices.Concat(protected, instructionFiles))
}

// checkGitControls refuses what git is configured to run or to read as configuration, under any name.
func (p *Policy) checkGitControls(ctx context.Context, place Place) error {
	for _, root := range slices.Compact([]string{git.Root(p.Project), git.Root(place.Real)}) {
		if root == "" {
			continue
		}
		// Reading the configuration runs nothing, whatever the layout.
		repo, err := git.Open(ctx, root, git.Options{Trusted: true})
		if errors.Is(err, git.ErrNoGit) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("git's hooks cannot be found: %w", err)
		}
		for _, control := range repo.Controls() {
			target, _ := paths.Resolve(control) // A link that leads nowhere cannot be written through.
			if paths.Holds(strings.ToLower(target), strings.ToLower(place.Real)) {
				return fmt.Errorf("%s is a hook or a part of git's own configuration", p.Name(target))
			}
		}
	}
	return nil
}

func (p *Policy) allowsEdit(place Place) bool {
	if p.AllowsAll("Write") || p.AllowsAll("NotebookEdit") {
		return true
	}
	return p.allows("Edit", func(scope string) bool { return p.covers(scope, place.Real) })
}

// protection returns the entry of names that holds place, directly or through a link, or "".
func (p *Policy) protection(place Place, names []string) string {
	for _, path := range []string{place.Path, place.Real} {
		inside, _ := paths.Within(p.Project, path)
		for part := range strings.SplitSeq(inside, "/") {
			if slices.Contains(names, paths.PlainName(part)) {
				return paths.PlainName(part)
			}
		}
	}
	for _, name := range names {
		target, err := os.Readlink(filepath.Join(p.Project, name))
		if err != nil {
			continue
		}
		// The link may still lead nowhere: the write would create its target.
		target, _ = paths.Resolve(paths.From(p.Project, target))
		if paths.Holds(target, place.Real) {
			return name
		}
	}
	return ""
}
