package diff

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/text"
)

const (
	// maxComparedBytes is the largest version of a file that is compared.
	maxComparedBytes = 16 << 20
	// maxHeldBytes is how many bytes of patches are read before those without room are dropped.
	maxHeldBytes = 2 << 20
)

// comparison is what reading both versions of a file has shown. It is the zero value if they were not compared.
type comparison struct {
	id    patchID
	hunks []byte
	// Bytes is the size of the hunks, also once they have been dropped.
	Bytes          int
	added, removed int
	newLines       int
	// resaved words the changes of line endings and encoding, which the hunks leave out.
	resaved []string
	cleaner excerpt.Cleaner
}

// recordAll compares the files, and keeps the patches that fit. It stops early once a patch that is
// due has no room, since the call will fail.
func recordAll(ctx context.Context, s subject, candidates []*candidate) ([]File, error) {
	room := s.request.Room
	files := make([]File, 0, len(candidates))
	held := 0
	for _, c := range candidates {
		f, err := record(ctx, s, c)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		files = append(files, f)
		held += len(f.hunks)
		if held < maxHeldBytes && !room.isOverLimit(f) {
			continue
		}
		held = 0
		files = room.fit(files)
		if slices.ContainsFunc(files, room.isOverLimit) {
			break
		}
	}
	return room.fit(files), context.Cause(ctx)
}

// record fails only if git does. What is wrong with one file is its reason for being left out.
func record(ctx context.Context, s subject, c *candidate) (File, error) {
	if c.obstacle != nil {
		return File{candidate: c, leftOut: c.obstacle}, nil
	}
	if c.isInFolder() && c.kind >= data { // No review has to see it, so nothing needs to be known of it.
		return File{candidate: c, leftOut: c.folder.reason}, nil
	}
	compared, err := compare(ctx, s, c)
	if reason, isReason := errors.AsType[omit.Reason](err); isReason {
		return File{candidate: c, comparison: compared}.without(reason), nil
	}
	compared.Bytes = len(compared.hunks)
	compared.id = sha256.Sum256(fmt.Appendf(nil, "%s %x", c.Path, sha256.Sum256(compared.hunks)))
	f := File{candidate: c, comparison: compared}
	if c.isInFolder() {
		return f.without(c.folder.reason), err
	}
	if !c.isNamed && s.request.earlier.shows(f.id) {
		return f.without(omit.AlreadySent), err
	}
	return f, err
}

// compare gives an omit.Reason for a file that is not to be shown.
func compare(ctx context.Context, s subject, c *candidate) (compared comparison, err error) {
	if c.IsSubmodule() && (!c.New.Exists() || c.New.Mode == git.SubmoduleMode) {
		return comparison{hunks: submodulePatch(ctx, s, c)}, nil
	}
	after, newErr := readVersion(ctx, s, c.New, c.newPlace)
	before, oldErr := readVersion(ctx, s, c.Old, c.oldPlace)
	if err := cmp.Or(newErr, oldErr); err != nil {
		return compared, err
	}
	compared.newLines = bytes.Count(after.text, []byte("\n"))
	if outgrows(ctx, before.text, after.text, max(s.request.Room.Limit, sourceBytes)) {
		compared.Bytes = len(before.text) + len(after.text)
		return compared, omit.NoRoom
	}
	patch := newPatch(ctx, before.text, after.text)
	compared.added, compared.removed = patch.counts()
	compared.resaved = describeResaving(c, before, after, len(patch.edits) > 0)
	contextLines := usualContext
	if c.kind == lockFile {
		contextLines = 1 // That is the package's name.
	}
	compared.hunks = patch.hunks(&compared.cleaner, contextLines)
	if !c.isNamed && omit.BulkContent(c.Name, compared.cleaner) != nil && isMinified(c.Name, patch.after) {
		return compared, omit.Minified
	}
	return compared, nil
}

// isMinified goes by the whole file: one long line beside a change says nothing.
func isMinified(name string, lines []string) bool {
	var whole excerpt.Cleaner
	for _, line := range lines {
		whole.Append(nil, []byte(line))
	}
	return omit.BulkContent(name, whole) != nil
}

// content is one version of a file: decoded, masked, and with LF for every line ending.
type content struct {
	text     []byte
	encoding string
	endings  string
	crlfs    int
}

// readVersion gives an omit.Reason for a version that cannot be compared.
func readVersion(ctx context.Context, s subject, version git.Version, place access.Place) (content, error) {
	if !version.Exists() || version.Mode == git.SubmoduleMode {
		return content{}, nil
	}
	if !version.OnlyOnDisk() {
		place = place.From(s.Repo.Blob(ctx, version.Blob))
	} else if version.Mode == git.LinkMode {
		place = place.From(linkTarget(place.Path))
	}
	decoded, format, err := place.AppendText(ctx, nil, maxComparedBytes)
	if errors.Is(err, text.ErrTooLong) {
		return content{}, omit.TooLarge
	}
	if errors.Is(err, text.ErrBinary) || err != nil && version.OnlyOnDisk() {
		return content{}, omit.ReasonFor(err)
	}
	return normalise(decoded, format), err
}

// linkTarget is what git stores of a link.
func linkTarget(path string) access.Source {
	return func(read func(io.Reader) error) error {
		target, err := os.Readlink(path)
		return cmp.Or(err, read(strings.NewReader(target)))
	}
}

func normalise(decoded []byte, format text.Format) content {
	c := content{text: decoded, encoding: cmp.Or(format.Encoding, "UTF-8"), crlfs: bytes.Count(decoded, []byte("\r\n"))}
	newlines := bytes.Count(decoded, []byte("\n"))
	switch {
	case newlines == 0:
		return c
	case format.OnlyCR:
		c.endings = "CR"
	case c.crlfs == 0:
		c.endings = "LF"
	case c.crlfs == newlines:
		c.endings = "CRLF"
	default:
		c.endings = "mixed"
	}
	if c.crlfs > 0 {
		c.text = bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n"))
	}
	return c
}

func describeResaving(f *candidate, before, after content, hasEdits bool) (remarks []string) {
	if !f.New.Exists() {
		return nil
	}
	if oldEncoding := cmp.Or(before.encoding, "UTF-8"); after.encoding != oldEncoding {
		remarks = append(remarks, "now saved as "+after.encoding)
	}
	if before.endings == "" || after.endings == "" || f.ConvertsEndings && f.New.OnlyOnDisk() {
		return remarks
	}
	if before.endings != after.endings {
		return append(remarks, fmt.Sprintf("line endings changed from %s to %s", before.endings, after.endings))
	}
	if !hasEdits && before.crlfs != after.crlfs {
		return append(remarks, "line endings changed")
	}
	return remarks
}

// submodulePatch gives the two commits and, if the submodule has them, the subjects of those between.
func submodulePatch(ctx context.Context, s subject, f *candidate) []byte {
	from, to := f.Old.Blob, f.New.Blob
	var commits []git.Commit
	repo, err := s.policy.Repo(ctx, f.newPlace.Real)
	if err == nil && repo.Root == f.newPlace.Real {
		if f.New.OnlyOnDisk() {
			to, _ = repo.Commit(ctx, "HEAD")
		}
		if from != "" && to != "" {
			commits, _ = repo.Log(ctx, git.LogQuery{Tip: to, Not: []string{from}, Limit: maxCommits + 1})
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Submodule: %.12s => %.12s\n", cmp.Or(from, "none"), cmp.Or(to, "none"))
	for i := range commits {
		commits[i].Message, _, _ = strings.Cut(commits[i].Message, "\n")
	}
	writeCommits(&out, commits, "  ")
	return []byte(out.String())
}
