package attach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/paths"
)

const globSyntax = "*?[{"

var (
	rangeSuffix = regexp.MustCompile(`(?s)^(.+):(\d+)(?:-(\d+))?$`)
	extension   = regexp.MustCompile(`[a-z]+`)
)

// addEntry takes one entry of `files`. A name that exists is never read as a range or a glob.
func (g *gatherer) addEntry(ctx context.Context, entry string) error {
	place, info, err := g.stat(entry)
	if err == nil && info.IsDir() {
		return g.addFolder(ctx, place, "**")
	} else if err == nil {
		return g.addFile(ctx, place, lineRange{}, false)
	}
	if paths.Exists(place.Path) {
		return err
	}
	if parts := rangeSuffix.FindStringSubmatch(entry); parts != nil {
		return g.addRange(ctx, parts[1], parts[2], parts[3])
	}
	if strings.ContainsAny(entry, globSyntax) {
		return g.addGlob(ctx, filepath.ToSlash(entry))
	}
	return err
}

// stat asks the policy first, so that a refusal does not tell whether the file exists.
func (g *gatherer) stat(name string) (access.Place, os.FileInfo, error) {
	place, err := g.policy.Readable(paths.ExpandHome(name))
	if err != nil {
		return place, nil, err
	}
	info, err := os.Stat(place.Real)
	return place, info, err
}

func (g *gatherer) addRange(ctx context.Context, name, from, to string) error {
	place, _, err := g.stat(name)
	if err != nil {
		return err
	}
	// A number with too many digits becomes the largest int, which is past the end of any file.
	first, _ := strconv.Atoi(from)
	last := first
	if to != "" {
		last, _ = strconv.Atoi(to)
	}
	if first < 1 || last < first {
		return errors.New("that is no range. Lines count from 1, and the lower number comes first, as in path:10-40")
	}
	return g.addFile(ctx, place, lineRange{first, last}, false)
}

// addGlob starts from the deepest folder that exists, so that app/[id]/*.tsx works as typed.
func (g *gatherer) addGlob(ctx context.Context, glob string) error {
	base, pattern := "", glob
	for {
		first, rest, more := strings.Cut(pattern, "/")
		if !more {
			break
		}
		if _, _, err := g.stat(base + first + "/"); err != nil && strings.ContainsAny(first, globSyntax) {
			break
		}
		base, pattern = base+first+"/", rest
	}
	place, info, err := g.stat(base + ".")
	switch {
	case paths.Missing(err) || err == nil && !info.IsDir():
		return fmt.Errorf("it matches nothing, as there is no folder %s. Check the name", label(base))
	case err != nil:
		return err
	case !doublestar.ValidatePattern(pattern):
		return errors.New("no file has that name, and it is no valid glob either. Check its brackets")
	}
	return g.addFolder(ctx, place, pattern)
}

// addFolder takes the files below a folder that match a pattern.
func (g *gatherer) addFolder(ctx context.Context, folder access.Place, pattern string) error {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	before := len(g.omitted)
	names, err := g.list(ctx, folder, pattern)
	if err != nil {
		return err
	}
	found := g.addAllFound(ctx, folder.Path, names, pattern)
	switch omitted := g.omitted[before:].describe(nil); {
	case found > 0 || g.budget.exceeded():
		return nil
	case omitted != "":
		return fmt.Errorf("it has no file that can be sent. %s\nTo send a secret or media file all the same, name it", omitted)
	}
	return errors.New("it matches no file, or only files that git ignores. Check it (only ** goes into subfolders), or name ignored files one by one")
}

// matches treats an upper-case extension as the same in lower case, as cameras and Windows do.
func matches(pattern, name string) bool {
	if pattern == "**" {
		return true
	}
	pattern, name = norm.NFC.String(pattern), norm.NFC.String(name)
	ext := path.Ext(name)
	return doublestar.MatchUnvalidated(pattern, name) ||
		ext != strings.ToLower(ext) && doublestar.MatchUnvalidated(pattern, strings.TrimSuffix(name, ext)+strings.ToLower(ext))
}

// namesExtension reports whether a pattern such as *.{png,jpg} spells out the extension of name.
func namesExtension(pattern, name string) bool {
	for _, word := range extension.FindAllString(strings.ToLower(pattern), -1) {
		if strings.EqualFold("."+word, path.Ext(name)) && strings.Contains(path.Base(pattern), ".") {
			return true
		}
	}
	return false
}
