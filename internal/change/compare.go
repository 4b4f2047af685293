package change

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/rogpeppe/go-internal/diff"
)

// Files are compared here, and not by git, which would see their secrets, encodings and line endings.

// edit replaces the old lines [Start:End] by the new lines [ReplStart:ReplEnd].
type edit = lcs.Diff

// patch is two texts as lines, and the edits from one to the other, in order.
type patch struct {
	before, after []string
	edits         []edit
}

func newPatch(before, after []byte) patch {
	p := patch{before: splitLines(before), after: splitLines(after)}
	if len(before) == 0 || len(after) == 0 {
		if len(before)+len(after) > 0 {
			p.edits = []edit{{End: len(p.before), ReplEnd: len(p.after)}}
		}
		return p
	}
	for _, rough := range roughEdits(before, after) {
		p.refine(rough)
	}
	for i := range p.edits {
		p.slide(i)
	}
	return p
}

func splitLines(text []byte) []string {
	lines := make([]string, 0, bytes.Count(text, []byte("\n"))+1)
	return slices.AppendSeq(lines, strings.Lines(string(text)))
}

// roughEdits matches the lines that each text has only once. That is quick at any size.
func roughEdits(before, after []byte) []edit {
	_, hunks, _ := bytes.Cut(diff.Diff("", before, "", after), []byte("\n+++ \n"))
	var edits []edit
	oldLine, newLine := 0, 0
	for line := range bytes.Lines(hunks) {
		start := edit{Start: oldLine, ReplStart: newLine}
		switch line[0] {
		case '@':
			_, _ = fmt.Sscanf(string(line), "@@ -%d,%d +%d", &oldLine, new(int), &newLine) // The library's own format.
			oldLine--
			newLine--
			continue
		case ' ':
			oldLine++
			newLine++
			continue
		case '-':
			oldLine++
		case '+':
			newLine++
		}
		last := len(edits) - 1
		if last < 0 || edits[last].End != start.Start || edits[last].ReplEnd != start.ReplStart {
			edits = append(edits, start)
			last++
		}
		edits[last].End = oldLine
		edits[last].ReplEnd = newLine
	}
	return edits
}

// refine adds an edit, without the lines that both its sides have. lcs gives up after 100 changes
// and leaves the rest as one edit, so that is refined in its turn.
func (p *patch) refine(rough edit) {
	removes, adds := rough.Start < rough.End, rough.ReplStart < rough.ReplEnd
	if removes != adds {
		p.edits = append(p.edits, rough)
	}
	if !removes || !adds {
		return
	}
	for _, part := range lcs.DiffLines(p.before[rough.Start:rough.End], p.after[rough.ReplStart:rough.ReplEnd]) {
		part = shifted(part, rough.Start, rough.ReplStart)
		if part == rough {
			p.edits = append(p.edits, part)
		} else {
			p.refine(part)
		}
	}
}

func shifted(e edit, oldLines, newLines int) edit {
	return edit{Start: e.Start + oldLines, End: e.End + oldLines, ReplStart: e.ReplStart + newLines, ReplEnd: e.ReplEnd + newLines}
}

// slide moves an edit that only adds or only removes to the place where it reads best. A new
// function then starts with its own first line, and not with the "}" of the one above.
func (p *patch) slide(i int) {
	e := p.edits[i]
	lines, start, end := p.after, e.ReplStart, e.ReplEnd
	if start == end {
		lines, start, end = p.before, e.Start, e.End
	} else if e.Start != e.End {
		return
	}
	above, below := e.Start, len(p.before)-e.End
	if i > 0 {
		above -= p.edits[i-1].End
	}
	if i+1 < len(p.edits) {
		below = p.edits[i+1].Start - e.End
	}
	shift := 0
	for shift > -above && lines[start+shift-1] == lines[end+shift-1] {
		shift--
	}
	best := shift
	for shift < below && lines[start+shift] == lines[end+shift] {
		shift++
		if awkwardness(lines[start+shift:end+shift]) <= awkwardness(lines[start+best:end+best]) {
			best = shift
		}
	}
	p.edits[i] = shifted(e, best, best)
}

// awkwardness is least for a block that ends in a blank line, or else starts at the margin.
func awkwardness(block []string) int {
	if strings.TrimSpace(block[len(block)-1]) == "" {
		return -1
	}
	return len(block[0]) - len(strings.TrimLeft(block[0], " \t"))
}

func (p patch) counts() (added, removed int) {
	for _, e := range p.edits {
		added += e.ReplEnd - e.ReplStart
		removed += e.End - e.Start
	}
	return added, removed
}
