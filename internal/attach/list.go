package attach

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/secret"
)

// found is a file below a folder, and its name from there.
type found struct {
	name       string
	attributes git.Attributes
}

// lister finds the files below a folder that match a pattern and that git does not ignore.
type lister struct {
	*gatherer
	top     access.Place
	pattern string
	files   []found
}

// list follows no link. Its result is sorted.
func (g *gatherer) list(ctx context.Context, folder access.Place, pattern string) ([]found, error) {
	if secret.InGitDir(g.policy.Name(folder.Real)) {
		return nil, errors.New("folders and globs leave out .git. Name its files one by one")
	}
	l := &lister{gatherer: g, top: folder, pattern: pattern}
	err := l.start(ctx)
	slices.SortFunc(l.files, func(a, b found) int { return strings.Compare(a.name, b.name) })
	return slices.Compact(l.files), err // A file in conflict is listed once for each side.
}

func (l *lister) start(ctx context.Context) error {
	// A repository of dotfiles in the home folder often ignores everything else.
	root := git.Root(l.top.Real)
	if root != "" && (root == l.top.Root || !paths.TooWide(root)) {
		return l.askRepository(ctx, l.top.Real)
	}
	for dir := l.top.Real; dir != l.top.Root && paths.Holds(l.top.Root, dir); {
		dir = filepath.Dir(dir)
		if hasGitRules(dir) {
			return l.askWithoutRepository(ctx, l.top.Root, l.top.Real)
		}
	}
	return l.walk(ctx, "")
}

func hasGitRules(dir string) bool {
	return paths.IsFile(filepath.Join(dir, ".gitignore")) || paths.IsFile(filepath.Join(dir, ".gitattributes"))
}

func (l *lister) askRepository(ctx context.Context, dir string) error {
	repo, err := l.policy.Repo(ctx, dir)
	if err != nil {
		return err
	}
	return l.askGit(ctx, repo)
}

// askWithoutRepository lets git read the .gitignore files of, say, an unpacked download.
func (l *lister) askWithoutRepository(ctx context.Context, root, dir string) error {
	return git.Unversioned(root, dir, func(repo *git.Repo) error { return l.askGit(ctx, repo) })
}

func (l *lister) askGit(ctx context.Context, repo *git.Repo) error {
	files, unreadable, err := repo.Files(ctx)
	if err != nil {
		return err
	}
	below := func(name string) string {
		inside, _ := paths.Within(l.top.Real, filepath.Join(repo.Root, name))
		return inside
	}
	for _, item := range unreadable {
		l.omitFolder(below(item.Name), item.Cause)
	}
	var wanted []string
	for _, file := range files {
		name := below(file.Name)
		switch {
		case file.Nested:
			if err := l.enterNested(ctx, name); err != nil {
				return err
			}
		case !l.wants(name, file.MayBeLink):
			continue
		case file.Sparse && !paths.Exists(filepath.Join(l.top.Real, name)):
			l.omitted.Add(l.shown(name), omit.Sparse)
		default:
			wanted = append(wanted, file.Name)
		}
	}
	attributes, err := repo.Attributes(ctx, wanted)
	for _, name := range wanted {
		l.files = append(l.files, found{below(name), attributes[name]})
	}
	return err
}

// enterNested lists a submodule, or a repository that lies inside another, by its own rules.
func (l *lister) enterNested(ctx context.Context, dir string) error {
	if !l.reaches(dir) {
		return nil
	}
	nested := filepath.Join(l.top.Real, dir)
	info, err := os.Lstat(nested)
	if err != nil || !info.IsDir() || git.Root(nested) != nested {
		l.omitFolder(dir, omit.NoSubmodule)
		return nil
	}
	repo, err := l.policy.Repo(ctx, nested)
	if errors.Is(err, git.ErrNoGit) {
		return err
	}
	if err != nil {
		l.omitFolder(dir, err)
		return nil
	}
	return l.askGit(ctx, repo)
}

func (l *lister) walk(ctx context.Context, dir string) error {
	full := filepath.Join(l.top.Real, dir)
	if paths.Exists(filepath.Join(full, ".git")) && git.Root(full) == full {
		return l.askRepository(ctx, full)
	}
	if hasGitRules(full) {
		return l.askWithoutRepository(ctx, full, full)
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		l.omitFolder(dir, err)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Name() == ".git" {
			continue
		}
		if !entry.IsDir() && l.wants(name, entry.Type()&fs.ModeSymlink != 0) {
			l.files = append(l.files, found{name: name})
		}
		if entry.IsDir() && l.reaches(name) {
			if err := l.walk(ctx, name); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// wants reports whether a file matches. It notes a link to a folder, in which others might.
func (l *lister) wants(name string, mayBeLink bool) bool {
	if matches(l.pattern, name) {
		return !l.isExcluded(name)
	}
	if mayBeLink && l.reaches(name) && paths.IsDir(filepath.Join(l.top.Real, name)) {
		l.omitFolder(name, access.ErrNotRegular)
	}
	return false
}

func (l *lister) omitFolder(name string, why error) {
	if l.reaches(name) {
		l.omitted.Add(l.shown(name), why)
	}
}

func (l *lister) shown(name string) string { return l.policy.Name(filepath.Join(l.top.Path, name)) }

func (l *lister) isExcluded(name string) bool {
	return len(l.exclusions) > 0 && l.excludes(l.shown(name))
}

// reaches reports whether anything in dir can match.
func (l *lister) reaches(dir string) bool {
	deepEnough := dir == "" || strings.Contains(l.pattern, "**") || strings.Count(dir, "/") < strings.Count(l.pattern, "/")
	return deepEnough && !l.isExcluded(dir)
}
