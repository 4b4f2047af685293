package message

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

var extension = regexp.MustCompile(`[a-z]+`)

// exclusion is an entry that starts with "!".
type exclusion struct {
	// folder is where pattern starts. It is "" for one that counts at any depth of every allowed folder.
	folder  string
	pattern glob.Pattern
	// path is the entry read as a plain name, such as app/[id].
	path string
}

// addFiles adds each entry of `files`, and returns a message for each entry that is wrong.
func (g *gatherer) addFiles(ctx context.Context) (problems []string) {
	complain := func(entry string, err error) {
		problems = append(problems, fmt.Sprintf("files entry %q: %s", text.Clip(entry, 300), g.advise(err, entry)))
	}
	var entries []string
	for _, entry := range g.request.Files {
		if !g.isExclusion(entry) {
			entries = append(entries, entry)
		} else if err := g.addExclusion(entry[1:]); err != nil {
			complain(entry, err)
		}
	}
	if len(entries) == 0 && len(g.exclusions) > 0 {
		complain(g.request.Files[0], errors.New(`it only excludes. Add a folder or a glob, such as "."; `+
			`a diff is narrowed as in "main -- :!*.test.ts"`))
	}
	for _, entry := range entries {
		g.budget.open(entry)
		if err := g.addEntry(ctx, entry); err != nil {
			complain(entry, err)
		}
	}
	return problems
}

func (g *gatherer) isExclusion(entry string) bool {
	if !strings.HasPrefix(entry, "!") {
		return false
	}
	_, _, err := g.stat(entry)
	return err != nil
}

func (g *gatherer) addExclusion(written string) error {
	written = strings.TrimSuffix(filepath.ToSlash(paths.ExpandHome(written)), "/")
	folder, pattern, err := glob.Split(g.policy.Project, written)
	if !strings.Contains(written, "/") || strings.HasPrefix(written, "**/") {
		folder = ""
	}
	g.exclusions = append(g.exclusions, exclusion{folder, pattern, paths.From(g.policy.Project, written)})
	return err
}

// excludes takes a name that starts at folder.
func (g *gatherer) excludes(folder access.Place, name string) bool {
	return slices.ContainsFunc(g.exclusions, func(e exclusion) bool {
		written := filepath.Join(folder.Path, name)
		below, isBelow := paths.Within(e.folder, written)
		if e.folder == "" {
			below, isBelow = paths.Within(folder.Root, filepath.Join(folder.Real, name))
		}
		return paths.Holds(e.path, written) || isBelow && e.pattern.Covers(below)
	})
}

// addEntry takes a file, a range, a folder or a glob. A name that exists is never read as a range or a glob.
func (g *gatherer) addEntry(ctx context.Context, entry string) error {
	place, info, err := g.stat(entry)
	if err == nil && info.IsDir() {
		return g.addFolder(ctx, place, glob.All)
	}
	if err == nil {
		return g.addNamed(ctx, place, excerpt.Range{})
	}
	if paths.Exists(place.Path) {
		return err
	}
	if name, lines, rangeErr := excerpt.CutRange(entry); name != entry {
		place, _, err := g.stat(name)
		if err := cmp.Or(err, rangeErr); err != nil {
			return err
		}
		return g.addNamed(ctx, place, lines)
	}
	if glob.Is(entry) {
		return g.addGlob(ctx, entry)
	}
	return err
}

// stat asks the policy first, so that a refusal does not tell whether the file exists.
func (g *gatherer) stat(name string) (access.Place, os.FileInfo, error) {
	place, err := g.policy.Admit(paths.ExpandHome(name), g.asker)
	if err != nil {
		return place, nil, err
	}
	info, err := os.Stat(place.Real)
	return place, info, err
}

func (g *gatherer) addGlob(ctx context.Context, written string) error {
	folder, pattern, globErr := glob.Split(g.policy.Project, written)
	place, info, err := g.stat(folder)
	if paths.Missing(err) || err == nil && !info.IsDir() {
		return fmt.Errorf("it matches nothing, as there is no folder %s. Check the name", omit.Label(place.Name))
	}
	if err := cmp.Or(err, globErr); err != nil {
		return err
	}
	return g.addFolder(ctx, place, pattern)
}

// addFolder takes the files below a folder that match a pattern.
func (g *gatherer) addFolder(ctx context.Context, folder access.Place, pattern glob.Pattern) error {
	before := len(g.omitted)
	excludes := func(name string) bool { return g.excludes(folder, name) }
	listing, err := scope.List(ctx, g.policy, scope.Query{Folder: folder, Pattern: pattern, Excludes: excludes})
	if err != nil {
		return err
	}
	for _, skipped := range listing.Skipped {
		g.omitted.Add(g.policy.Name(filepath.Join(folder.Path, skipped.Name)), skipped.Cause)
	}
	if taken := g.addAllFound(ctx, folder, listing.Files, pattern); taken > 0 || g.budget.exceeded() {
		return nil
	}
	if omitted := g.omitted[before:]; len(omitted) > 0 {
		return fmt.Errorf("it has no file that can be sent. %s\nTo send a media or generated file all the same, name it",
			omitted)
	}
	return errors.New("it matches no file, or only files that git ignores or that are excluded. " +
		"Check it (below a folder, only ** goes into subfolders), or name ignored files one by one")
}

// namesExtension reports whether a pattern such as *.{png,jpg} spells out the extension of name.
func namesExtension(pattern, name string) bool {
	if !strings.Contains(path.Base(pattern), ".") {
		return false
	}
	words := extension.FindAllString(strings.ToLower(pattern), -1)
	return slices.Contains(words, strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}
