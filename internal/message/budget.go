package message

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/text"
)

// The limits of one call.
const (
	MaxTextBytes  = 4 << 20
	maxMediaBytes = 20 << 20
	maxFiles      = 2000
	// Past maxMediaFiles, the CLI drops attachments without a word.
	maxMediaFiles = 100
)

// budget counts what a call has taken. It goes on counting past a limit, without the content, so
// that the refusal can say where the bulk is.
type budget struct {
	text  int64
	media int64
	// overdrawn is set once a file did not fit, which its size on disk need not show.
	overdrawn  bool
	count      int
	mediaCount int
	entries    []share
	files      []share
}

type share struct {
	name  string
	bytes int64
	files int
}

func (r Request) inlineSize() int64 { return int64(len(r.Prompt) + len(r.Context) + r.Reserved) }

// CheckSize refuses, without reading anything, a request that is already past a limit.
func (r Request) CheckSize() error {
	if r.inlineSize() > MaxTextBytes {
		return fault.TooLarge.Errorf("the prompt, context and system prompt have %s, "+
			"and all text of one call may have %s. Send less, or split the job.",
			text.Size(r.inlineSize()), text.Size(MaxTextBytes))
	}
	if len(r.Files) > maxFiles {
		return fault.TooLarge.Errorf("`files` has %d entries, and one call may send %d files. Split the job.",
			len(r.Files), maxFiles)
	}
	return nil
}

// open starts a new share in entries, to which the following charges go.
func (b *budget) open(entry string) { b.entries = append(b.entries, share{name: entry}) }

func (b *budget) chargeText(file string, bytes int64) {
	b.text += bytes
	b.charge(file, bytes)
}

func (b *budget) overdraw(file string, bytes int64) {
	b.overdrawn = true
	b.chargeText(file, bytes)
}

func (b *budget) chargeMedia(file string, bytes int64) {
	b.media += bytes
	b.mediaCount++
	b.charge(file, bytes)
}

// chargeDiff counts a diff as one entry and no files, since it has limits of its own.
func (b *budget) chargeDiff(made *diff.Diff) {
	b.open("the diff")
	b.chargeText("", int64(len(made.Text)))
	overLimit := made.OverLimit()
	b.overdrawn = b.overdrawn || len(overLimit) > 0
	for _, file := range slices.Concat(made.Sent(), overLimit) {
		b.files = append(b.files, share{name: file.Name, bytes: int64(file.Bytes)})
	}
}

func (b *budget) charge(file string, bytes int64) {
	b.entries[len(b.entries)-1].bytes += bytes
	if file != "" {
		b.chargeFiles(1)
		b.files = append(b.files, share{name: file, bytes: bytes})
	}
}

func (b *budget) chargeFiles(n int) {
	b.count += n
	b.entries[len(b.entries)-1].files += n
}

func (b *budget) textLeft() int {
	if b.overdrawn {
		return 0
	}
	return int(max(0, MaxTextBytes-b.text))
}

func (b *budget) mediaLeft() int64 { return maxMediaBytes - b.media }

func (b *budget) tooManyFiles() bool { return b.count > maxFiles }

func (b *budget) exceeded() bool { return len(b.limitsPassed()) > 0 }

func (b *budget) limitsPassed() []string {
	var passed []string
	if b.tooManyFiles() {
		passed = append(passed, text.Count(maxFiles, "file"))
	}
	if b.text > MaxTextBytes || b.overdrawn {
		passed = append(passed, text.Size(MaxTextBytes)+" of text, line numbers included")
	}
	if b.media > maxMediaBytes {
		passed = append(passed, text.Size(maxMediaBytes)+" of images and PDFs")
	}
	if b.mediaCount > maxMediaFiles {
		passed = append(passed, fmt.Sprint(maxMediaFiles, " images and PDFs"))
	}
	return passed
}

func (b *budget) refusal() error {
	return fault.TooLarge.Errorf("the call would send more than %s, which is the limit. "+
		"%s Name fewer files, line ranges such as path:10-40, or a smaller diff.",
		strings.Join(b.limitsPassed(), " and more than "), b.bulk())
}

func (b *budget) bulk() string {
	return fmt.Sprintf("Largest entries: %s. Largest files: %s.", b.largest(b.entries), b.largest(b.files))
}

func (b *budget) largest(shares []share) string {
	slices.SortStableFunc(shares, func(x, y share) int {
		if b.tooManyFiles() && x.files != y.files {
			return y.files - x.files
		}
		return cmp.Compare(y.bytes, x.bytes)
	})
	var listed []string
	for _, s := range shares[:min(5, len(shares))] {
		amount := text.Size(s.bytes)
		if s.files > 1 && b.tooManyFiles() {
			amount = text.Count(s.files, "file") // Those past the limit were not measured.
		} else if s.files > 1 {
			amount += " in " + text.Count(s.files, "file")
		}
		listed = append(listed, fmt.Sprintf("%s (%s)", omit.Label(s.name), amount))
	}
	return cmp.Or(strings.Join(listed, ", "), "none")
}
