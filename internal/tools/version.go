package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/paths"
)

var errSubmodule = errors.New("submodules that lack the commit of this version")

// version is the files below one path as a revision has them. It is the disk, but for the files that
// differ there. So what git ignores comes from the disk, and a search is as quick as on the disk.
type version struct {
	// name is for messages.
	name string
	// commits has the commit of each repository, by its root. It is "" for the index or the disk.
	commits map[string]string
	// differences are by real path. One that does not exist hides what the disk has there.
	differences map[string]stored
	repos       []*git.Repo
}

// stored is a file as git has it. It is a submodule only if that cannot be looked into.
type stored struct {
	git.Version
	repo *git.Repo
}

// versionAt opens the version that rev names, or else the one under review. The caller must close it.
func (s *Set) versionAt(ctx context.Context, top access.Place, rev string) (*version, error) {
	v := &version{name: rev, commits: map[string]string{}, differences: map[string]stored{}}
	preferred := ""
	pathspecs := []string{":(literal)" + top.Real}
	if rev == "" && s.isUnderReview(top) {
		v.name = "the version under review"
		rev = s.review.Rev
		preferred = s.review.Dir
		pathspecs = nil
	}
	if rev == "" {
		return v, nil
	}
	selected, err := scope.Open(ctx, s.policy, preferred, pathspecs)
	if err != nil {
		return v, err
	}
	repo := selected.Repo
	v.repos = append(v.repos, repo)
	commit, err := commitOf(ctx, repo, rev)
	if err != nil {
		return v, err
	}
	return v, s.addDifferences(ctx, v, repo, commit, top.Real)
}

func (s *Set) isUnderReview(place access.Place) bool {
	if s.review == nil {
		return false
	}
	isInSameTree := git.Root(place.Root) == git.Root(s.review.Dir)
	return isInSameTree || scope.LiesIn(s.review.Dir, place) || paths.Holds(place.Real, s.review.Dir)
}

// commitOf returns the commit that rev names, or "" for the index.
func commitOf(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	if rev == diff.Staged {
		return "", nil
	}
	commit, err := repo.Commit(ctx, rev)
	if commit == "" && err == nil {
		err = fmt.Errorf("%.100q is not a commit. Here rev is one commit, a branch or staged", rev)
	}
	return commit, err
}

// addDifferences takes each submodule at the commit that the version names for it.
func (s *Set) addDifferences(ctx context.Context, v *version, repo *git.Repo, commit, top string) error {
	v.commits[repo.Root] = commit
	narrowest := top
	for _, dir := range slices.Backward(paths.Ancestors(top)) { // To git, no path leads into a nested repository.
		if dir != repo.Root && paths.Holds(repo.Root, dir) && paths.Exists(filepath.Join(dir, ".git")) {
			narrowest = dir
		}
	}
	name, _ := paths.Within(repo.Root, narrowest)
	unlike, err := repo.UnlikeDisk(ctx, commit, cmp.Or(name, "."))
	for name, file := range unlike {
		path := filepath.Join(repo.Root, name)
		if file.Mode != git.SubmoduleMode || s.addSubmodule(ctx, v, path, file.Blob, top) != nil {
			v.differences[path] = stored{file, repo}
		}
	}
	return cmp.Or(err, context.Cause(ctx))
}

func (s *Set) addSubmodule(ctx context.Context, v *version, dir, commit, top string) error {
	if git.Root(dir) != dir {
		return errSubmodule
	}
	repo, err := s.policy.Repo(ctx, dir)
	if err != nil {
		return err
	}
	v.repos = append(v.repos, repo)
	return s.addDifferences(ctx, v, repo, commit, top)
}

// close does nothing for a nil version.
func (v *version) close() {
	if v == nil {
		return
	}
	for _, repo := range v.repos {
		repo.Close()
	}
}

// find reports false if the disk has the file as the version does.
func (v *version) find(path string) (stored, bool) {
	if file, differs := v.differences[path]; differs || len(v.differences) == 0 {
		return file, differs
	}
	for _, dir := range paths.Ancestors(path) {
		above, differs := v.differences[dir]
		if above.Mode == git.SubmoduleMode {
			return above, true
		}
		if differs { // The version has a file there, or nothing.
			return stored{}, true
		}
	}
	return stored{}, false
}

// content returns an admitted place with the content of the stored file.
func (f stored) content(ctx context.Context, place access.Place) access.Place {
	return place.From(f.repo.Blob(ctx, f.Blob))
}
