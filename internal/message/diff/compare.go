package diff

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Files are compared here, and not by git, which would see their secrets, encodings and line endings.

// edit replaces the old lines [Start:End] by the new lines [ReplStart:ReplEnd].
type edit = lcs.Diff

// patch is two texts as lines, and the edits from one to the other, in order.
type patch struct {
	before, after []string
	edits         []edit
}

// newPatch ends early with ctx, and the caller must then discard the patch.
func newPatch(ctx context.Context, before, after []byte) patch {
	p := patch{before: splitLines(before), after: splitLines(after)}
	done := pair{}
	for _, kept := range append(align(ctx, p.before, p.after), pair{len(p.before), len(p.after)}) {
		if kept != done {
			p.edits = append(p.edits, edit{Start: done.old, End: kept.old, ReplStart: done.new, ReplEnd: kept.new})
		}
		done = pair{kept.old + 1, kept.new + 1}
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

func shifted(e edit, oldLines, newLines int) edit {
	e.Start += oldLines
	e.End += oldLines
	e.ReplStart += newLines
	e.ReplEnd += newLines
	return e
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

// outgrows judges by a few samples whether a patch would have more than limit bytes. Making such a patch
// takes many times its size in memory.
func outgrows(ctx context.Context, before, after []byte, limit int) bool {
	// A sample is about as long as a hunk. A very long line is mostly base64, and would shrink to a marker.
	const samples, sampleBytes, longLine = 32, 256, 1024
	if len(before)+len(after) <= limit {
		return false
	}
	estimate := 0
	for _, sides := range [][2][]byte{{before, after}, {after, before}} {
		rest, other := sides[0], sides[1]
		step := 1 + bytes.Count(rest, []byte("\n"))/samples
		number := 0
		for line := range bytes.Lines(rest) {
			isSampled := number%step == step/2 && estimate <= limit && ctx.Err() == nil
			if isSampled && !bytes.Contains(other, rest[:min(len(rest), sampleBytes)]) {
				estimate += step * min(len(line), longLine)
			}
			rest = rest[len(line):]
			number++
		}
	}
	return estimate > limit
}
