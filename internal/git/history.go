package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"claudecode-mcp/internal/text"
)

// Commit is an entry of the log.
type Commit struct {
	// ID is short.
	ID      string
	Date    string
	Author  string
	Message string
	// IsOldest is set where a shallow clone ends. To git, such a commit has written all that came before.
	IsOldest bool
}

// LogQuery selects commits. Its revisions are ids.
type LogQuery struct {
	Tip string
	// Not ends the log at these commits and their ancestors.
	Not []string
	// Earlier, if set, ends the log as Not does. Rebased copies of its commits are left out too.
	Earlier   string
	Pathspecs []string
	// Follow goes on past the renames of the one file that Pathspecs names.
	Follow bool
	// Lines, such as "10,40:a.go", stands in for Pathspecs.
	Lines string
	// Keep, if set, chooses among the commits. git's own --grep would end Follow at a rename.
	Keep  func(Commit) bool
	Limit int
}

func (q LogQuery) args() []string {
	args := []string{
		"log", "-z", "--no-patch", "--no-notes", "--no-mailmap", "--no-ext-diff", "--no-textconv",
		"--format=%H%n%h%n%as%n%an%n%B",
	}
	if q.Keep == nil {
		args = append(args, fmt.Sprint("--max-count=", q.Limit))
	}
	if q.Earlier != "" {
		args = append(args, "--cherry-pick", "--right-only", q.Earlier+"..."+q.Tip)
	} else {
		args = append(args, q.Tip)
	}
	for _, commit := range q.Not {
		args = append(args, "^"+commit)
	}
	if q.Follow {
		args = append(args, "--follow")
	}
	if q.Lines != "" {
		args = append(args, "-L"+q.Lines)
	}
	return slices.Concat(args, []string{"--"}, q.Pathspecs)
}

// Log lists commits, the latest first.
func (r *Repo) Log(ctx context.Context, query LogQuery) ([]Commit, error) {
	var commits []Commit
	oldest := r.oldestCommits()
	_, err := r.stream(ctx, query.args(), "", func(output *bufio.Reader) error {
		for {
			record, err := output.ReadString(0)
			parts := strings.SplitN(strings.Trim(record, "\n\x00"), "\n", 5)
			if err != nil || len(parts) < 3 {
				return nil // If git has failed, its exit tells why.
			}
			if len(commits) == query.Limit {
				return errEnough
			}
			parts = append(parts, "", "") // The author and the message may be empty.
			commit := Commit{parts[1], parts[2], parts[3], strings.TrimSpace(parts[4]), slices.Contains(oldest, parts[0])}
			if query.Keep == nil || query.Keep(commit) {
				commits = append(commits, commit)
			}
		}
	})
	return commits, err
}

// IsShallow reports whether the clone lacks its older history.
func (r *Repo) IsShallow() bool { return len(r.oldestCommits()) > 0 }

func (r *Repo) oldestCommits() []string {
	ids, _ := text.ReadFile(filepath.Join(r.commonDir, "shallow"), maxOutputBytes) // Most clones have none.
	return strings.Fields(string(ids))
}

// BlameQuery asks about Lines, such as "10,40", of a file at Commit or, if that is "", of one with this Content.
type BlameQuery struct {
	Name, Lines, Commit string
	Content             []byte
}

// Blame maps the number of each line to the commit that last changed it. That has only the subject as its message.
func (r *Repo) Blame(ctx context.Context, q BlameQuery) (map[int]*Commit, error) {
	// An error would quote the file that the repository names for revisions to ignore.
	output, _, err := r.output(ctx, string(q.Content), "blame", "--incremental", "--no-textconv", "--no-ignore-revs-file",
		"-L"+q.Lines, cmp.Or(q.Commit, "--contents=-"), "--", filepath.Join(r.Root, q.Name))
	return parseBlame(output, r.oldestCommits()), err
}

// parseBlame reads "id old new count", and then facts of the commit if it is new.
func parseBlame(output string, oldest []string) map[int]*Commit {
	byLine := map[int]*Commit{}
	byID := map[string]*Commit{}
	commit := &Commit{}
	for record := range strings.SplitSeq(output, "\n") {
		key, value, _ := strings.Cut(record, " ")
		switch {
		case objectID.MatchString(key):
			commit = cmp.Or(byID[key], &Commit{ID: key[:8], IsOldest: slices.Contains(oldest, key)})
			byID[key] = commit
			var first, count int
			_, _ = fmt.Sscan(value, new(int), &first, &count)
			for i := range count {
				byLine[first+i] = commit
			}
		case key == "author":
			commit.Author = value
		case key == "author-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			commit.Date = time.Unix(seconds, 0).UTC().Format(time.DateOnly)
		case key == "summary":
			commit.Message = value
		}
	}
	return byLine
}
