// Package omit knows why a file that nobody named is left out of a message, and words the notes on it.
package omit

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/text"
)

const (
	// maxNames is how many files a note names for each reason. It counts the rest.
	maxNames      = 5
	maxLabelBytes = 300
)

// Reason is the heading under which files are listed. It is an error, so that a reader can return one.
type Reason string

func (r Reason) Error() string { return string(r) }

// The reasons that do not come from an error.
const (
	Media       Reason = "images and PDFs"
	Corrupt     Reason = "images and PDFs that cannot be sent"
	Binary      Reason = "binary, or UTF-16 without a BOM"
	Conflict    Reason = "in conflict, so nothing of them is staged; settle them and `git add` them"
	OneSide     Reason = "in conflict, as when one side deleted them, and settled by keeping one side's file"
	NeedsFilter Reason = "they need a filter of the repository's own, which runs only with --trust-project"
	InSubmodule Reason = "changes inside submodules and nested repositories"
	Published   Reason = "clones of other repositories, with no work of yours"

	LockFile     Reason = "lock files"
	Generated    Reason = "generated"
	Minified     Reason = "minified, or source maps"
	Deleted      Reason = "deleted"
	Renamed      Reason = "only renamed"
	MovedAway    Reason = "moved to a file that is left out"
	AlreadyThere Reason = "already on the base branch, byte for byte"
	NewFolder    Reason = "in an untracked folder of over 100 files"
	AlreadySent  Reason = "you have these already"
	NoRoom       Reason = "no room"
	TooLarge     Reason = "too large to compare"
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

// AddUnsearched notes a file or a folder that a search could not look into.
func (l *List) AddUnsearched(name string, why error) {
	*l = append(*l, Entry{name, fmt.Sprintf("Not searched (%s)", ReasonFor(why)), true})
}

// AddChanges notes how the text of a file differs from what was saved.
func (l *List) AddChanges(name string, cleaner excerpt.Cleaner) {
	if cleaner.BadBytes {
		*l = append(*l, Entry{Name: name, Heading: NotUTF8})
	}
	if cleaner.Masked {
		*l = append(*l, Entry{Name: name, Heading: "Keys or tokens are masked"})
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

// Names lists a few files, and counts the rest.
func Names(names []string) string {
	var labels []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		labels = append(labels, Label(name))
	}
	return text.List(labels, ", ", maxNames)
}

// Label quotes a name that would otherwise break its line or its list.
func Label(name string) string {
	if len(name) > maxLabelBytes {
		name = text.Head(name, maxLabelBytes) + "…"
	}
	quoted := strconv.Quote(name)
	if quoted != `"`+name+`"` || strings.Contains(name, ",") {
		return quoted
	}
	return name
}
