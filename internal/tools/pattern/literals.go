package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"claudecode-mcp/internal/text"
)

// required lists literals of which every match holds one, or is nil. They spare most text Go's slow engine.
func required(node *syntax.Regexp) text.Needles {
	switch node.Op {
	case syntax.OpLiteral:
		literal := string(node.Rune)
		ignoresCase := node.Flags&syntax.FoldCase != 0
		isASCII := utf8.RuneCountInString(literal) == len(literal)
		if isNewline(node) || ignoresCase && !isASCII { // A newline may be a CRLF in the file.
			return nil
		}
		return text.Needles{text.NewNeedle(literal, ignoresCase)}
	case syntax.OpCapture, syntax.OpPlus:
		return required(node.Sub[0])
	case syntax.OpConcat:
		var best text.Needles
		for _, sub := range node.Sub {
			if candidate := required(sub); shortest(candidate) > shortest(best) {
				best = candidate
			}
		}
		return best
	case syntax.OpAlternate:
		var all text.Needles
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

func shortest(needles text.Needles) int {
	if needles == nil {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b text.Needle) int { return len(a.Bytes) - len(b.Bytes) }).Bytes)
}
