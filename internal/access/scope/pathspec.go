// Package scope finds the files that a request means: those that pathspecs select in a repository, and
// those below a folder. Whoever reads one still asks the policy for it.
package scope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
)

var pathspecMagic = regexp.MustCompile(`^:(?:\([^)]*\)|[/!^]*:?)`)

// Scope is the part of one working tree that a diff or a log covers: at most Repo.Dir. Its methods
// take names from the repository's root.
type Scope struct {
	Repo   *git.Repo
	policy *access.Policy
	// dir is the name of Repo.Dir.
	dir string
	// prefix is the name of Repo.Root, with a slash, in the repository for which the pathspecs were written.
	prefix     string
	selections []pathspec
	exclusions []pathspec
}

// pathspec is a file or a folder, or a glob below a folder.
type pathspec struct {
	// path is absolute until the repository is known, and then a name.
	path    string
	pattern glob.Pattern

	excludes    bool
	ignoresCase bool
	// anyDepth is set for a glob that names no folder, and so lies in every working tree.
	anyDepth bool
	// fromTop is set for one such as ":/service", which means a path of the project's own repository.
	fromTop bool
}

// Open opens the working tree in which git's pathspecs lie, or else the project's. If preferred is set
// and holds them, it opens that one, and no repository inside it. The caller must Close its Repo.
func Open(ctx context.Context, policy *access.Policy, preferred string, pathspecs []string) (*Scope, error) {
	var specs []pathspec
	for _, written := range pathspecs {
		spec, err := parsePathspec(policy.Project, written)
		if err != nil {
			return nil, fmt.Errorf("%.200s: %w", written, err)
		}
		specs = append(specs, spec)
	}
	places, err := admitPaths(policy, specs)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(specs, func(spec pathspec) bool { return spec.fromTop }) {
		preferred = cmp.Or(preferred, policy.Project)
	}
	dir, err := selectedDir(policy, preferred, places)
	if err != nil {
		return nil, err
	}
	repo, err := policy.Repo(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fmt.Errorf("the folder %w. Use `files` instead, or name a repository in it: HEAD -- FOLDER", err)
	}
	if err != nil {
		return nil, err
	}
	s := &Scope{Repo: repo, policy: policy}
	s.dir, _ = paths.Within(repo.Root, dir)
	for _, spec := range specs {
		s.add(spec)
	}
	return s, nil
}

// Inside is the same selection in a repository that lies in this one.
func (s *Scope) Inside(repo *git.Repo) *Scope {
	name, _ := paths.Within(s.Repo.Root, repo.Root)
	return &Scope{repo, s.policy, ".", s.prefix + name + "/", s.selections, s.exclusions}
}

func parsePathspec(project, written string) (spec pathspec, err error) {
	magic := pathspecMagic.FindString(written)
	written = written[len(magic):]
	if strings.Contains(magic, "attr") {
		return spec, errors.New("attributes select nothing here. Name paths or globs")
	}
	spec.excludes = strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude")
	spec.ignoresCase = strings.Contains(magic, "icase")
	spec.fromTop = strings.Contains(magic, "/") || strings.Contains(magic, "top")
	start := project
	if spec.fromTop {
		start = cmp.Or(git.Root(project), project)
	}
	spec.path = paths.From(start, written)
	if strings.Contains(magic, "literal") || !glob.Is(written) || paths.Exists(spec.path) {
		return spec, nil
	}
	spec.path, spec.pattern, err = glob.Split(start, written)
	spec.anyDepth = !strings.Contains(written, "/") || strings.HasPrefix(written, "**/")
	return spec, err
}

func (s *Scope) add(spec pathspec) {
	if spec.anyDepth {
		spec.path = s.Repo.Dir
	}
	name, isInside := paths.Within(s.Repo.Root, spec.path)
	if resolved, err := paths.Resolve(spec.path); err == nil && (!isInside || paths.IsDir(spec.path)) {
		name, isInside = paths.Within(s.Repo.Root, resolved)
	}
	spec.path = name
	if spec.excludes && isInside {
		s.exclusions = append(s.exclusions, spec)
	}
	if !spec.excludes {
		s.selections = append(s.selections, spec)
	}
}

// below returns a name relative to a folder that holds it.
func below(folder, name string) (string, bool) {
	if folder == "." {
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
}

func (p pathspec) matches(name string) bool {
	if p.ignoresCase {
		name = strings.ToLower(name)
		p.path = strings.ToLower(p.path)
		p.pattern = glob.Pattern(strings.ToLower(string(p.pattern)))
	}
	rest, isBelow := below(p.path, name)
	if p.pattern == "" {
		return isBelow || name == p.path
	}
	if p.excludes {
		return isBelow && p.pattern.Covers(rest)
	}
	return isBelow && p.pattern.Match(rest)
}

// Covers reports whether a file lies in Repo.Dir.
func (s *Scope) Covers(name string) bool {
	_, isBelow := below(s.dir, name)
	return isBelow
}

// Selects reports whether a file lies in Repo.Dir, and the pathspecs take it.
func (s *Scope) Selects(name string) bool {
	matches := func(spec pathspec) bool { return spec.matches(s.prefix + name) }
	isSelected := len(s.selections) == 0 || slices.ContainsFunc(s.selections, matches)
	return isSelected && s.Covers(name) && !slices.ContainsFunc(s.exclusions, matches)
}

// Named lists the files and folders that the pathspecs select by their plain names.
func (s *Scope) Named() []string {
	var names []string
	for _, spec := range s.selections {
		name, isInside := strings.CutPrefix(spec.path, s.prefix)
		if isInside && spec.pattern == "" && !spec.ignoresCase {
			names = append(names, name)
		}
	}
	return names
}

// NamesPathIn reports whether a pathspec names this folder, or something in it.
func (s *Scope) NamesPathIn(folder string) bool {
	return slices.ContainsFunc(s.selections, func(spec pathspec) bool { return paths.Holds(s.prefix+folder, spec.path) })
}

// Pathspecs select the scope's commits in `git log`. git knows no braces, so they may select more.
func (s *Scope) Pathspecs() []string {
	var written []string
	for _, spec := range slices.Concat(s.selections, s.exclusions) {
		magic, name := "literal", spec.path
		hasBraces := strings.Contains(string(spec.pattern), "{")
		if spec.pattern != "" && !hasBraces {
			magic, name = "glob", path.Join(name, string(spec.pattern))
		}
		if spec.excludes && hasBraces {
			continue
		}
		if spec.excludes {
			magic += ",exclude"
		}
		if spec.ignoresCase {
			magic += ",icase"
		}
		if name == "." {
			name = ""
		}
		written = append(written, ":(top,"+magic+")"+name)
	}
	if len(s.selections) == 0 && s.dir != "." {
		written = append(written, ".")
	}
	return written
}

// Path is where a file is.
func (s *Scope) Path(name string) string { return filepath.Join(s.Repo.Root, name) }

// Shown is a file's name for callers and for Claude.
func (s *Scope) Shown(name string) string { return s.policy.Name(s.Path(name)) }
