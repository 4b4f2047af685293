package tools

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths/glob"
)

// fileTypes are the commonest of ripgrep's, beside plainTypes, each of which is its own extension.
var fileTypes = map[string]string{
	"c": "c,h", "cpp": "cpp,cc,cxx,hpp,hh,hxx,h,inl", "csharp": "cs", "css": "css,scss", "elixir": "ex,exs,eex,heex",
	"html": "html,htm,ejs", "java": "java,jsp,properties", "js": "js,jsx,mjs,cjs,vue", "kotlin": "kt,kts",
	"markdown": "md,mdx,markdown", "md": "md,mdx,markdown", "py": "py,pyi", "python": "py,pyi", "ruby": "rb,rake,gemspec",
	"rust": "rs", "sh": "sh,bash,zsh,ksh", "ts": "ts,tsx,mts,cts", "typescript": "ts,tsx,mts,cts",
	"yaml": "yaml,yml",
}

var (
	plainTypes = strings.Fields(`cs dart go json lua php rst scala sql svelte swift tf toml txt vue xml zig`)
	wholeNames = map[string]string{"ruby": ",Gemfile,Rakefile,config.ru"}
	// globInList ends at a space or a comma, unless that is in braces.
	globInList = regexp.MustCompile(`(?:\{[^}]*\}|[^\s,])+`)
)

// filter is grep's arguments glob and type.
type filter struct {
	included, excluded []glob.Pattern
	fileType           glob.Pattern
}

func parseFilter(globs, fileType string) (filter, error) {
	f := filter{fileType: glob.All}
	if extensions, known := fileTypes[fileType]; known {
		f.fileType = glob.Pattern("**/{*.{" + extensions + "}" + wholeNames[fileType] + "}")
	} else if slices.Contains(plainTypes, fileType) {
		f.fileType = glob.Pattern("**/*." + fileType)
	} else if fileType != "" {
		return f, fmt.Errorf("the type %.40q is unknown. Use glob, such as *.ext", fileType)
	}
	for _, written := range globInList.FindAllString(globs, -1) {
		written, excludes := strings.CutPrefix(written, "!")
		if filepath.IsAbs(written) {
			return f, errors.New("glob starts at path. Put the folder there")
		}
		pattern, err := glob.Parse(written)
		if err != nil {
			return f, fmt.Errorf("%.100s: %w", written, err)
		}
		if excludes {
			f.excluded = append(f.excluded, pattern)
		} else {
			f.included = append(f.included, pattern)
		}
	}
	return f, nil
}

// admit takes a name that starts at folder. A glob may start there, or at the project.
func (f filter) admit(folder, name string) bool {
	matches := func(p glob.Pattern) bool {
		if p.Match(name) {
			return true
		}
		return folder != "." && p.Match(path.Join(folder, name))
	}
	covers := func(p glob.Pattern) bool {
		if p.Covers(name) {
			return true
		}
		// A glob for any depth, such as !build, must not exclude the folder that was asked for.
		anyDepth := strings.HasPrefix(string(p), "**/")
		return !anyDepth && p.Covers(path.Join(folder, name))
	}
	isIncluded := len(f.included) == 0 || slices.ContainsFunc(f.included, matches)
	return isIncluded && f.fileType.Match(name) && !slices.ContainsFunc(f.excluded, covers)
}
