package git

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

var (
	objectID   = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	parentLine = regexp.MustCompile(`\Atree \w+\nparent (\w+)`)
	refPrefix  = regexp.MustCompile(`^refs/(?:heads|remotes|tags)/`)
)

// plausible keeps a caller's text from becoming an option.
func plausible(name string) bool {
	return name != "" && !strings.HasPrefix(name, "-") && !strings.ContainsRune(name, 0)
}

// Commit returns the id of the commit that a name stands for, or "". It takes no tree: the paths in
// a diff of HEAD:private would slip past the deny rules.
func (r *Repo) Commit(ctx context.Context, name string) (string, error) {
	if !plausible(name) {
		return "", nil
	}
	id, err := r.query(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	if !objectID.MatchString(id) {
		return "", err
	}
	return id, err
}

// EmptyTree is the id of what comes before a first commit.
func (r *Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.query(ctx, "hash-object", "-t", "tree", "--stdin")
}

// MergeBase is the last commit that one has in common with a merge of the others, or "".
func (r *Repo) MergeBase(ctx context.Context, one string, others ...string) (string, error) {
	return r.query(ctx, append([]string{"merge-base", one}, others...)...)
}

// Branch is the one that is checked out, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.query(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// RecentBranches lists a few, the latest first.
func (r *Repo) RecentBranches(ctx context.Context) ([]string, error) {
	names, err := r.query(ctx, "for-each-ref", "--count=8", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads", "refs/remotes")
	return strings.Fields(names), err
}

// Ref is the full name of the branch or tag that a name stands for, or "".
func (r *Repo) Ref(ctx context.Context, name string) string {
	if !plausible(name) {
		return ""
	}
	// git fails for a name such as main@{upstream} that stands for nothing.
	ref, _ := r.query(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", name)
	return ref
}

// Upstream is the full name of the branch that a local one follows, or "".
func (r *Repo) Upstream(ctx context.Context, ref string) string {
	branch, isLocal := strings.CutPrefix(ref, "refs/heads/")
	if !isLocal || r.configured("branch."+branch+".merge") == "" {
		return ""
	}
	return r.Ref(ctx, branch+"@{upstream}")
}

// DefaultBranches are the full names of those that the remotes call their default.
func (r *Repo) DefaultBranches(ctx context.Context) ([]string, error) {
	refs, err := r.query(ctx, "for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
	return strings.Fields(refs), err
}

// ShortName is a ref as people write it.
func ShortName(ref string) string { return refPrefix.ReplaceAllString(ref, "") }

// BranchName gives main for refs/heads/main and refs/remotes/origin/main.
func BranchName(ref string) string {
	if strings.HasPrefix(ref, "refs/remotes/") {
		_, name, _ := strings.Cut(ShortName(ref), "/")
		return name
	}
	return ShortName(ref)
}

// Precedes reports whether one commit is another, or an ancestor of it.
func (r *Repo) Precedes(ctx context.Context, one, other string) (bool, error) {
	_, _, err := r.output(ctx, "", "merge-base", "--is-ancestor", one, other)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// FirstParent is the one that a commit names, or "". A shallow clone may not have it.
func (r *Repo) FirstParent(ctx context.Context, commit string) (string, error) {
	object, err := r.query(ctx, "cat-file", "commit", commit)
	found := parentLine.FindStringSubmatch(object)
	if found == nil {
		return "", err
	}
	return found[1], err
}

// Merging lists the commits of a merge that is under way.
func (r *Repo) Merging() []string {
	heads, _ := text.ReadFile(filepath.Join(r.gitDir, "MERGE_HEAD"), 64<<10) // Mostly there is none.
	return slices.DeleteFunc(strings.Fields(string(heads)), func(id string) bool { return !objectID.MatchString(id) })
}

// Rebasing reports whether a rebase is under way.
func (r *Repo) Rebasing() bool {
	return paths.Exists(filepath.Join(r.gitDir, "rebase-merge")) || paths.Exists(filepath.Join(r.gitDir, "rebase-apply", "rebasing"))
}
