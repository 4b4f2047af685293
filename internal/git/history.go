package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ReadBlob hands the content of a blob to read, which need not take all of it.
func (r *Repo) ReadBlob(ctx context.Context, id string, read func(io.Reader) error) error {
	_, err := r.stream(ctx, []string{"cat-file", "blob", id}, "", func(content *bufio.Reader) error {
		if err := read(content); err != nil {
			return err
		}
		if _, err := content.Peek(1); err == nil {
			return errEnough
		}
		return nil
	})
	return err
}

// Blob returns the id of a file at a commit, or in the index if commit is "". It is "" if there is none.
func (r *Repo) Blob(ctx context.Context, commit, name string) (string, error) {
	id, err := r.query(ctx, "rev-parse", "--verify", "--quiet", cmp.Or(commit, ":0")+":"+name)
	if id == "" {
		return "", err
	}
	kind, err := r.query(ctx, "cat-file", "-t", id)
	if kind != "blob" {
		return "", err
	}
	return id, err
}

// Commit is an entry of the log.
type Commit struct {
	ID      string
	Date    string
	Author  string
	Message string
}

// LogQuery selects commits. Its revisions are ids.
type LogQuery struct {
	Tip string
	// Not, if set, ends the log at that commit and its ancestors.
	Not       string
	Pathspecs []string
	// Follow goes on past the renames of the one file that Pathspecs names.
	Follow bool
	// Lines, such as "10,40:a.go", stands in for Pathspecs.
	Lines string
	// Message is a regular expression.
	Message string
	Limit   int
}

// Log lists commits, the latest first.
func (r *Repo) Log(ctx context.Context, query LogQuery) ([]Commit, error) {
	args := []string{"log", "-z", "--no-patch", "--no-notes", "--no-mailmap", "--no-ext-diff", "--no-textconv",
		"--format=%h%n%as%n%an%n%B", fmt.Sprint("--max-count=", query.Limit), query.Tip}
	if query.Not != "" {
		args = append(args, "^"+query.Not)
	}
	if query.Message != "" {
		args = append(args, "--extended-regexp", "--regexp-ignore-case", "--grep="+query.Message)
	}
	if query.Follow {
		args = append(args, "--follow")
	}
	if query.Lines != "" {
		args = append(args, "-L"+query.Lines)
	}
	output, _, err := r.output(ctx, "", slices.Concat(args, []string{"--"}, query.Pathspecs)...)
	var commits []Commit
	for _, record := range fields(output) {
		if parts := strings.SplitN(strings.TrimLeft(record, "\n"), "\n", 4); len(parts) == 4 {
			commits = append(commits, Commit{parts[0], parts[1], parts[2], strings.TrimSpace(parts[3])})
		}
	}
	return commits, err
}

// BlamedLine is a line, and the commit that last changed it. That has only the subject as its message.
type BlamedLine struct {
	Number int
	Text   string
	Commit *Commit
}

// Blame goes through lines such as "10,40" of a file at a commit, or on disk if commit is "".
func (r *Repo) Blame(ctx context.Context, commit, name, lines string) ([]BlamedLine, error) {
	// An error would quote the file that the repository names for revisions to ignore.
	args := []string{"blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file", "-L" + lines}
	if commit != "" {
		args = append(args, commit)
	}
	output, _, err := r.output(ctx, "", append(args, "--", filepath.Join(r.Root, name))...)
	return parseBlame(output), err
}

// parseBlame reads "id old new", then facts of the commit if it is new, then the line after a tab.
func parseBlame(output string) []BlamedLine {
	var blamed []BlamedLine
	commits := map[string]*Commit{}
	line := BlamedLine{Commit: &Commit{}}
	for record := range strings.SplitSeq(output, "\n") {
		key, value, _ := strings.Cut(record, " ")
		switch {
		case strings.HasPrefix(record, "\t"):
			line.Text = record[1:]
			blamed = append(blamed, line)
		case objectID.MatchString(key):
			commits[key] = cmp.Or(commits[key], &Commit{ID: key[:8]})
			line.Commit = commits[key]
			_, _ = fmt.Sscan(value, new(int), &line.Number)
		case key == "author":
			line.Commit.Author = value
		case key == "author-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			line.Commit.Date = time.Unix(seconds, 0).UTC().Format(time.DateOnly)
		case key == "summary":
			line.Commit.Message = value
		}
	}
	return blamed
}

// Match is a line that a search has found.
type Match struct {
	Name   string
	Number int
	Text   []byte
}

// Grep searches a commit, or the index if commit is "", for as long as visit returns true.
func (r *Repo) Grep(ctx context.Context, commit, pattern string, pathspecs []string, visit func(Match) bool) error {
	args := []string{"grep", "-z", "-n", "-I", "--full-name", "--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules",
		"--extended-regexp", "-e", pattern, cmp.Or(commit, "--cached"), "--"}
	_, err := r.stream(ctx, append(args, pathspecs...), "", func(output *bufio.Reader) error {
		for {
			name, err := output.ReadString(0)
			if err != nil {
				return nil // If git has failed, its exit tells why.
			}
			digits, _ := output.ReadString(0)
			line, _ := output.ReadBytes('\n')
			number, _ := strconv.Atoi(strings.TrimSuffix(digits, "\x00"))
			name = strings.TrimPrefix(strings.TrimSuffix(name, "\x00"), commit+":")
			if !visit(Match{name, number, line}) {
				return errEnough
			}
		}
	})
	if saidNo(err) {
		return nil
	}
	return err
}
