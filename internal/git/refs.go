package git

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

var (
	objectID  = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	refPrefix = regexp.MustCompile(`^refs/(?:heads|remotes|tags)/`)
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

// IsNothing reports whether name is what EmptyTree returns, or the zeros that stand for a ref that is new.
func IsNothing(name string) bool {
	return name == "4b825dc642cb6eb9a060e54bf8d69288fbee4904" ||
		name == "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321" ||
		objectID.MatchString(name) && unlessZero(name) == ""
}

// CurrentBranch is the branch that is checked out, or "" if HEAD is detached.
func (r *Repo) CurrentBranch(ctx context.Context) (string, error) {
	if branch := CheckedOut(r.Root); branch != "" {
		return branch, nil
	}
	ref, err := r.query(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// RecentBranches lists a few branches, the latest first.
func (r *Repo) RecentBranches(ctx context.Context) ([]string, error) {
	names, err := r.query(ctx, "for-each-ref", "--count=8", "--sort=-committerdate", "--format=%(refname:short)",
		"refs/heads", "refs/remotes")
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

// IsTagged is true if in doubt.
func (r *Repo) IsTagged(ctx context.Context, commit string) bool {
	tags, err := r.query(ctx, "for-each-ref", "--count=1", "--points-at", commit, "refs/tags")
	return tags != "" || err != nil
}

// Branch is a local or a remote branch.
type Branch struct {
	// Ref, Upstream and Target are full names. Only a remote's HEAD has a Target.
	Ref, Upstream, Target string
	Commit                string
	IsCurrent             bool
}

// Branches maps full names to branches.
type Branches map[string]Branch

// Branches reads all local and remote branches.
func (r *Repo) Branches(ctx context.Context) (Branches, error) {
	output, _, err := r.output(ctx, "", "for-each-ref",
		"--format=%(refname)%00%(upstream)%00%(symref)%00%(objectname)%00%(HEAD)", "refs/heads", "refs/remotes")
	branches := Branches{}
	for line := range strings.Lines(output) {
		if words := strings.Split(line, "\x00"); len(words) == 5 {
			branches[words[0]] = Branch{words[0], words[1], words[2], words[3], words[4] == "*\n"}
		}
	}
	return branches, err
}

// Named finds a branch by a short name such as main or origin/main.
func (b Branches) Named(name string) (Branch, bool) {
	branch := cmp.Or(b["refs/heads/"+name], b["refs/remotes/"+name])
	return branch, branch.Ref != "" && branch.Target == ""
}

// Current is the zero Branch if HEAD is detached, or has no commit yet.
func (b Branches) Current() Branch {
	for _, branch := range b {
		if branch.IsCurrent {
			return branch
		}
	}
	return Branch{}
}

// IsLocalBranch takes a full name.
func IsLocalBranch(ref string) bool { return strings.HasPrefix(ref, "refs/heads/") }

// IsBranch takes a full name.
func IsBranch(ref string) bool { return IsLocalBranch(ref) || strings.HasPrefix(ref, "refs/remotes/") }

// RemoteOf gives origin for refs/remotes/origin/main, and "" for any other kind of ref.
func RemoteOf(ref string) string {
	if !strings.HasPrefix(ref, "refs/remotes/") {
		return ""
	}
	remote, _, _ := strings.Cut(ShortName(ref), "/")
	return remote
}

// ShortName is a ref as people write it.
func ShortName(ref string) string { return refPrefix.ReplaceAllString(ref, "") }

// BranchName gives main for refs/heads/main and refs/remotes/origin/main.
func BranchName(ref string) string { return strings.TrimPrefix(ShortName(ref), RemoteOf(ref)+"/") }

// Merging lists the commits of a merge that is under way.
func (r *Repo) Merging() []string {
	heads, _ := text.ReadFile(filepath.Join(r.gitDir, "MERGE_HEAD"), 64<<10) // Mostly there is none.
	return slices.DeleteFunc(strings.Fields(string(heads)), func(id string) bool { return !objectID.MatchString(id) })
}

// Rebasing reports whether a rebase is under way.
func (r *Repo) Rebasing() bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(r.gitDir, name)) }
	return has("rebase-merge") || has("rebase-apply/rebasing")
}
