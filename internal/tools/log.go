package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/git/revision"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/tools/pattern"
)

const maxCommits = 20

func heading(commit git.Commit) string {
	if commit.IsOldest {
		return fmt.Sprintf("%s %s %.60s, or any earlier commit:", commit.ID, commit.Date, commit.Author)
	}
	return fmt.Sprintf("%s %s %.60s:", commit.ID, commit.Date, commit.Author)
}

// log pages by counting commits. A page that started at a commit would lose the other side of a merge.
func (s *Set) log(ctx context.Context, args gitArgs) (string, error) {
	selected, err := scope.Open(ctx, s.policy, "", pathspecs(args.Path))
	if err != nil {
		return "", err
	}
	defer selected.Repo.Close()
	query, err := s.logQuery(ctx, selected, args)
	if err != nil || query.Tip == "" {
		return "No commits.", err
	}
	start := int(args.Offset)
	end := start + maxCommits
	query.Limit = end + 1
	commits, err := selected.Repo.Log(ctx, query)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	diff.WriteLog(&out, commits[min(start, len(commits)):min(end, len(commits))], maxOutputBytes/2, heading)
	if len(commits) > end {
		out.WriteString(moreAt(end))
	} else if selected.Repo.IsShallow() && len(query.Not) == 0 {
		out.WriteString("[This clone is shallow, so it lacks the earlier history.]\n")
	}
	return cmp.Or(out.String(), "No commits."), nil
}

func (s *Set) logQuery(ctx context.Context, selected *scope.Scope, args gitArgs) (git.LogQuery, error) {
	rev := args.Rev
	if rev == "" && s.review != nil && s.review.Dir == selected.Repo.Dir && s.review.Rev != diff.Staged {
		rev = s.review.Rev
	}
	query, err := revision.Log(ctx, selected.Repo, cmp.Or(rev, "HEAD"))
	if err != nil {
		return query, err
	}
	if args.Pattern != "" {
		wanted, err := pattern.Compile(args.Pattern, pattern.Options{IgnoresCase: true})
		if err != nil {
			return query, err
		}
		query.Keep = func(commit git.Commit) bool {
			return len(slices.Collect(wanted.Hits(ctx, []byte(secret.Mask(commit.Message))))) > 0
		}
	}
	if !args.lines.IsWhole() {
		query.Lines, err = s.followLines(ctx, selected, query.Tip, args)
		return query, err
	}
	named := selected.Named()
	query.Pathspecs = selected.Pathspecs()
	query.Follow = len(named) == 1 && !paths.IsDir(selected.Path(named[0]))
	return query, nil
}

// followLines writes a range for `git log -L`, which refuses one that ends past the file.
func (s *Set) followLines(ctx context.Context, in *scope.Scope, commit string, args gitArgs) (string, error) {
	f, err := s.openFile(ctx, args.Path, commit)
	defer f.close()
	if err != nil {
		return "", err
	}
	lines, err := args.lines.Resolve(ctx, f.place)
	last, scanErr := excerpt.Scan(ctx, f.place, lines, func(int, []byte) error { return nil })
	fromDir, _ := paths.Within(in.Repo.Dir, f.place.Real)
	return fmt.Sprintf("%d,%d:%s", lines.First, last, fromDir), cmp.Or(err, scanErr)
}
