package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"claudecode-mcp/internal/change"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/text"
)

const maxBlamedLines = 400

var errNoFile = errors.New("path must name one file. For a whole commit, use diff with HASH^! as rev")

// version is a file at a revision that the policy has admitted, by name and by content.
type version struct {
	repo   *git.Repo
	commit string
	name   string
	path   string
	source excerpt.Source
}

func (q query) version(ctx context.Context) (version, error) {
	scope, commit, err := q.open(ctx)
	if err != nil {
		return version{}, err
	}
	name, ok := scope.OneName()
	if !ok {
		return version{}, errNoFile
	}
	place, err := scope.Admit(name)
	if err != nil {
		return version{}, err
	}
	blob, err := scope.Repo.Blob(ctx, commit, name)
	if err != nil {
		return version{}, err
	}
	if blob == "" {
		return version{}, fmt.Errorf("%s has no file %s", cmp.Or(q.Rev, "HEAD"), q.Path)
	}
	source := func(read func(io.Reader) error) error { return scope.Repo.ReadBlob(ctx, blob, read) }
	return version{scope.Repo, commit, name, place.Path, source}, scope.ScreenBlob(ctx, place, blob)
}

func (q query) show(ctx context.Context) (string, error) {
	file, err := q.version(ctx)
	if err != nil {
		return "", err
	}
	lines, err := excerpt.Read(ctx, file.source, q.lines, maxOutputBytes)
	if err != nil {
		return "", err
	}
	if lines.Last > 0 {
		q.opened.Store(opening{file.path, file.commit}, true)
	}
	if q.Rev == "" {
		lines.Text = append([]byte("[As committed at HEAD. Read shows the file on disk.]\n"), lines.Text...)
	}
	if !lines.Cut {
		return string(lines.Text), nil
	}
	if lines.Last == 0 {
		return fmt.Sprintf("[Line %d is too long to show.]\n%s", lines.First, q.more(lines.First+1)), nil
	}
	return string(lines.Text) + q.more(lines.Last+1), nil
}

// onDisk is version for the file as Read shows it, so that the numbers of its lines agree.
func (q query) onDisk(ctx context.Context) (version, error) {
	scope, err := change.NewScope(ctx, q.policy, q.pathspecs())
	if err != nil {
		return version{}, err
	}
	name, ok := scope.OneName()
	if !ok {
		return version{}, errNoFile
	}
	place, err := q.policy.Findable(scope.Path(name))
	if err != nil {
		return version{}, err
	}
	attributes, err := scope.Repo.Attributes(ctx, []string{name})
	if attributes[name].Unfiltered {
		err = omit.NeedsFilter
	}
	return version{repo: scope.Repo, name: name, source: place.Read}, cmp.Or(err, q.policy.ScreenFile(place))
}

func (q query) blame(ctx context.Context) (string, error) {
	find := q.version
	if q.Rev == "" {
		find = q.onDisk
	}
	if q.Rev == "staged" {
		return "", errors.New("blame takes a commit, or no rev for the file on disk")
	}
	file, err := find(ctx)
	if err != nil {
		return "", err
	}
	lines, err := q.lines.Resolve(ctx, file.source)
	if err != nil {
		return "", err
	}
	firstLine := excerpt.Range{First: lines.First, Last: lines.First}
	seen, err := excerpt.Scan(ctx, file.source, firstLine, ignoreLine)
	if err != nil {
		return "", err
	}
	if seen < lines.First {
		return "", fmt.Errorf("the file has only %s", text.Count(seen, "line"))
	}
	count := min(lines.Last-lines.First, maxBlamedLines) + 1
	blamed, err := file.repo.Blame(ctx, file.commit, file.name, fmt.Sprintf("%d,+%d", lines.First, count))
	if err != nil {
		return "", err
	}

	var out strings.Builder
	var cleaner excerpt.Cleaner
	for i, line := range blamed {
		if i == maxBlamedLines || out.Len() > maxOutputBytes {
			return out.String() + q.more(line.Number), nil
		}
		if strings.ContainsRune(line.Text, 0) {
			return "", errors.New("blame cannot read a binary or UTF-16 file. Use log with its path")
		}
		if commit := line.Commit; i == 0 || commit != blamed[i-1].Commit {
			change.WriteLog(&out, []git.Commit{*commit}, 0, heading)
		}
		fmt.Fprintf(&out, "%d\t%s", line.Number, clipped(&cleaner, []byte(line.Text)))
	}
	return out.String(), nil
}

func ignoreLine(int, []byte) error { return nil }

// clipped is a line for a list of lines, with its newline.
func clipped(cleaner *excerpt.Cleaner, line []byte) string {
	const limit = 500
	clean := string(cleaner.Append(nil, line))
	if len(clean) > limit {
		return text.Head(clean, limit) + "…\n"
	}
	return clean
}
