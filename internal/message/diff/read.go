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

// comparison is what reading both versions of a file has shown.
type comparison struct {
	Patch
	hunks          []byte
	added, removed int
	// resaved words the changes of line endings and encoding, which the hunks leave out.
	resaved []string
	excerpt.Cleaner
}

// readPatches compares the files, and keeps the patches that fit. It stops early once a patch
// whose claim isDue has no room, since the call will fail.
func readPatches(ctx context.Context, s subject, files []*file) error {
	room := s.request.Room
	held := 0
	for i, f := range files {
		if f.notShown != nil {
			continue
		}
		if err := cmp.Or(readPatch(ctx, s, f), context.Cause(ctx)); err != nil {
			return err
		}
		held += len(f.hunks)
		if held < maxHeldBytes {
			continue
		}
		held = 0
		if !room.fit(files[:i+1]) {
			return nil
		}
	}
	room.fit(files)
	return nil
}

// readPatch fails only if git does. What is wrong with one file is its reason for not being shown.
func readPatch(ctx context.Context, s subject, f *file) error {
	if f.IsSubmodule() && (!f.New.Exists() || f.New.Mode == git.SubmoduleMode) {
		f.setHunks(submodulePatch(ctx, s, f))
		return nil
	}
	before, oldErr := readVersion(ctx, s, f.Old, f.oldPlace)
	after, newErr := readVersion(ctx, s, f.New, f.newPlace)
	for _, err := range []error{newErr, oldErr} {
		if _, isReason := errors.AsType[omit.Reason](err); isReason {
			f.leaveOut(err)
		} else if err != nil {
			return err
		}
	}
	if f.notShown != nil {
		return nil
	}
	patch := newPatch(before.text, after.text)
	f.added, f.removed = patch.counts()
	f.NewLines = len(patch.after)
	contextLines := usualContext
	if f.kind == lockFile {
		contextLines = 1 // That is the package's name.
	}
	f.setHunks(patch.hunks(&f.Cleaner, contextLines))
	f.resaved = describeResaving(f, before, after)
	if !f.isNamed && isMinified(f, patch.after) {
		f.leaveOut(omit.Minified)
	}
	return nil
}

func (f *file) setHunks(hunks []byte) {
	f.hunks = hunks
	f.Bytes = len(hunks)
	f.ID = sha256.Sum256(hunks)
}

// isMinified goes by the whole file: one long line beside a change says nothing.
func isMinified(f *file, lines []string) bool {
	if omit.BulkContent(f.name, f.Cleaner) == nil {
		return false
	}
	var whole excerpt.Cleaner
	for _, line := range lines {
		whole.Append(nil, []byte(line))
	}
	return omit.BulkContent(f.name, whole) != nil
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
	decoded, format, err := place.AppendText(nil, maxComparedBytes)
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

func describeResaving(f *file, before, after content) (remarks []string) {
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
	if len(f.hunks) == 0 && before.crlfs != after.crlfs {
		return append(remarks, "line endings changed")
	}
	return remarks
}

// submodulePatch gives the two commits and, if the submodule has them, the subjects of those between.
func submodulePatch(ctx context.Context, s subject, f *file) []byte {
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
