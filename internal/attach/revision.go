package attach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"claudecode-mcp/internal/git"
)

var (
	rangeSyntax = regexp.MustCompile(`^(.*?)(\.\.\.?)(.*)$`)
	objectID    = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
)

// comparison is a `diff` argument, resolved to git's plumbing, whose output no configuration changes.
type comparison struct {
	command string
	sides   []string
	// description completes "Diff of ...".
	description string
	// workingTree is set if uncommitted and untracked files count.
	workingTree bool
	staged      bool
}

func (c comparison) args(options ...string) []string {
	args := append([]string{c.command, "-r", "--find-renames", "--no-ext-diff", "--no-textconv"}, options...)
	return append(append(args, c.sides...), "--")
}

func resolve(ctx context.Context, r git.Repo, spec string) (comparison, error) {
	if parts := rangeSyntax.FindStringSubmatch(spec); parts != nil {
		from, fromErr := commit(ctx, r, cmp.Or(parts[1], "HEAD"))
		to, toErr := commit(ctx, r, cmp.Or(parts[3], "HEAD"))
		err := cmp.Or(fromErr, toErr)
		if err == nil && parts[2] == "..." {
			from, err = mergeBase(ctx, r, from, to)
		}
		return comparison{command: "diff-tree", sides: []string{from, to}, description: spec}, err
	}

	head, err := commit(ctx, r, "HEAD")
	if errors.Is(err, errNoCommit) { // Before the first commit, everything is new.
		head, err = r.Query(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	switch {
	case err != nil:
		return comparison{}, err
	case spec == "staged":
		return comparison{command: "diff-index", sides: []string{"--cached", head}, description: "the staged changes", staged: true}, nil
	case spec == "HEAD":
		return comparison{command: "diff-index", sides: []string{head}, description: "the uncommitted changes", workingTree: true}, nil
	}
	base, err := commit(ctx, r, spec)
	if err == nil {
		base, err = mergeBase(ctx, r, base, "HEAD")
	}
	description := fmt.Sprintf("all work since %s (%.8s), committed or not", spec, base)
	return comparison{command: "diff-index", sides: []string{base}, description: description, workingTree: true}, err
}

var errNoCommit = errors.New("is not a commit")

// commit takes no tree: the paths in a diff of HEAD:private would slip past the deny rules.
func commit(ctx context.Context, r git.Repo, name string) (string, error) {
	var id string
	var err error
	if !strings.HasPrefix(name, "-") && !strings.ContainsRune(name, 0) {
		id, err = r.Query(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	}
	if err == nil && !objectID.MatchString(id) {
		recent, _ := r.Query(ctx, "for-each-ref", "--count=8", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads", "refs/remotes")
		err = fmt.Errorf("%.100q %w. Use staged, HEAD, a range such as A...B, or a branch (%s)",
			name, errNoCommit, cmp.Or(strings.ReplaceAll(recent, "\n", ", "), "there is none yet"))
	}
	return id, err
}

func mergeBase(ctx context.Context, r git.Repo, a, b string) (string, error) {
	base, err := r.Query(ctx, "merge-base", a, b)
	if err == nil && base == "" {
		err = errors.New("the two sides have no commit in common. Fetch more history, or use a range with two dots")
	}
	return base, err
}
