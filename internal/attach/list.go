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
	"claudecode-mcp/internal/paths"
)

const (
	submoduleMode = "160000"
	linkMode      = "120000"
)

// lister finds the files below a folder that match a pattern and that git does not ignore.
type lister struct {
	*gatherer
	top     access.Place
	pattern string
	names   []string
}

// list returns sorted names, relative to the folder. It follows no link.
func (g *gatherer) list(ctx context.Context, folder access.Place, pattern string) ([]string, error) {
	if inGitDir(g.policy.Name(folder.Real)) {
		return nil, errors.New("folders and globs leave out .git. Name its files one by one")
	}
	l := &lister{gatherer: g, top: folder, pattern: pattern}
	var err error
	// A repository of dotfiles in the home folder often ignores everything else.
	if root := git.Root(folder.Real); root != "" && (root == folder.Root || !paths.TooWide(root)) {
		err = l.askGit(ctx, root, "")
	} else {
		err = l.walk(ctx, "")
	}
	slices.Sort(l.names)
	return slices.Compact(l.names), err // A file in conflict is listed once for each side.
}

func (l *lister) askGit(ctx context.Context, root, dir string) error {
	listed, err := git.Repo{Root: root, Dir: filepath.Join(l.top.Real, dir)}.Fields(ctx, "ls-files", "-z", "--stage", "--others", "--exclude-standard", "-t")
	if err != nil {
		return err
	}
	for _, line := range listed {
		// "? name" is untracked, and "H mode hash stage<tab>name" is tracked.
		status, name := line[:1], line[2:]
		if status != "?" {
			_, name, _ = strings.Cut(name, "\t")
		}
		mode := line[2:min(8, len(line))]
		nested := strings.HasSuffix(name, "/") || status != "?" && mode == submoduleMode
		switch name = path.Join(dir, name); {
		case nested:
			if err := l.enterNested(ctx, name); err != nil {
				return err
			}
		case status == "S" && matches(l.pattern, name) && !paths.Exists(filepath.Join(l.top.Real, name)):
			l.omit(name, "outside the sparse checkout")
		default:
			l.offer(name, status == "?" || mode == linkMode)
		}
	}
	return nil
}

// enterNested lists a submodule, or a repository that lies inside another, by its own rules.
func (l *lister) enterNested(ctx context.Context, dir string) error {
	nested := filepath.Join(l.top.Real, dir)
	if !l.reaches(dir) {
		return nil
	}
	if info, err := os.Lstat(nested); err != nil || !info.IsDir() || git.Root(nested) != nested {
		l.omit(dir, "submodules that are not checked out")
		return nil
	}
	return l.askGit(ctx, nested, dir)
}

func (l *lister) walk(ctx context.Context, dir string) error {
	full := filepath.Join(l.top.Real, dir)
	entries, err := os.ReadDir(full)
	if err != nil {
		l.omit(dir, reasonFor(err))
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) && git.Root(full) == full {
		return l.askGit(ctx, full, dir)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case entry.Name() == ".git":
		case !entry.IsDir():
			l.offer(name, entry.Type()&fs.ModeSymlink != 0)
		case l.reaches(name):
			if err := l.walk(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// offer takes a file that matches. It notes a link to a folder, in which others might.
func (l *lister) offer(name string, mayBeLink bool) {
	if matches(l.pattern, name) {
		l.names = append(l.names, name)
	} else if mayBeLink && l.reaches(name) && paths.IsDir(filepath.Join(l.top.Real, name)) {
		l.omit(name, reasonFor(errNotRegular))
	}
}

func (l *lister) omit(name, reason string) {
	l.omitted.add(l.policy.Name(filepath.Join(l.top.Path, name)), "", reason)
}

// reaches reports whether the pattern is deep enough to match anything in dir.
func (l *lister) reaches(dir string) bool {
	return strings.Contains(l.pattern, "**") || strings.Count(dir, "/") < strings.Count(l.pattern, "/")
}

func inGitDir(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
