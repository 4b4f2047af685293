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
	dir        string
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
}

// Open opens the working tree in which git's pathspecs lie, or else the project's. The caller must
// Close its Repo.
func Open(ctx context.Context, policy *access.Policy, pathspecs []string) (*Scope, error) {
	var specs []pathspec
	for _, written := range pathspecs {
		spec, err := parsePathspec(policy.Project, written)
		if err != nil {
			return nil, fmt.Errorf("%.200s: %w", written, err)
		}
		specs = append(specs, spec)
	}
	dir, err := selectedDir(policy, specs)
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

func parsePathspec(project, written string) (spec pathspec, err error) {
	magic := pathspecMagic.FindString(written)
	written = written[len(magic):]
	if strings.Contains(magic, "attr") {
		return spec, errors.New("attributes select nothing here. Name paths or globs")
	}
	spec.excludes = strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude")
	spec.ignoresCase = strings.Contains(magic, "icase")
	start := project
	if strings.Contains(magic, "/") || strings.Contains(magic, "top") {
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

// selectedDir is the project, or the other worktree, added folder or nested repository that holds the paths.
func selectedDir(policy *access.Policy, specs []pathspec) (string, error) {
	projectRoot := git.Root(policy.Project)
	var allowed, innermost []string
	for _, spec := range specs {
		isAboveProject := spec.path != policy.Project && paths.Holds(spec.path, policy.Project)
		isParentInRepo := isAboveProject && paths.Holds(projectRoot, spec.path)
		if spec.excludes || spec.anyDepth || isParentInRepo {
			continue
		}
		place, err := policy.Admit(spec.path, access.Model)
		if err != nil && !errors.Is(err, access.ErrSecret) { // The diff names a secret as left out.
			return "", fmt.Errorf("%.200s: %w", place.Name, err)
		}
		allowed = append(allowed, place.Root)
		if root := git.Root(place.Real); paths.Holds(place.Root, root) {
			innermost = append(innermost, root)
		} else {
			innermost = append(innermost, place.Root)
		}
	}
	innermost = slices.Compact(innermost)
	if len(innermost) == 1 {
		return innermost[0], nil
	}
	// Beside other paths of the project, a submodule is just one of its files.
	allInProject := !slices.ContainsFunc(allowed, func(dir string) bool { return dir != policy.Project })
	if len(innermost) > 1 && (!allInProject || projectRoot == "") {
		return "", fmt.Errorf("the paths lie in two working trees, %s and %s. Make a call for each",
			innermost[0], innermost[1])
	}
	if policy.Project == "" {
		return "", access.ErrOutside
	}
	return policy.Project, nil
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
	matches := func(spec pathspec) bool { return spec.matches(name) }
	isSelected := len(s.selections) == 0 || slices.ContainsFunc(s.selections, matches)
	return isSelected && s.Covers(name) && !slices.ContainsFunc(s.exclusions, matches)
}

// Named lists the files and folders that the pathspecs select by their plain names.
func (s *Scope) Named() []string {
	var names []string
	for _, spec := range s.selections {
		if spec.pattern == "" && !spec.ignoresCase {
			names = append(names, spec.path)
		}
	}
	return names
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
