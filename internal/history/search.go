package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"claudecode-mcp/internal/change"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/paths"
)

const (
	maxCommits = 20
	maxMatches = 200
)

func heading(commit git.Commit) string {
	return fmt.Sprintf("%s %s %.60s:", commit.ID, commit.Date, commit.Author)
}

func (q query) log(ctx context.Context) (string, error) {
	scope, err := change.NewScope(ctx, q.policy, q.pathspecs())
	if err != nil {
		return "", err
	}
	wanted := git.LogQuery{Message: q.Pattern, Limit: maxCommits + 1}
	if err := q.selectCommits(ctx, scope.Repo, &wanted); err != nil {
		return "", err
	}
	if err := q.selectFiles(ctx, scope, &wanted); err != nil {
		return "", err
	}
	commits, err := scope.Repo.Log(ctx, wanted)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	change.WriteLog(&out, commits[:min(len(commits), maxCommits)], maxOutputBytes/2, heading)
	if len(commits) > maxCommits {
		fmt.Fprintf(&out, "[Cut. For earlier commits, end rev at %s]\n", commits[maxCommits].ID)
	}
	return out.String(), nil
}

func (q query) selectCommits(ctx context.Context, repo *git.Repo, wanted *git.LogQuery) (err error) {
	if q.Rev == "staged" {
		return errors.New("log takes a commit or a range")
	}
	isSpan := strings.Contains(q.Rev, "..") || strings.HasSuffix(q.Rev, "^!") || strings.HasPrefix(q.Rev, "since:")
	if !isSpan {
		wanted.Tip, err = change.Commit(ctx, repo, cmp.Or(q.Rev, "HEAD"))
		return err
	}
	span, err := change.Resolve(ctx, repo, q.Rev)
	wanted.Tip, wanted.Not = span.Tip, span.From
	return err
}

func (q query) selectFiles(ctx context.Context, scope *change.Scope, wanted *git.LogQuery) error {
	name, isOneName := scope.OneName()
	if q.lines.IsWhole() {
		if !scope.IsWholeRepository() {
			wanted.Pathspecs = scope.Pathspecs
		}
		wanted.Follow = isOneName && !paths.IsDir(scope.Path(name))
		return nil
	}
	q.Rev = wanted.Tip
	file, err := q.version(ctx)
	if err != nil {
		return err
	}
	lines, err := q.lines.Resolve(ctx, file.source)
	// git refuses a range that ends past the file.
	last, scanErr := excerpt.Scan(ctx, file.source, lines, ignoreLine)
	fromDir, _ := paths.Within(scope.Repo.Dir, scope.Path(name))
	wanted.Lines = fmt.Sprintf("%d,%d:%s", lines.First, last, fromDir)
	return cmp.Or(err, scanErr)
}

func (q query) grep(ctx context.Context) (string, error) {
	if q.Pattern == "" || strings.ContainsRune(q.Pattern, 0) {
		return "", errors.New("grep needs a pattern")
	}
	scope, commit, err := q.open(ctx)
	if err != nil {
		return "", err
	}
	keyFiles, err := keyFiles(ctx, scope, commit)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	var cleaner excerpt.Cleaner
	matches := 0
	err = scope.Repo.Grep(ctx, commit, q.Pattern, scope.Pathspecs, func(match git.Match) bool {
		if _, err := scope.Admit(match.Name); err != nil || keyFiles[match.Name] {
			return true
		}
		if matches == maxMatches || out.Len() > maxOutputBytes {
			out.WriteString("[Cut. For more, narrow the path or the pattern.]\n")
			return false
		}
		matches++
		fmt.Fprintf(&out, "%s:%d:%s", omit.Label(scope.Shown(match.Name)), match.Number, clipped(&cleaner, match.Text))
		return true
	})
	if err == nil && matches == 0 {
		return fmt.Sprintf("No match at %s. Only Grep searches what is on disk. Check the path, and write [0-9] for \\d.", cmp.Or(q.Rev, "HEAD")), nil
	}
	return out.String(), err
}

// keyFiles holds the files of a commit that have a private key in them.
func keyFiles(ctx context.Context, scope *change.Scope, commit string) (map[string]bool, error) {
	suspects := map[string]bool{}
	err := scope.Repo.Grep(ctx, commit, "PRIVATE KEY", scope.Pathspecs, func(match git.Match) bool {
		suspects[match.Name] = true
		return true
	})
	if err != nil {
		return nil, err
	}
	for name := range suspects {
		place, refusal := scope.Admit(name)
		blob, err := scope.Repo.Blob(ctx, commit, name)
		suspects[name] = refusal != nil || err != nil || scope.ScreenBlob(ctx, place, blob) != nil
	}
	return suspects, nil
}
