package pattern

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// literals spare most text Go's engine, which is a hundred times slower than a search for bytes.
type literals struct {
	// anyOf has one that every match holds. It is nil if there is no such list.
	anyOf [][]byte
	// areLowered is set if they are to be compared with text in lower case.
	areLowered bool
}

func requiredLiterals(tree *syntax.Regexp) literals {
	ignoresCase := func(node *syntax.Regexp) bool { return node.Op == syntax.OpLiteral && node.Flags&syntax.FoldCase != 0 }
	l := literals{anyOf: required(tree), areLowered: holds(tree, ignoresCase)}
	for i, literal := range l.anyOf {
		l.anyOf[i] = l.comparable(literal)
	}
	return l
}

func required(node *syntax.Regexp) [][]byte {
	switch node.Op {
	case syntax.OpLiteral:
		literal := []byte(string(node.Rune))
		if node.Flags&syntax.FoldCase != 0 && utf8.RuneCount(literal) != len(literal) {
			return nil // Only ASCII is lowered.
		}
		return [][]byte{literal}
	case syntax.OpCapture, syntax.OpPlus:
		return required(node.Sub[0])
	case syntax.OpConcat:
		var best [][]byte
		for _, sub := range node.Sub {
			if candidate := required(sub); shortest(candidate) > shortest(best) {
				best = candidate
			}
		}
		return best
	case syntax.OpAlternate:
		var all [][]byte
		for _, sub := range node.Sub {
			some := required(sub)
			if some == nil {
				return nil
			}
			all = append(all, some...)
		}
		return all
	}
	return nil
}

func shortest(list [][]byte) int {
	if list == nil {
		return 0
	}
	return len(slices.MinFunc(list, func(a, b []byte) int { return len(a) - len(b) }))
}

// comparable returns text as occurIn takes it. Every byte keeps its offset.
func (l literals) comparable(text []byte) []byte {
	if !l.areLowered || l.anyOf == nil {
		return text
	}
	lowered := bytes.Clone(text)
	for i, b := range lowered {
		lowered[i] = lowerCase[b]
	}
	return lowered
}

var lowerCase = func() (table [256]byte) {
	for b := range table {
		table[b] = byte(b)
	}
	copy(table['A':], "abcdefghijklmnopqrstuvwxyz")
	return table
}()

// occurIn is false only for text that cannot match.
func (l literals) occurIn(text []byte) bool {
	return l.anyOf == nil || slices.ContainsFunc(l.anyOf, func(literal []byte) bool { return bytes.Contains(text, literal) })
}
