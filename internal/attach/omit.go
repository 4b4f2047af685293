package attach

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/text"
)

var (
	errSecret     = errors.New("it is likely to hold a secret")
	errMedia      = errors.New("it is an image or a PDF")
	errLoneCR     = errors.New("its lines end in a lone CR, which git and compilers do not count as lines. Save it with LF or CRLF")
	errNotRegular = errors.New("it is not a regular file, but a folder, a pipe or a device. Leave it out")
)

// reasonFor gives the heading under which a file is listed as left out.
func reasonFor(err error) string {
	for _, known := range []struct {
		cause   error
		heading string
	}{
		{errSecret, "likely secrets"},
		{errMedia, "images and PDFs"},
		{errCorrupt, "corrupt images and PDFs"},
		{errNotRegular, "links to folders, pipes and devices"},
		{errLoneCR, "lines that end in a lone CR"},
		{text.ErrBinary, "binary, or UTF-16 without a BOM"},
		{text.ErrEncoding, "text in an encoding other than UTF-8"},
		{access.ErrDenied, "denied by a rule in the Claude settings"},
		{access.ErrOutside, "links that leave the project"},
		{os.ErrPermission, "no permission to read"},
	} {
		if errors.Is(err, known.cause) {
			return known.heading
		}
	}
	return err.Error()
}

// omissions are the files that were found and not sent.
type omissions []omission

type omission struct{ name, real, reason string }

func (o *omissions) add(name, path, reason string) { *o = append(*o, omission{name, path, reason}) }

// describe groups the files by reason. It skips those that another entry sent after all.
func (o omissions) describe(sent map[sentKey]bool) string {
	var reasons []string
	names := map[string][]string{}
	for _, file := range o {
		if sent[sentKey{real: file.real}] {
			continue
		}
		if names[file.reason] == nil {
			reasons = append(reasons, file.reason)
		}
		names[file.reason] = append(names[file.reason], label(file.name))
	}
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		slices.Sort(names[reason])
		lines[i] = fmt.Sprintf("Left out (%s): %s", reason, text.List(slices.Compact(names[reason]), ", ", 50))
	}
	return strings.Join(lines, "\n")
}
