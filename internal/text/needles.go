package text

import (
	"bytes"
	"slices"
	"strings"
)

// commonBytes are those of code and prose, the commonest first. All others count as rare.
const commonBytes = " e\ttrnaoisl\ncdu.p)(fm,\"_h/=g:bvy{}0x1wk-*STEARCINO;"

// Needle is bytes that can be looked for far more quickly than a regular expression can.
type Needle struct {
	Bytes []byte
	// IgnoresCase is only for ASCII.
	IgnoresCase bool
	// pivot is the offset of the rarest byte, which the search looks for first.
	pivot int
}

// NewNeedle takes text that is not empty.
func NewNeedle(text string, ignoresCase bool) Needle {
	if ignoresCase {
		text = strings.ToLower(text)
	}
	n := Needle{Bytes: []byte(text), IgnoresCase: ignoresCase}
	rarity := func(b byte) uint { return uint(strings.IndexByte(commonBytes, b)) }
	for i, b := range n.Bytes {
		if rarity(b) > rarity(n.Bytes[n.pivot]) {
			n.pivot = i
		}
	}
	return n
}

func (n Needle) occursIn(text []byte) bool {
	pivot := n.Bytes[n.pivot]
	hasCapital := n.IgnoresCase && 'a' <= pivot && pivot <= 'z'
	return n.occursAround(pivot, text) || hasCapital && n.occursAround(pivot-'a'+'A', text)
}

func (n Needle) occursAround(pivot byte, text []byte) bool {
	for len(text) >= len(n.Bytes) {
		start := bytes.IndexByte(text[n.pivot:], pivot)
		if start < 0 || start+len(n.Bytes) > len(text) {
			return false
		}
		candidate := text[start : start+len(n.Bytes)]
		if bytes.Equal(candidate, n.Bytes) || n.IgnoresCase && bytes.EqualFold(candidate, n.Bytes) {
			return true
		}
		text = text[start+1:]
	}
	return false
}

// Needles say that a text is of interest if it holds any of them. With none, every text is.
type Needles []Needle

// OccurIn reports whether the text is of interest.
func (all Needles) OccurIn(text []byte) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(n Needle) bool { return n.occursIn(text) })
}
