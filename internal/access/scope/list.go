package scope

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
	"claudecode-mcp/internal/paths/glob"
)

// The causes for which a listing skips a name, beside those of the file system.
var (
	ErrSparse      = errors.New("outside the sparse checkout")
	ErrNoSubmodule = errors.New("submodules that are not checked out")
)

// Query asks for the files below Folder that git does not ignore. Its names start at Folder.
type Query struct {
	Folder  access.Place
	Pattern glob.Pattern
	// Excludes, if set, is asked of files and of folders.
	Excludes func(name string) bool
	// IsSearch lists an ignored Folder all the same, and reads no attributes.
	IsSearch bool
}

// File is one that a listing has found.
type File struct {
	Name       string
	Attributes git.Attributes
}

// Listing is sorted by name.
type Listing struct {
	Files []File
	// Skipped are the files and folders that may match, and could not be looked into.
	Skipped []git.Unreadable
}

type lister struct {
	Query
	policy *access.Policy
	found  Listing
	// isInIgnored is set if Folder is ignored. No .gitignore below it counts then.
	isInIgnored bool
}

// List follows no link. It enters submodules and nested repositories, by their own rules.
func List(ctx context.Context, policy *access.Policy, query Query) (Listing, error) {
	l := &lister{Query: query, policy: policy}
	err := l.start(ctx)
	slices.SortFunc(l.found.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	l.found.Files = slices.Compact(l.found.Files) // A file in conflict is listed once for each side.
	return l.found, err
}

func (l *lister) start(ctx context.Context) error {
	top := l.Folder
	// A repository of dotfiles in the home folder often ignores everything else.
	if root := git.Root(top.Real); root != "" && (root == top.Root || !paths.TooWide(root)) {
		return l.askRepository(ctx, top.Real)
	}
	for dir := top.Real; dir != top.Root && paths.Holds(top.Root, dir); {
		dir = filepath.Dir(dir)
		if hasGitRules(dir) {
			return l.askWithoutRepository(ctx, top.Root, top.Real)
		}
	}
	return l.walk(ctx, "")
}

func hasGitRules(dir string) bool {
	return paths.IsFile(filepath.Join(dir, ".gitignore")) || paths.IsFile(filepath.Join(dir, access.AttributesFile))
}

func (l *lister) askRepository(ctx context.Context, dir string) error {
	repo, err := l.policy.Repo(ctx, dir)
	if err != nil && l.IsSearch { // A search needs nothing of the repository but its .gitignore files.
		return l.askWithoutRepository(ctx, git.Root(dir), dir)
	}
	if err != nil {
		return err
	}
	return l.askGit(ctx, repo)
}

// askWithoutRepository lets git read the .gitignore files of, say, an unpacked download.
func (l *lister) askWithoutRepository(ctx context.Context, root, dir string) error {
	repo, err := git.Unversioned(root, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	return l.askGit(ctx, repo)
}

func (l *lister) askGit(ctx context.Context, repo *git.Repo) error {
	if l.IsSearch && repo.Dir == l.Folder.Real && l.Folder.Real != l.Folder.Root {
		isIgnored, err := repo.IgnoresDir(ctx)
		if err != nil {
			return err
		}
		if isIgnored {
			l.isInIgnored = true
			return l.walk(ctx, "")
		}
	}
	files, unreadable, err := repo.Files(ctx)
	if err != nil {
		return err
	}
	fromFolder := l.namer(repo)
	for _, item := range unreadable {
		l.skipFolder(fromFolder(item.Name), item.Cause)
	}
	wanted := make([]string, 0, len(files))
	for _, file := range files {
		name := fromFolder(file.Name)
		if file.Nested {
			if err := l.enterNested(ctx, name); err != nil {
				return err
			}
		} else if l.wants(name, file.MayBeLink) && l.isCheckedOut(name, file) {
			wanted = append(wanted, file.Name)
		}
	}
	var attributes map[string]git.Attributes
	if !l.IsSearch {
		attributes, err = repo.Attributes(ctx, wanted)
	}
	for _, name := range wanted {
		l.found.Files = append(l.found.Files, File{fromFolder(name), attributes[name]})
	}
	return err
}

// namer returns a function that makes a name of the repository start at Folder. Either may hold the other.
func (l *lister) namer(repo *git.Repo) func(string) string {
	if folder, inRepo := paths.Within(repo.Root, l.Folder.Real); inRepo {
		return func(name string) string { return strings.TrimPrefix(name, folder+"/") }
	}
	nested, _ := paths.Within(l.Folder.Real, repo.Root)
	return func(name string) string { return nested + "/" + name }
}

func (l *lister) isCheckedOut(name string, file git.File) bool {
	if file.Sparse && !paths.Exists(l.path(name)) {
		l.found.Skipped = append(l.found.Skipped, git.Unreadable{Name: name, Cause: ErrSparse})
		return false
	}
	return true
}

func (l *lister) enterNested(ctx context.Context, dir string) error {
	if !l.reaches(dir) {
		return nil
	}
	nested := l.path(dir)
	info, err := os.Lstat(nested)
	if err != nil || !info.IsDir() || git.Root(nested) != nested {
		l.skipFolder(dir, ErrNoSubmodule)
		return nil
	}
	if err := l.askRepository(ctx, nested); err != nil {
		l.skipFolder(dir, err)
	}
	return context.Cause(ctx)
}

func (l *lister) walk(ctx context.Context, dir string) error {
	full := l.path(dir)
	if !l.isInIgnored && paths.Exists(filepath.Join(full, ".git")) && git.Root(full) == full {
		return l.askRepository(ctx, full)
	}
	if !l.isInIgnored && hasGitRules(full) {
		return l.askWithoutRepository(ctx, full, full)
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		l.skipFolder(dir, err)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Name() == ".git" {
			continue
		}
		if !entry.IsDir() && l.wants(name, entry.Type()&fs.ModeSymlink != 0) {
			l.found.Files = append(l.found.Files, File{Name: name})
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
	if l.Pattern.Match(name) {
		return !l.isExcluded(name)
	}
	if mayBeLink && l.reaches(name) && paths.IsDir(l.path(name)) {
		l.skipFolder(name, access.ErrNotRegular)
	}
	return false
}

func (l *lister) skipFolder(name string, why error) {
	if l.reaches(name) {
		l.found.Skipped = append(l.found.Skipped, git.Unreadable{Name: name, Cause: why})
	}
}

func (l *lister) path(name string) string { return filepath.Join(l.Folder.Real, name) }

func (l *lister) isExcluded(name string) bool { return l.Excludes != nil && l.Excludes(name) }

// reaches reports whether anything in dir can match.
func (l *lister) reaches(dir string) bool { return l.Pattern.Reaches(dir) && !l.isExcluded(dir) }
