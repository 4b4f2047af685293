package diff

import (
	"bytes"
	"slices"
	"sort"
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

func newPatch(before, after []byte) patch {
	p := patch{before: splitLines(before), after: splitLines(after)}
	done := pair{}
	for _, anchor := range append(p.anchors(), pair{len(p.before), len(p.after)}) {
		p.refine(p.trimmed(edit{Start: done.old, End: anchor.old, ReplStart: done.new, ReplEnd: anchor.new}))
		done = pair{anchor.old + 1, anchor.new + 1}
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

// pair is the index of one line in both texts.
type pair struct{ old, new int }

// uniquePairs lists the lines that each text has just once, in the order of the new text.
func (p patch) uniquePairs() []pair {
	const repeated, absent = -1, -2
	found := make(map[string]pair, len(p.before))
	for i, line := range p.before {
		if _, isKnown := found[line]; isKnown {
			i = repeated
		}
		found[line] = pair{i, absent}
	}
	for i, line := range p.after {
		if known, isKnown := found[line]; isKnown && known.new == absent {
			found[line] = pair{known.old, i}
		} else if isKnown {
			found[line] = pair{repeated, i}
		}
	}
	var pairs []pair
	for _, one := range found {
		if one.old != repeated && one.new != absent {
			pairs = append(pairs, one)
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return a.new - b.new })
	return pairs
}

// anchors are the most uniquePairs that are in the same order in both texts, as in a patience diff.
// Finding them is quick at any size, and leaves lcs only the short stretches between them.
func (p patch) anchors() []pair {
	pairs := p.uniquePairs()
	// ends[n] is the pair that ends the best run of n+1 pairs, and previous[i] the one before pair i.
	var ends []int
	previous := make([]int, len(pairs))
	for i, one := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].old > one.old })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		run[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return run
}

// trimmed leaves out the lines with which both sides of an edit start or end.
func (p patch) trimmed(e edit) edit {
	for e.Start < e.End && e.ReplStart < e.ReplEnd && p.before[e.Start] == p.after[e.ReplStart] {
		e.Start++
		e.ReplStart++
	}
	for e.Start < e.End && e.ReplStart < e.ReplEnd && p.before[e.End-1] == p.after[e.ReplEnd-1] {
		e.End--
		e.ReplEnd--
	}
	return e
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
