// Package omit knows why a file that nobody named is left out of a message, and words the notes on it.
package omit

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/text"
)

// maxNames is how many files or folders a note names for each reason.
const maxNames = 50

// Reason is the heading under which files are listed. It is an error, so that a reader can return one.
type Reason string

func (r Reason) Error() string { return string(r) }

// The reasons that do not come from an error.
const (
	Media        Reason = "images and PDFs"
	Corrupt      Reason = "images and PDFs that cannot be sent"
	Binary       Reason = "binary, or UTF-16 without a BOM"
	Sparse       Reason = "outside the sparse checkout"
	NoSubmodule  Reason = "submodules that are not checked out"
	InSubmodule  Reason = "the changes inside submodules and nested repositories"
	Conflict     Reason = "in conflict, so nothing of them is staged"
	NeedsFilter  Reason = "they need a filter of the repository's own, which runs only with --trust-project"
	BinaryChange Reason = "binary, or marked so in .gitattributes"

	LockFile  Reason = "lock files"
	Generated Reason = "generated"
	Minified  Reason = "minified, or source maps"
	Deleted   Reason = "deleted"
	Renamed   Reason = "only renamed"
	NewFolder Reason = "untracked folders of over 100 files"
	TooLarge  Reason = "too large"
)

var causes = []struct {
	cause  error
	reason Reason
}{
	{access.ErrSecret, "likely secrets"},
	{access.ErrDenied, "denied by a rule in the Claude settings"},
	{access.ErrOutside, "links that leave the project"},
	{access.ErrNotRegular, "links to folders, pipes and devices"},
	{text.ErrBinary, Binary},
	{os.ErrPermission, "no permission to read"},
	{syscall.ENAMETOOLONG, "the path is too long"},
}

// ReasonFor gives the heading for an error.
func ReasonFor(err error) Reason {
	if reason, ok := errors.AsType[Reason](err); ok {
		return reason
	}
	for _, known := range causes {
		if errors.Is(err, known.cause) {
			return known.reason
		}
	}
	return Reason(text.Clip(err.Error(), 300))
}

// List is files under headings, in the order in which they were met.
type List []Entry

// Entry is a file, and what a note says of it.
type Entry struct {
	Name    string
	Heading string
	LeftOut bool
}

// Add notes a file that is left out.
func (l *List) Add(name string, why error) {
	*l = append(*l, Entry{name, fmt.Sprintf("Left out (%s)", ReasonFor(why)), true})
}

// AddChanges notes how the text of a file differs from what was saved.
func (l *List) AddChanges(name string, cleaner excerpt.Cleaner) {
	if cleaner.BadBytes {
		*l = append(*l, Entry{Name: name, Heading: NotUTF8})
	}
	if cleaner.Base64 {
		*l = append(*l, Entry{Name: name, Heading: "Embedded base64 is shown as a marker"})
	}
}

// NotUTF8 heads the files in which bytes were replaced.
const NotUTF8 = "Not valid UTF-8, so some bytes are shown as \uFFFD"

// String has a line for each heading.
func (l List) String() string {
	var headings []string
	names := map[string][]string{}
	for _, entry := range l {
		if names[entry.Heading] == nil {
			headings = append(headings, entry.Heading)
		}
		names[entry.Heading] = append(names[entry.Heading], entry.Name)
	}
	var lines []string
	for _, heading := range headings {
		lines = append(lines, heading+": "+Names(names[heading]))
	}
	return strings.Join(lines, "\n")
}

// Names lists files. Where they are too many, folders stand for some.
func Names(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	var items []string
	for _, group := range ByFolder(names, maxNames) {
		items = append(items, group.String())
	}
	return strings.Join(items, ", ")
}
