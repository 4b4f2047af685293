package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

var (
	pathsSeparator = regexp.MustCompile(`(?:^|\s)--(?:\s|$)`)
	pathspecMagic  = regexp.MustCompile(`^:(?:\([^)]*\)|[/!^]*:?)`)
	errQuoting     = errors.New(`the paths after "--" are read as in a shell. Put single quotes around one with a space, a bracket or a $`)
)

// Split takes "main -- src ':!*_test.go'" apart into its form and its pathspecs.
func Split(argument string) (form string, pathspecs []string, err error) {
	parts := pathsSeparator.Split(argument, 2)
	form = strings.TrimSpace(parts[0])
	if len(parts) == 1 {
		return form, nil, nil
	}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(parts[1])) {
		if err != nil || !isLiteral(word) {
			return "", nil, errQuoting
		}
		// With no way to read folders, it leaves a glob to git.
		expanded, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + paths.Home())}, word)
		if err != nil {
			return "", nil, errQuoting
		}
		pathspecs = append(pathspecs, expanded...)
	}
	return form, pathspecs, nil
}

func isLiteral(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			continue
		}
		return false
	}
	return true
}

// Scope is the part of one working tree that a diff or a search covers: at most Repo.Dir.
type Scope struct {
	Repo   *git.Repo
	policy *access.Policy
	// Pathspecs start at Repo.Dir.
	Pathspecs []string
	// named holds the plain pathspecs as names from the repository's root.
	named []string
	// narrowed is set if the caller gave any pathspec.
	narrowed bool
}

// pathspec is one of git's, as a caller wrote it.
type pathspec struct {
	magic string
	path  string
}

func (p pathspec) excludes() bool {
	return strings.ContainsAny(p.magic, "!^") || strings.Contains(p.magic, "exclude")
}

func (p pathspec) startsAtTop() bool {
	return strings.Contains(p.magic, "/") || strings.Contains(p.magic, "top")
}

// NewScope opens the working tree in which the pathspecs lie, or else the project's.
func NewScope(ctx context.Context, policy *access.Policy, written []string) (*Scope, error) {
	var specs []pathspec
	for _, spec := range written {
		magic := pathspecMagic.FindString(spec)
		specs = append(specs, pathspec{magic, spec[len(magic):]})
	}
	dir, err := selectedDir(policy, specs)
	if err != nil {
		return nil, err
	}
	repo, err := policy.Repo(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fmt.Errorf("the folder %w. Use `files` instead", err)
	}
	if err != nil {
		return nil, err
	}
	s := &Scope{Repo: repo, policy: policy, narrowed: len(specs) > 0}
	for _, spec := range specs {
		s.add(spec)
	}
	if !slices.ContainsFunc(specs, func(spec pathspec) bool { return !spec.excludes() }) {
		s.Pathspecs = append(s.Pathspecs, ".")
	}
	return s, nil
}

func selectedDir(policy *access.Policy, specs []pathspec) (string, error) {
	selected := ""
	for _, spec := range specs {
		if spec.excludes() || spec.startsAtTop() {
			continue
		}
		place, err := policy.Readable(spec.path)
		if err != nil {
			return "", fmt.Errorf("%.200s: %w", spec.path, err)
		}
		dir := place.Root
		// An added folder may hold several repositories.
		if root := git.Root(place.Real); dir != policy.Project && paths.Holds(dir, root) {
			dir = root
		}
		if selected != "" && selected != dir {
			return "", fmt.Errorf("the paths lie in two working trees, %s and %s. Make a call for each", selected, dir)
		}
		selected = dir
	}
	if selected == "" && policy.Project == "" {
		return "", access.ErrOutside
	}
	return cmp.Or(selected, policy.Project), nil
}

// add rewrites a pathspec, which starts at the project, for the selected folder.
func (s *Scope) add(spec pathspec) {
	if !spec.startsAtTop() {
		place, _ := s.policy.Readable(spec.path) // An exclusion may name anything.
		for _, path := range []string{place.Real, place.Path} {
			if inside, ok := paths.Within(s.Repo.Dir, path); ok {
				spec.path = inside
			}
		}
	}
	s.Pathspecs = append(s.Pathspecs, cmp.Or(spec.magic, "./")+spec.path)
	if spec.magic == "" || spec.magic == ":(literal)" {
		name, _ := paths.Within(s.Repo.Root, filepath.Join(s.Repo.Dir, spec.path))
		s.named = append(s.named, name)
	}
}

// IsWholeRepository reports whether nothing narrows the scope.
func (s *Scope) IsWholeRepository() bool { return !s.narrowed && s.Repo.Dir == s.Repo.Root }

// OneName is the name from the repository's root of the one plain path that the scope has.
func (s *Scope) OneName() (string, bool) {
	if len(s.named) != 1 {
		return "", false
	}
	return s.named[0], true
}

// Path is where a file is, given its name from the repository's root.
func (s *Scope) Path(name string) string { return filepath.Join(s.Repo.Root, name) }

// Shown is that file's name for callers and for Claude.
func (s *Scope) Shown(name string) string { return s.policy.Name(s.Path(name)) }

func (s *Scope) covers(name string) bool { return paths.Holds(s.Repo.Dir, s.Path(name)) }

// Admit tells why a file of the repository may not be shown, at any revision.
func (s *Scope) Admit(name string) (access.Place, error) {
	if !s.covers(name) {
		return access.Place{}, access.ErrOutside
	}
	return s.policy.Tracked(s.Path(name))
}

// ScreenBlob refuses a version of a file that holds a private key.
func (s *Scope) ScreenBlob(ctx context.Context, place access.Place, id string) error {
	return s.Repo.ReadBlob(ctx, id, func(content io.Reader) error { return s.policy.ScreenStream(place, content) })
}

// shellWord quotes a path so that Split reads it back.
func shellWord(path string) string {
	quoted, _ := syntax.Quote(filepath.ToSlash(path), syntax.LangBash) // It fails only for a NUL.
	return quoted
}
