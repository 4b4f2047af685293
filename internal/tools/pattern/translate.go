package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// unicodeClasses are ripgrep's meanings of what in Go is ASCII alone.
var unicodeClasses = map[string]string{
	`\d`: `[\p{Nd}]`, `\D`: `[^\p{Nd}]`,
	`\s`: `[\s\v\x{85}\pZ]`, `\S`: `[^\s\v\x{85}\pZ]`,
	`\w`: `[\pL\pM\p{Nd}\p{Nl}\p{Pc}]`, `\W`: `[^\pL\pM\p{Nd}\p{Nl}\p{Pc}]`,
}

const codePoint = `\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\[uU]\{[[:xdigit:]]+\}`

var (
	// token is an escape, the start of a class, a named class, an operator of two characters, or one character.
	token = regexp.MustCompile(`(?s)` + codePoint + `|\\b\{[a-z]|\\.|\[:\^?\w+:\]|\[\^?\]?|&&|--|~~|\{,\d|\{\d+, +\d|.`)

	errEmpty    = errors.New("give a pattern")
	errWordEdge = errors.New(`\<, \> and \b{...} are not supported. Write \b, or < for that character`)
	errClassOp  = errors.New(`a class cannot hold [, &&, -- or ~~. Put \ before each such character`)
	errRepeat   = errors.New(`write a repetition as {0,3}, with both numbers and no space`)
)

// translate rewrites a pattern for Go's engine. It refuses what Go would read otherwise than ripgrep.
func translate(written string) (string, error) {
	if written == "" {
		return "", errEmpty
	}
	var out strings.Builder
	inClass := false
	for _, piece := range token.FindAllString(written, -1) {
		opensClass := piece[0] == '[' && !strings.HasSuffix(piece, ":]")
		switch {
		case piece == `\<` || piece == `\>` || strings.HasPrefix(piece, `\b{`):
			return "", errWordEdge
		case inClass && (opensClass || slices.Contains([]string{"&&", "--", "~~"}, piece)):
			return "", errClassOp
		case !inClass && len(piece) > 1 && piece[0] == '{':
			return "", errRepeat
		}
		inClass = opensClass || inClass && piece != "]"
		out.WriteString(respelt(piece, inClass))
	}
	return out.String(), nil
}

func respelt(piece string, inClass bool) string {
	class, isClass := unicodeClasses[piece]
	switch {
	case isClass && inClass:
		return rangesOf(class)
	case isClass:
		return class
	case len(piece) > 2 && strings.EqualFold(piece[:2], `\u`):
		return `\x{` + strings.Trim(piece[2:], "{}") + "}"
	}
	return piece
}

// rangesOf spells a class out, so that it can stand inside another.
func rangesOf(class string) string {
	parsed, _ := syntax.Parse(class, syntax.Perl) // One of unicodeClasses.
	var out strings.Builder
	for pair := range slices.Chunk(parsed.Rune, 2) {
		fmt.Fprintf(&out, `\x{%x}-\x{%x}`, pair[0], pair[1])
	}
	return out.String()
}

// holds reports whether any node of a tree passes a test.
func holds(tree *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(tree) || slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return holds(sub, test) })
}

func isNewline(node *syntax.Regexp) bool {
	return node.Op == syntax.OpLiteral && slices.Contains(node.Rune, '\n')
}

func isLineEnd(node *syntax.Regexp) bool {
	return node.Op == syntax.OpEndLine || node.Op == syntax.OpEndText
}

func isWordBoundary(node *syntax.Regexp) bool {
	return node.Op == syntax.OpWordBoundary || node.Op == syntax.OpNoWordBoundary
}
