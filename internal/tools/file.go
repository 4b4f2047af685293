package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// This file has the git tool's actions on one file.

const maxBlamedLines = 400

var errNoFile = errors.New("path must name one file, and rev a revision. " +
	"For a whole commit, use diff with HASH^! as rev")

// version is a file that the policy has admitted.
type version struct {
	git.Version
	place access.Place
}

// commitOf returns the commit that rev names, or "" for the index.
func commitOf(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	if rev == "staged" {
		return "", nil
	}
	commit, err := repo.Commit(ctx, rev)
	if commit == "" && err == nil {
		err = fmt.Errorf("%.100q is not a commit. Here rev is one commit, a branch or staged", rev)
	}
	return commit, err
}

// versionAt returns the one file that a scope names, as it is at a commit or in the index.
func (s *Set) versionAt(ctx context.Context, selected *scope.Scope, commit string) (version, error) {
	named := selected.Named()
	if len(named) != 1 {
		return version{}, errNoFile
	}
	place, err := s.policy.Admit(selected.Path(named[0]), access.Server)
	if err != nil {
		return version{}, err
	}
	files, err := selected.Repo.Tree(ctx, commit, named[0])
	if err != nil {
		return version{}, err
	}
	if len(files) == 0 {
		return version{}, fmt.Errorf("that rev has no file %s", place.Name)
	}
	if len(files) > 1 || files[0].Name != named[0] || files[0].Mode == git.SubmoduleMode {
		return version{}, errNoFile
	}
	return version{files[0], place.From(selected.Repo.Blob(ctx, files[0].Blob))}, nil
}

func (s *Set) show(ctx context.Context, args gitArgs) (string, error) {
	if args.Path == instructionsPath {
		return s.showInstructions(args.Offset), nil
	}
	if args.Path == "" {
		return "", errNoFile
	}
	if args.Rev == "" {
		place, err := s.policy.Admit(paths.ExpandHome(args.Path), access.Model)
		if err != nil {
			return "", err
		}
		place.Path = place.Real // A diff knows the file by that path.
		return s.showLines(ctx, version{place: place}, args)
	}
	selected, err := scope.Open(ctx, s.policy, pathspecs(args.Path))
	if err != nil {
		return "", err
	}
	defer selected.Repo.Close()
	commit, err := commitOf(ctx, selected.Repo, args.Rev)
	if err != nil {
		return "", err
	}
	file, err := s.versionAt(ctx, selected, commit)
	if err != nil {
		return "", err
	}
	return s.showLines(ctx, file, args)
}

func (a gitArgs) moreFrom(line int) string {
	return fmt.Sprintf("[Cut. For more, use path %s:%d-]\n", a.Path, line)
}

func (s *Set) showLines(ctx context.Context, file version, args gitArgs) (string, error) {
	lines, err := excerpt.Read(ctx, file.place, args.lines, maxOutputBytes)
	if err != nil {
		return "", err
	}
	if lines.Cut && lines.Last == 0 {
		return showLongLine(ctx, file, args, lines.First)
	}
	if args.Offset > 0 {
		return "", fmt.Errorf("to start at a line, use path %s:%d- and no offset", args.Path, args.Offset)
	}
	s.seen.AddLines(file.place.Path, file.Blob, lines.First, lines.Last)
	if !lines.Cut {
		return cmp.Or(string(lines.Text), "[The file is empty.]"), nil
	}
	return string(lines.Text) + args.moreFrom(lines.Last+1), nil
}

// showLongLine pages through a line that does not fit in one result.
func showLongLine(ctx context.Context, file version, args gitArgs, number int) (string, error) {
	line, err := excerpt.Read(ctx, file.place, excerpt.Range{First: number, Last: number}, maxPatchBytes)
	if err != nil || line.Cut {
		return "", cmp.Or(err, fmt.Errorf("line %d has over %s. Use grep with -o", number, text.Size(maxPatchBytes)))
	}
	output, _, end := page(string(line.Text), args.Offset)
	if end == len(line.Text) {
		output += fmt.Sprintf("[If there are more lines, use path %s:%d- and no offset]", args.Path, number+1)
	}
	return output, nil
}

// versionOnDisk is versionAt for the file as Read shows it, so that the numbers of its lines agree.
func (s *Set) versionOnDisk(ctx context.Context, selected *scope.Scope) (version, error) {
	named := selected.Named()
	if len(named) != 1 {
		return version{}, errNoFile
	}
	place, refusal := s.policy.Admit(selected.Path(named[0]), access.Model)
	attributes, err := selected.Repo.Attributes(ctx, named)
	if attributes[named[0]].Unfiltered {
		err = omit.NeedsFilter
	}
	return version{git.Version{Name: named[0]}, place}, cmp.Or(refusal, err)
}

func (s *Set) blame(ctx context.Context, args gitArgs) (string, error) {
	selected, err := scope.Open(ctx, s.policy, pathspecs(args.Path))
	if err != nil {
		return "", err
	}
	defer selected.Repo.Close()
	file, commit, err := s.versionToBlame(ctx, selected, args.Rev)
	if err != nil {
		return "", err
	}
	format, _ := file.place.Scan(func([]byte) error { return io.EOF }) // The first block tells the format.
	if format.Encoding == text.UTF16 || format.OnlyCR {
		return "", errors.New("git miscounts the lines of a file in UTF-16 or with lone CRs. Use log with its path")
	}
	lines, err := excerpt.Read(ctx, file.place, args.lines, maxOutputBytes)
	if err != nil || lines.Last == 0 {
		return "", cmp.Or(err, errors.New("the file is empty, or its first line is too long"))
	}
	commits, err := selected.Repo.Blame(ctx, commit, file.Name, fmt.Sprintf("%d,+%d", lines.First, maxBlamedLines))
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

// versionToBlame also returns the commit, which is "" for the file on disk.
func (s *Set) versionToBlame(ctx context.Context, selected *scope.Scope, rev string) (version, string, error) {
	if rev == "" {
		file, err := s.versionOnDisk(ctx, selected)
		return file, "", err
	}
	commit, err := commitOf(ctx, selected.Repo, rev)
	if commit == "" {
		return version{}, "", cmp.Or(err, errors.New("blame takes a commit, or no rev for the file on disk"))
	}
	file, err := s.versionAt(ctx, selected, commit)
	return file, commit, err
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
