package access

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

// This file finds the secrets that only their folders give away. It reads .gitattributes itself, since
// asking git would take a process for each file that is judged.

// AttributesFile is the name of the files that can mark others as encrypted.
const AttributesFile = ".gitattributes"

var (
	// gitsOwn are the entries of a git folder. A bare repository may also hold worktrees, which are none of git's.
	gitsOwn = regexp.MustCompile(`^(?:config.*|objects|refs|reftable|packed-refs|logs|index|hooks|info|modules|` +
		`worktrees|branches|remotes|rebase-.*|rr-cache|lfs|git-crypt|crypt|[a-z]*_?head|.*msg)$`)
	attributesLine = regexp.MustCompile(`(?m)^[ \t]*("(?:\\.|[^"\\\n])*"|[^\s#]\S*)[ \t]+(.*)`)
)

// surroundings is what the folders above a file say of it.
type surroundings struct {
	// isGitFolder is set if the folder itself is one, and isInGit if it lies in a part of one.
	isGitFolder, isInGit bool
	// filters starts with the first rule that encrypts. macros are the attributes that stand for such a rule.
	filters []filterRule
	macros  []string
}

// filterRule is a line of a .gitattributes that sets or unsets a filter.
type filterRule struct {
	dir      string
	pattern  glob.Pattern
	encrypts bool
}

// survey remembers the surroundings in each folder.
type survey struct {
	known sync.Map
	// earlier has the content that stands in for some files, by path.
	earlier map[string][]byte
}

func (s *survey) isInGit(path string) bool {
	around := s.of(filepath.Dir(path))
	return around.isInGit || around.isGitFolder && gitsOwn.MatchString(paths.PlainName(filepath.Base(path)))
}

// isEncrypted reports whether git-crypt or transcrypt keeps a file.
func (s *survey) isEncrypted(path string) bool {
	for _, rule := range slices.Backward(s.of(filepath.Dir(path)).filters) {
		if name, _ := paths.Within(rule.dir, path); rule.pattern.Match(strings.ToLower(name)) {
			return rule.encrypts
		}
	}
	return false
}

func (s *survey) of(dir string) *surroundings {
	if known, ok := s.known.Load(dir); ok {
		return known.(*surroundings)
	}
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	around := &surroundings{}
	isRoot := has(".git")
	if !isRoot && dir != filepath.Dir(dir) {
		*around = *s.of(filepath.Dir(dir))
		around.isInGit = s.isInGit(dir)
	}
	around.isGitFolder = has("HEAD") && has("objects") && has("refs")
	s.readAttributes(around, dir, filepath.Join(dir, AttributesFile))
	if isRoot {
		s.readAttributes(around, dir, git.OwnAttributes(dir))
	}
	s.known.Store(dir, around)
	return around
}

func (s *survey) readAttributes(into *surroundings, dir, file string) {
	content, isReplaced := s.earlier[file]
	if !isReplaced {
		content, _ = text.ReadFile(file, maxSettingsBytes) // What we cannot read, git cannot either.
	}
	for _, line := range attributesLine.FindAllStringSubmatch(string(content), -1) {
		written := line[1]
		if unquoted, err := strconv.Unquote(written); err == nil {
			written = unquoted
		}
		pattern, _ := glob.Parse(strings.ToLower(strings.ReplaceAll(written, "[[:space:]]", " ")))
		for attribute := range strings.FieldsSeq(line[2]) {
			name, filter, _ := strings.Cut(strings.TrimLeft(attribute, "-!"), "=")
			encrypts := name == "filter" && git.IsEncrypting(filter) || slices.Contains(into.macros, attribute)
			if macro, isMacro := strings.CutPrefix(written, "[attr]"); isMacro && encrypts {
				into.macros = append(slices.Clip(into.macros), macro)
			} else if encrypts || name == "filter" && len(into.filters) > 0 {
				into.filters = append(slices.Clip(into.filters), filterRule{dir, pattern, encrypts})
			}
		}
	}
}
