package attach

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

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const globSyntax = "*?[{"

var (
	extension  = regexp.MustCompile(`[a-z]+`)
	errBadGlob = errors.New("no file has that name, and it is no valid glob either. Check its brackets")
)

// addFiles takes each entry of `files`, and words what is wrong with any.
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
		complain(g.request.Files[0], errors.New(`it only excludes. Add a folder or a glob, such as "."; a diff is narrowed as in "main -- :!*.test.ts"`))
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

// addExclusion reads a pattern as a .gitignore does: one without a folder counts at any depth.
func (g *gatherer) addExclusion(written string) error {
	pattern := strings.TrimSuffix(filepath.ToSlash(paths.ExpandHome(written)), "/")
	if strings.Contains(pattern, "/") {
		pattern = g.policy.Name(paths.From(g.policy.Project, pattern))
	} else {
		pattern = "**/" + pattern
	}
	if !doublestar.ValidatePattern(pattern) {
		return errBadGlob
	}
	g.exclusions = append(g.exclusions, pattern)
	return nil
}

func (g *gatherer) excludes(name string) bool {
	return slices.ContainsFunc(g.exclusions, func(pattern string) bool {
		literally := name == pattern || strings.HasPrefix(name, pattern+"/")
		return literally || matches(pattern, name) || matches(pattern+"/**", name)
	})
}

// addEntry takes a file, a range, a folder or a glob. A name that exists is never read as a range or a glob.
func (g *gatherer) addEntry(ctx context.Context, entry string) error {
	place, info, err := g.stat(entry)
	if err == nil && info.IsDir() {
		return g.addFolder(ctx, place, "**")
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
	if strings.ContainsAny(entry, globSyntax) {
		return g.addGlob(ctx, filepath.ToSlash(entry))
	}
	return err
}

// stat asks the policy first, so that a refusal does not tell whether the file exists.
func (g *gatherer) stat(name string) (access.Place, os.FileInfo, error) {
	locate := g.policy.Readable
	if g.request.ByPerson {
		locate = g.policy.Anywhere
	}
	place, err := locate(paths.ExpandHome(name))
	if err != nil {
		return place, nil, err
	}
	info, err := os.Stat(place.Real)
	return place, info, err
}

// addGlob starts from the deepest folder that exists, so that app/[id]/*.tsx works as typed.
func (g *gatherer) addGlob(ctx context.Context, glob string) error {
	base, pattern := "", glob
	for {
		first, rest, more := strings.Cut(pattern, "/")
		if !more {
			break
		}
		_, _, err := g.stat(base + first + "/")
		if err != nil && strings.ContainsAny(first, globSyntax) {
			break
		}
		base += first + "/"
		pattern = rest
	}
	place, info, err := g.stat(base + ".")
	if paths.Missing(err) || err == nil && !info.IsDir() {
		return fmt.Errorf("it matches nothing, as there is no folder %s. Check the name", omit.Label(base))
	}
	if err != nil {
		return err
	}
	if !doublestar.ValidatePattern(pattern) {
		return errBadGlob
	}
	return g.addFolder(ctx, place, pattern)
}

// addFolder takes the files below a folder that match a pattern.
func (g *gatherer) addFolder(ctx context.Context, folder access.Place, pattern string) error {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	before := len(g.omitted)
	files, err := g.list(ctx, folder, pattern)
	if err != nil {
		return err
	}
	if taken := g.addAllFound(ctx, folder, files, pattern); taken > 0 || g.budget.exceeded() {
		return nil
	}
	if omitted := g.omitted[before:]; len(omitted) > 0 {
		return fmt.Errorf("it has no file that can be sent. %s\nTo send a secret, media or generated file all the same, name it", omitted)
	}
	return errors.New("it matches no file, or only files that git ignores or that are excluded. Check it (only ** goes into subfolders), or name ignored files one by one")
}

// matches treats an upper-case extension as the same in lower case, as cameras and Windows do.
func matches(pattern, name string) bool {
	if pattern == "**" {
		return true
	}
	pattern, name = norm.NFC.String(pattern), norm.NFC.String(name)
	if doublestar.MatchUnvalidated(pattern, name) {
		return true
	}
	ext := path.Ext(name)
	lowered := strings.TrimSuffix(name, ext) + strings.ToLower(ext)
	return lowered != name && doublestar.MatchUnvalidated(pattern, lowered)
}

// namesExtension reports whether a pattern such as *.{png,jpg} spells out the extension of name.
func namesExtension(pattern, name string) bool {
	if !strings.Contains(path.Base(pattern), ".") {
		return false
	}
	words := extension.FindAllString(strings.ToLower(pattern), -1)
	return slices.Contains(words, strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}
