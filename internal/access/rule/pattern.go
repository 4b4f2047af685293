package rule

import (
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"claudecode-mcp/internal/paths"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// pattern is the path in a Read or Edit rule. The CLI reads it as a line of a .gitignore, without
// regard to case.
type pattern struct {
	// base is the folder that glob starts from, folded and with a slash at its end.
	base, glob string
	// relative is set on the only kind of pattern to which an exception applies.
	relative   bool
	exception  bool
	anyDepth   bool
	folderOnly bool
	// portable says the same in any settings file.
	portable string
}

var (
	globSyntax  = regexp.MustCompile(`[\[\]*?()\\]`)
	plainPrefix = regexp.MustCompile(`^(?:(?:[^\\*?\[/]|\\.)+(?:/|$))*`)
	escaped     = regexp.MustCompile(`\\(.)`)
	slashes     = regexp.MustCompile(`//+`)
	// Braces are plain characters in a .gitignore.
	braces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`)
)

// parsePatterns reads a rule's scope: "//x" is absolute, "~/x" starts at home, "/x" at anchor, and
// anything else, an exception too, at each of bases.
func parsePatterns(scope, anchor string, bases []string) []pattern {
	switch {
	case strings.HasPrefix(scope, "//*") && runtime.GOOS == "windows":
		onAnyDrive := newPattern("", scope[2:], scope)
		onAnyDrive.base = ""
		return []pattern{onAnyDrive}
	case strings.HasPrefix(scope, "//"):
		return anchoredPatterns(splitVolume(scope[2:]))
	case strings.HasPrefix(scope, "~/"):
		return anchoredPatterns(paths.Home(), scope[2:])
	case strings.HasPrefix(scope, "/"):
		return anchoredPatterns(anchor, scope[1:])
	}
	path, exception := strings.CutPrefix(strings.TrimPrefix(scope, "./"), "!")
	var patterns []pattern
	for i, base := range bases {
		p := newPattern(base, path, scope)
		p.relative = true
		p.exception = exception
		p.anyDepth = !strings.Contains(p.glob, "/")
		p.glob = strings.TrimPrefix(p.glob, "/")
		// The CLI starts a path with a folder in it at the project, which is the first base.
		hasFolder := strings.Contains(strings.TrimPrefix(p.glob, "**/"), "/")
		if i > 0 && hasFolder && !exception {
			p.portable = absoluteScope(base, path)
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// anchoredPatterns also covers the place to which the plain start of the path leads through links.
func anchoredPatterns(base, path string) []pattern {
	patterns := []pattern{newPattern(base, path, absoluteScope(base, path))}
	plain := plainPrefix.FindString(path)
	written := filepath.Join(base, escaped.ReplaceAllString(plain, "$1"))
	if resolved, err := paths.Resolve(written); err == nil && resolved != written {
		below := strings.TrimSuffix(escapeGlob(filepath.Base(resolved))+"/"+path[len(plain):], "/")
		base = filepath.Dir(resolved)
		patterns = append(patterns, newPattern(base, below, absoluteScope(base, below)))
	}
	return patterns
}

func newPattern(base, path, portable string) pattern {
	glob := strings.TrimSuffix(slashes.ReplaceAllString(strings.TrimRight(path, " "), "/"), "/**")
	return pattern{
		base:       strings.TrimSuffix(fold(base), "/") + "/",
		glob:       braces.Replace(strings.ToLower(norm.NFC.String(strings.TrimSuffix(glob, "/")))),
		folderOnly: strings.HasSuffix(glob, "/"),
		portable:   portable,
	}
}

// absoluteScope writes a glob below a folder in the "//" form. C:\x is //c/x there.
func absoluteScope(dir, glob string) string {
	volume := filepath.VolumeName(dir)
	drive := strings.ToLower(strings.TrimSuffix(volume, ":"))
	folder := strings.TrimSuffix(drive+escapeGlob(filepath.ToSlash(dir[len(volume):])), "/")
	return "//" + strings.TrimPrefix(folder+"/"+glob, "/")
}

// splitVolume undoes absoluteScope's spelling of a Windows drive.
func splitVolume(path string) (root, below string) {
	if drive, rest, _ := strings.Cut(path, "/"); filepath.VolumeName(drive+":") != "" {
		return drive + `:\`, rest
	}
	working, _ := os.Getwd()
	return filepath.VolumeName(working) + string(filepath.Separator), path
}

func escapeGlob(name string) string { return globSyntax.ReplaceAllString(name, `\$0`) }

func fold(path string) string { return strings.ToLower(norm.NFC.String(filepath.ToSlash(path))) }

// step is a path, or one of the folders above it.
type step struct {
	folded string
	// path is set on the last step, which may or may not be a folder.
	path string
}

func stepsTo(path string) iter.Seq[step] {
	return func(yield func(step) bool) {
		folded := fold(path)
		for i := 1; i < len(folded); i++ {
			if folded[i] == '/' && !yield(step{folded: folded[:i]}) {
				return
			}
		}
		yield(step{folded, path})
	}
}

func (s step) matches(p pattern) bool {
	below, ok := strings.CutPrefix(s.folded, p.base)
	if !ok {
		return false
	}
	if p.anyDepth {
		below = below[strings.LastIndexByte(below, '/')+1:]
	}
	if !doublestar.MatchUnvalidated(p.glob, below) {
		return false
	}
	return !p.folderOnly || s.path == "" || paths.IsDir(s.path)
}
