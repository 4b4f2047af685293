package attach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// The limits of one call.
const (
	MaxTextBytes  = 4 << 20
	maxMediaBytes = 20 << 20
	maxFiles      = 2000
)

// budget counts what a call has taken. It goes on counting past a limit, without the content, so
// that the refusal can say where the bulk is.
type budget struct {
	text, media int64
	count       int
	entries     []weight
	files       []weight
}

type weight struct {
	name  string
	bytes int64
	files int
}

func (r Request) inlineSize() int64 { return int64(len(r.Prompt) + len(r.Context) + r.Reserved) }

// CheckSize refuses, without reading anything, a request that is already past a limit.
func (r Request) CheckSize() error {
	if r.inlineSize() > MaxTextBytes {
		return fault.TooLarge.Errorf("the prompt, context and system prompt have %s, and all text of one call may have %s. Send less, or split the job.",
			text.Size(r.inlineSize()), text.Size(MaxTextBytes))
	}
	if len(r.Files) > maxFiles {
		return fault.TooLarge.Errorf("`files` has %d entries, and one call may send %d files. Split the job.", len(r.Files), maxFiles)
	}
	return nil
}

// open starts the account of an entry of the request.
func (b *budget) open(entry string) { b.entries = append(b.entries, weight{name: entry}) }

func (b *budget) chargeText(file string, bytes int64) {
	b.text += bytes
	b.charge(file, bytes)
}

func (b *budget) chargeMedia(file string, bytes int64) {
	b.media += bytes
	b.charge(file, bytes)
}

func (b *budget) charge(file string, bytes int64) {
	b.entries[len(b.entries)-1].bytes += bytes
	if file != "" {
		b.chargeFiles(1)
		b.files = append(b.files, weight{name: file, bytes: bytes})
	}
}

func (b *budget) chargeFiles(n int) {
	b.count += n
	b.entries[len(b.entries)-1].files += n
}

func (b *budget) textLeft() int { return int(max(0, MaxTextBytes-b.text)) }

func (b *budget) tooManyFiles() bool { return b.count > maxFiles }

func (b *budget) exceeded() bool {
	return b.text > MaxTextBytes || b.media > maxMediaBytes || b.tooManyFiles()
}

func (b *budget) refusal() error {
	var past []string
	if b.tooManyFiles() {
		past = append(past, fmt.Sprintf("more than %d files", maxFiles))
	}
	if b.text > MaxTextBytes {
		past = append(past, "more than "+text.Size(MaxTextBytes)+" of text")
	}
	if b.media > maxMediaBytes {
		past = append(past, "more than "+text.Size(maxMediaBytes)+" of images and PDFs")
	}
	return fault.TooLarge.Errorf("the call would send %s, which is the limit. Largest entries: %s. Largest files: %s. Name fewer files, line ranges such as path:10-40, or a smaller diff.",
		strings.Join(past, " and "), b.largest(b.entries), b.largest(b.files))
}

func (b *budget) largest(weights []weight) string {
	slices.SortStableFunc(weights, func(x, y weight) int {
		if b.tooManyFiles() && x.files != y.files {
			return y.files - x.files
		}
		return cmp.Compare(y.bytes, x.bytes)
	})
	var listed []string
	for _, w := range weights[:min(5, len(weights))] {
		amount := text.Size(w.bytes)
		if w.files > 1 && b.tooManyFiles() {
			amount = text.Count(w.files, "file") // Those past the limit were not measured.
		} else if w.files > 1 {
			amount += " in " + text.Count(w.files, "file")
		}
		listed = append(listed, fmt.Sprintf("%s (%s)", label(w.name), amount))
	}
	return cmp.Or(strings.Join(listed, ", "), "none")
}
