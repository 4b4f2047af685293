package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/text"
)

// This file stands in for the CLI's Read where that would show another version, or a secret.

// suppliedHeading is needed since the CLI marks the text as an error.
const suppliedHeading = "This is no error. The file's text follows.\n"

type readArgs struct {
	Offset count `json:"offset"`
	Limit  count `json:"limit"`
}

// SupplyRead returns what Claude is to get in the place of a Read of path, or "" if the CLI may read the disk.
func (s *Set) SupplyRead(ctx context.Context, path string, input json.RawMessage, isMasked bool) string {
	place, err := s.policy.Admit(path, access.Model)
	if err != nil { // The gate has let Claude read a saved tool result.
		return ""
	}
	f := file{place: place}
	if !s.policy.ReadsDisk() {
		f, err = s.openFile(ctx, path, "")
	}
	defer f.close()
	if err != nil {
		return unreadable(err)
	}
	isAsOnDisk := f.blob == "" && f.place.Real == place.Real
	if isAsOnDisk && !isMasked {
		return ""
	}
	output, err := s.read(ctx, f, input)
	if err != nil {
		return unreadable(err)
	}
	return suppliedHeading + output
}

func unreadable(why error) string { return fmt.Sprintf("It cannot be read: %v.", why) }

func (s *Set) read(ctx context.Context, f file, input json.RawMessage) (string, error) {
	if omit.IsMedia(f.place.Name) {
		return "", errors.New("an image or a PDF is shown only as it is on disk, and this one is otherwise there")
	}
	var args readArgs
	if err := json.Unmarshal(input, &args); err != nil {
		return "", err
	}
	wanted := excerpt.Range{First: max(1, int(args.Offset)), Last: math.MaxInt}
	if args.Limit > 0 {
		wanted.Last = wanted.First + int(args.Limit) - 1
	}
	lines, err := excerpt.Read(ctx, f.place, wanted, maxOutputBytes)
	if err != nil {
		return "", err
	}
	if lines.Cut && lines.Last == 0 {
		return "", fmt.Errorf("line %d has over %s. Use the git tool's show", lines.First, text.Size(maxOutputBytes))
	}
	s.noteLines(ctx, f, lines.First, lines.Last)
	if lines.Cut {
		return string(lines.Text) + moreAt(lines.Last+1), nil
	}
	return cmp.Or(string(lines.Text), emptyFile), nil
}

// NoteRead records the lines that the CLI's Read has shown from the disk.
func (s *Set) NoteRead(ctx context.Context, path string, first, last int) {
	if place, err := s.policy.Admit(path, access.Model); err == nil {
		s.noteLines(ctx, file{place: place}, first, last)
	}
}

// noteLines also finds out whether the file ends with them.
func (s *Set) noteLines(ctx context.Context, f file, first, last int) {
	if s.review == nil || !slices.ContainsFunc(s.review.Files, func(c diff.File) bool { return c.Path == f.place.Real }) {
		return
	}
	next := excerpt.Range{First: last + 1, Last: last + 1}
	total, err := excerpt.Scan(ctx, f.place, next, func(int, []byte) error { return nil })
	if err == nil && total <= last {
		last = diff.ToTheEnd
	}
	s.seen.AddLines(f.place.Real, f.blob, first, last)
}
