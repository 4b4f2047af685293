package change

import (
	"bytes"
	"regexp"
	"strconv"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/excerpt"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
)

// untracked is the status of a file that git does not know yet.
const untracked = '?'

var hunkHeader = regexp.MustCompile(`(?s)^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@(.*)`)

// file is one changed file, and its patch as the model gets it.
type file struct {
	git.Change
	place access.Place
	// name and oldName are as they are shown.
	name    string
	oldName string
	// named is set if a pathspec names exactly this file.
	named bool
	// closed tells why the file may not even be listed.
	closed error
	limit  int
	patchState
}

// patchState is what has come of a file's patch so far.
type patchState struct {
	patch []byte
	// notShown tells why the patch is left out.
	notShown error
	// next is the number of the new side's next line.
	next int

	added   int
	removed int
	// crAdded and crRemoved count the lines that end in CRLF, which the patch does not show.
	crAdded    int
	crRemoved  int
	hasInnerCR bool
	// resaved is set if the patch leaves out a change of line endings or encoding.
	resaved bool
	excerpt.Cleaner
}

// take adds a line of git's patch.
func (f *file) take(line []byte) {
	if len(line) == 0 {
		return
	}
	sign, content := line[0], line[1:]
	switch sign {
	case 'B': // "Binary files differ"
		f.leaveOut(omit.BinaryChange)
	case '@':
		if header := hunkHeader.FindSubmatch(line); header != nil {
			f.next, _ = strconv.Atoi(string(header[1]))
			f.write("@@", header[2])
		}
	case '\\':
		f.write(`\ no newline at the end`, nil)
	case '-':
		f.removed++
		f.crRemoved += crAtEnd(content)
		f.write("-", content)
	case '+':
		f.add(content)
	default:
		f.writeNumbered(" ", content)
	}
}

func (f *file) add(content []byte) {
	f.added++
	f.crAdded += crAtEnd(content)
	f.hasInnerCR = f.hasInnerCR || bytes.Count(content, []byte("\r")) > 1
	f.writeNumbered("+", content)
}

func crAtEnd(line []byte) int {
	if bytes.HasSuffix(line, []byte("\r")) {
		return 1
	}
	return 0
}

func (f *file) writeNumbered(sign string, content []byte) {
	if f.next == 1 {
		content = bytes.TrimPrefix(content, []byte("\ufeff"))
	}
	f.write(strconv.Itoa(f.next)+sign, content)
	f.next++
}

func (f *file) write(prefix string, content []byte) {
	if f.notShown != nil || f.closed != nil {
		return
	}
	f.patch = f.Append(append(f.patch, prefix...), content)
	if len(f.patch) > f.limit {
		f.leaveOut(omit.TooLarge)
	}
}

func (f *file) leaveOut(why error) {
	f.notShown = why
	f.patch = nil
}

func (f *file) changesLineEndings() bool {
	return f.added > 0 && f.removed > 0 && (f.crAdded == 0) != (f.crRemoved == 0)
}
