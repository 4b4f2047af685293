package diff

import (
	"context"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// pair is the index of one line in both texts.
type pair struct{ old, new int }

// side is a text without the lines that the other text lacks.
type side struct {
	// ids stand for the lines, and indexes tell where each is in the whole text.
	ids     []rune
	indexes []int32
}

// aligner finds the lines that stay.
type aligner struct {
	old, new side
	kept     []pair
}

// align returns the lines that stay, in order.
func align(ctx context.Context, before, after []string) []pair {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	a, unique := newAligner(before, after)
	anchored := a.through(ctx, longestRun(unique))
	if len(anchored) == min(len(a.old.ids), len(a.new.ids)) {
		return anchored
	}
	// One line that has moved past many repeated ones makes a bad anchor.
	if plain := a.through(ctx, nil); len(plain) > len(anchored) {
		return plain
	}
	return anchored
}

// through keeps the anchors, and as much as it can between them.
func (a *aligner) through(ctx context.Context, anchors []pair) []pair {
	a.kept = nil
	done := pair{}
	for _, anchor := range anchors {
		a.refine(ctx, done, anchor)
		a.keep(anchor, 1)
		done = pair{anchor.old + 1, anchor.new + 1}
	}
	a.refine(ctx, done, pair{len(a.old.ids), len(a.new.ids)})
	return a.kept
}

// newAligner also returns the lines that each text has just once, in the order of the new text.
func newAligner(before, after []string) (a *aligner, unique []pair) {
	type tally struct{ inOld, inNew, lastInOld int32 }
	a = &aligner{}
	ids := make(map[string]rune, len(before))
	for i, line := range before {
		ids[line] = rune(i)
	}
	tallies := make([]tally, len(before))
	for i, line := range after {
		if id, isShared := ids[line]; isShared {
			tallies[id].inNew++
			a.new = side{append(a.new.ids, id), append(a.new.indexes, int32(i))}
		}
	}
	for i, line := range before {
		if id := ids[line]; tallies[id].inNew > 0 {
			tallies[id].inOld++
			tallies[id].lastInOld = int32(len(a.old.ids))
			a.old = side{append(a.old.ids, id), append(a.old.indexes, int32(i))}
		}
	}
	for i, id := range a.new.ids {
		if t := tallies[id]; t.inOld == 1 && t.inNew == 1 {
			unique = append(unique, pair{int(t.lastInOld), i})
		}
	}
	return a, unique
}

// longestRun gives the most pairs that are in the same order in both texts, as in a patience diff.
// Finding them is quick at any size, and leaves lcs only the short stretches between them.
func longestRun(pairs []pair) []pair {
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

func (a *aligner) keep(start pair, count int) {
	for i := range count {
		a.kept = append(a.kept, pair{int(a.old.indexes[start.old+i]), int(a.new.indexes[start.new+i])})
	}
}

// refine keeps the lines that both sides have from start to end. lcs gives up after 100 changes and
// leaves the rest as one edit, so that is refined in its turn.
func (a *aligner) refine(ctx context.Context, start, end pair) {
	if start.old == end.old || start.new == end.new || ctx.Err() != nil {
		return
	}
	done := start
	for _, part := range lcs.DiffRunes(a.old.ids[start.old:end.old], a.new.ids[start.new:end.new]) {
		part = shifted(part, start.old, start.new)
		a.keep(done, part.Start-done.old)
		from := pair{part.Start, part.ReplStart}
		done = pair{part.End, part.ReplEnd}
		if from != start || done != end {
			a.refine(ctx, from, done)
		}
	}
	a.keep(done, end.old-done.old)
}
