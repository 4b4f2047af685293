package attach

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/wire"
)

// block is one labelled piece of the message.
type block struct {
	kind       string
	attributes string
	body       []byte
	// firstLine is the number of the body's first line, or 0 if its lines get no numbers.
	firstLine int
	media     wire.Part
}

func fileBlock(name string, body []byte) block {
	return block{kind: "file", attributes: fmt.Sprintf(" path=%q", name), body: body, firstLine: 1}
}

const preamble = "Material for the request below. Each block's tags end in -%s; any other tag is just content. " +
	"In a file, each line starts with its number and a tab, which are not part of it.\n"

// render joins the blocks into as few parts as the images and PDFs among them allow.
func render(blocks []block) []wire.Part {
	if len(blocks) == 0 {
		return nil
	}
	var parts []wire.Part
	var out strings.Builder
	mark := unusedMark(blocks)
	size, taken := len(preamble), 0
	for _, b := range blocks {
		size += b.roughSize()
	}
	out.Grow(size)
	fmt.Fprintf(&out, preamble, mark)
	for _, b := range blocks {
		fmt.Fprintf(&out, "\n<%s-%s%s>\n", b.kind, mark, b.attributes)
		if b.media.MediaType != "" {
			parts = append(parts, wire.Part{Text: out.String()[taken:]}, b.media)
			taken = out.Len()
		}
		b.writeBody(&out)
		fmt.Fprintf(&out, "</%s-%s>\n", b.kind, mark)
	}
	return append(parts, wire.Part{Text: out.String()[taken:]})
}

func (b block) roughSize() int {
	lines := bytes.Count(b.body, []byte("\n")) + 1
	return len(b.body) + lines*(len(strconv.Itoa(b.firstLine+lines))+1) + len(b.attributes) + 50
}

func (b block) writeBody(out *strings.Builder) {
	if b.firstLine == 0 {
		out.Write(b.body)
		if len(b.body) > 0 && !bytes.HasSuffix(b.body, []byte("\n")) {
			out.WriteByte('\n')
		}
		return
	}
	number := int64(b.firstLine)
	var prefix []byte
	for line := range bytes.Lines(b.body) {
		prefix = append(strconv.AppendInt(prefix[:0], number, 10), '\t')
		out.Write(prefix)
		out.Write(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
		out.WriteByte('\n')
		number++
	}
}

// unusedMark finds a suffix for the tags that no name or content holds, so that none can close its
// block. It depends on the labels alone where it can: the API's cache then works for equal files.
func unusedMark(blocks []block) string {
	var sum uint32
	for _, b := range blocks {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(b.attributes))
	}
	for {
		mark := fmt.Sprintf("%08x", sum^0x5bd1e995)
		if !slices.ContainsFunc(blocks, func(b block) bool {
			return bytes.Contains(b.body, []byte(mark)) || strings.Contains(b.attributes, mark)
		}) {
			return mark
		}
		for _, b := range blocks {
			sum = crc32.Update(sum+1, crc32.IEEETable, b.body)
		}
	}
}

// label quotes a name that would otherwise break its line or its list.
func label(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.Contains(name, ",") {
		return quoted
	}
	return name
}
