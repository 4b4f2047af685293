// Package glob gives a glob one meaning wherever it is written: in `files`, in `diff`, in Claude's
// tools and in the `paths:` of a rule.
//
// As in a .gitignore, "*" stays within a name, "**" crosses folders, and a glob with no folder in it
// matches at any depth. "{a,b}" matches either, and "*.png" also matches ".PNG".
package glob

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"claudecode-mcp/internal/paths"
)

// ErrInvalid is the error of a glob with a bracket or brace that is not closed.
var ErrInvalid = errors.New("no file has that name, and it is no valid glob either. Check its brackets")

// Pattern matches slash-separated names that start at some folder.
type Pattern string

// All matches every name.
const All Pattern = "**"

// Is reports whether text has a glob's syntax. A file may have such a name all the same.
func Is(text string) bool { return strings.ContainsAny(text, "*?[{") }

// Parse reads a glob. A leading "/" or "./" keeps it from matching at any depth.
func Parse(written string) (Pattern, error) {
	pattern := norm.NFC.String(written)
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && pattern != string(All) {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if !doublestar.ValidatePattern(pattern) {
		return "", ErrInvalid
	}
	return Pattern(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")), nil
}

// Split reads a glob that starts at dir, and returns the deepest folder that it names. A folder that
// exists counts as plain, so that app/[id]/*.tsx works as typed.
func Split(dir, written string) (folder string, below Pattern, err error) {
	rest := filepath.ToSlash(paths.ExpandHome(written))
	for {
		first, after, more := strings.Cut(rest, "/")
		if !more || Is(first) && !paths.IsDir(paths.From(dir, folder+first)) {
			break
		}
		folder += first + "/"
		rest = after
	}
	if folder != "" {
		rest = "./" + rest
	}
	below, err = Parse(rest)
	return paths.From(dir, folder), below, err
}

// Match reports whether the pattern matches the whole name.
func (p Pattern) Match(name string) bool {
	if p == All {
		return true
	}
	name = norm.NFC.String(name)
	if doublestar.MatchUnvalidated(string(p), name) {
		return true
	}
	extension := path.Ext(name)
	lowered := strings.TrimSuffix(name, extension) + strings.ToLower(extension)
	return lowered != name && doublestar.MatchUnvalidated(string(p), lowered)
}

// Covers reports whether the pattern matches the name or a folder above it, as an exclusion does.
func (p Pattern) Covers(name string) bool { return p.Match(name) || (p + "/**").Match(name) }

// Reaches reports whether anything below a folder can match. The top folder is "".
func (p Pattern) Reaches(folder string) bool {
	isDeepEnough := strings.Count(folder, "/") < strings.Count(string(p), "/")
	return folder == "" || isDeepEnough || strings.Contains(string(p), "**")
}
