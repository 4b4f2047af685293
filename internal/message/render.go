package message

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/message/diff"
)

const (
	preamble   = "Material follows. Its tags end in -%s; other tags are content."
	fileLegend = "In a file, each line starts with its number and a tab, which are not part of it."
)

// block is one labelled piece of the message.
type block struct {
	kind       string
	attributes string
	body       []byte
	media      wire.Part
	// path is the real one of a file.
	path string
}

func fileBlock(name string, body []byte) block {
	return block{kind: "file", attributes: fmt.Sprintf(" path=%q", name), body: body}
}

// draft is a message before its parts are joined.
type draft struct {
	material []block
	context  string
	// remark tells Claude the branch, and how the files on disk differ from the diff.
	remark string
	prompt string
}

// render returns the parts, and how many of them a follow-up would send again. A follow-up brings
// the last answer as its context, so that counts among them only if it is the larger part.
func (d draft) render() (parts []wire.Part, reusable int) {
	var context []block
	if d.context != "" {
		context = []block{{kind: "context", body: []byte(d.context)}}
	}
	w := &partWriter{mark: unusedMark(d.material, context)}
	if len(d.material) > 0 || len(context) > 0 {
		w.writePreamble(d.material)
	}
	w.writeBlocks(d.material)
	reusable = len(w.parts)
	w.writeBlocks(context)
	if len(d.context) > weight(d.material) {
		reusable = len(w.parts)
	}
	if d.remark != "" {
		w.parts = append(w.parts, wire.Part{Text: d.remark + "\n"})
	}
	return append(w.parts, wire.Part{Text: d.prompt}), reusable
}

func weight(blocks []block) int {
	bytes := 0
	for _, b := range blocks {
		bytes += len(b.body) + len(b.media.Data)
	}
	return bytes
}

// partWriter joins blocks into as few parts as the images and PDFs among them allow.
type partWriter struct {
	mark  string
	parts []wire.Part
	text  strings.Builder
}

func (w *partWriter) writePreamble(material []block) {
	fmt.Fprintf(&w.text, preamble, w.mark)
	if slices.ContainsFunc(material, func(b block) bool { return b.kind == "file" }) {
		w.text.WriteString(" " + fileLegend)
	}
	if slices.ContainsFunc(material, func(b block) bool { return b.kind == "diff" }) {
		w.text.WriteString(" " + diff.Legend)
	}
	w.text.WriteString("\n")
}

func (w *partWriter) writeBlocks(blocks []block) {
	if len(blocks) == 0 {
		return
	}
	for _, b := range blocks {
		fmt.Fprintf(&w.text, "\n<%s-%s%s>\n", b.kind, w.mark, b.attributes)
		if b.media.MediaType != "" {
			w.endText()
			w.parts = append(w.parts, b.media)
		}
		w.text.Write(b.body)
		if len(b.body) > 0 && !bytes.HasSuffix(b.body, []byte("\n")) {
			w.text.WriteByte('\n')
		}
		fmt.Fprintf(&w.text, "</%s-%s>\n", b.kind, w.mark)
	}
	w.endText()
}

func (w *partWriter) endText() {
	w.parts = append(w.parts, wire.Part{Text: w.text.String()})
	w.text.Reset()
}

// unusedMark finds a suffix for the tags that no name or content holds, so that none can close its
// block. It depends on the material's labels alone where it can, so that equal material gives equal bytes.
func unusedMark(material, context []block) string {
	var sum uint32
	for _, b := range material {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(b.attributes))
	}
	all := slices.Concat(material, context)
	for {
		mark := fmt.Sprintf("%08x", sum^0x5bd1e995)
		holdsMark := func(b block) bool {
			return bytes.Contains(b.body, []byte(mark)) || strings.Contains(b.attributes, mark)
		}
		if !slices.ContainsFunc(all, holdsMark) {
			return mark
		}
		sum++
		for _, b := range all {
			if holdsMark(b) {
				sum = crc32.Update(sum, crc32.IEEETable, b.body)
			}
		}
	}
}
