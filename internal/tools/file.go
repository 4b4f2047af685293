package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// This file has the git tool's actions on one file.

const (
	maxBlamedLines = 400
	emptyFile      = "[The file is empty.]"
)

var errNoFile = errors.New("path must name one file, and rev a revision. " +
	"For a whole commit, use diff with HASH^! as rev")

func (s *Set) show(ctx context.Context, args gitArgs) (string, error) {
	if args.Path == instructionsPath {
		return s.showInstructions(args.Offset), nil
	}
	f, err := s.openFile(ctx, args.Path, args.Rev)
	defer f.close()
	if err != nil {
		return "", err
	}
	lines, err := excerpt.Read(ctx, f.place, args.lines, maxOutputBytes)
	if paths.Missing(err) {
		return "", fmt.Errorf("there is no file %s. Paths start at %s", f.place.Name, s.policy.Project)
	}
	if err != nil {
		return "", err
	}
	if lines.Cut && lines.Last == 0 {
		return showLongLine(ctx, f, args, lines.First)
	}
	if args.Offset > 0 {
		return "", fmt.Errorf("to start at a line, use path %s:%d- and no offset", args.Path, args.Offset)
	}
	s.noteLines(ctx, f, lines.First, lines.Last)
	if !lines.Cut {
		return cmp.Or(string(lines.Text), emptyFile), nil
	}
	return string(lines.Text) + args.moreFrom(lines.Last+1), nil
}

func (a gitArgs) moreFrom(line int) string {
	return fmt.Sprintf("[Cut. For more, use path %s:%d-]\n", a.Path, line)
}

// showLongLine pages through a line that does not fit in one result.
func showLongLine(ctx context.Context, f file, args gitArgs, number int) (string, error) {
	line, err := excerpt.Read(ctx, f.place, excerpt.Range{First: number, Last: number}, maxPatchBytes)
	if err != nil || line.Cut {
		return "", cmp.Or(err, fmt.Errorf("line %d has over %s. Use grep with -o", number, text.Size(maxPatchBytes)))
	}
	output, _, end := page(string(line.Text), args.Offset)
	if end == len(line.Text) {
		output += fmt.Sprintf("[If there are more lines, use path %s:%d- and no offset]", args.Path, number+1)
	}
	return output, nil
}

func (s *Set) blame(ctx context.Context, args gitArgs) (string, error) {
	f, err := s.openFile(ctx, args.Path, args.Rev)
	defer f.close()
	if err != nil {
		return "", err
	}
	format, _ := f.place.Scan(ctx, func([]byte) error { return io.EOF }) // The first block tells the format.
	if format.Encoding == text.UTF16 || format.OnlyCR {
		return "", errors.New("git miscounts the lines of a file in UTF-16 or with lone CRs. Use log with its path")
	}
	lines, err := excerpt.Read(ctx, f.place, args.lines, maxOutputBytes)
	if err != nil || lines.Last == 0 {
		return "", cmp.Or(err, errors.New("the file is empty, or its first line is too long"))
	}
	commits, err := s.blameLines(ctx, f, lines.First)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	number := lines.First
	for line := range bytes.Lines(lines.Text) {
		isFull := number == lines.First+maxBlamedLines || out.Len()+len(line) > maxOutputBytes
		if isFull || commits[number] == nil {
			break
		}
		if commits[number] != commits[number-1] {
			writeBlame(&out, *commits[number])
		}
		out.Write(line)
		number++
	}
	if lines.Cut || number <= lines.Last {
		out.WriteString(args.moreFrom(number))
	}
	return out.String(), nil
}

func (s *Set) blameLines(ctx context.Context, f file, first int) (map[int]*git.Commit, error) {
	selected, err := scope.Open(ctx, s.policy, "", []string{":(literal)" + f.place.Real})
	if err != nil {
		return nil, err
	}
	defer selected.Repo.Close()
	query := git.BlameQuery{Name: selected.Named()[0], Lines: fmt.Sprintf("%d,+%d", first, maxBlamedLines)}
	query.Commit = f.commits[selected.Repo.Root]
	if query.Commit == "" {
		attributes, err := selected.Repo.Attributes(ctx, []string{query.Name})
		if attributes[query.Name].Unfiltered && f.blob == "" {
			err = omit.NeedsFilter
		}
		if err != nil {
			return nil, err
		}
		query.Content, err = f.place.Bytes(maxSearchedBytes)
		if err != nil {
			return nil, err
		}
	}
	return selected.Repo.Blame(ctx, query)
}

func writeBlame(out *strings.Builder, commit git.Commit) {
	if strings.Trim(commit.ID, "0") == "" {
		out.WriteString("Not committed:\n")
		return
	}
	if commit.IsOldest {
		fmt.Fprintf(out, "Author unknown: %s or earlier, where this shallow clone ends\n", commit.ID)
		return
	}
	diff.WriteLog(out, []git.Commit{commit}, 0, heading)
}
