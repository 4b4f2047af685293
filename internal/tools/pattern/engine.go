package pattern

import (
	"context"
	"io"
	"regexp"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// engine runs Go's regexp on a reader, which is the only way to stop it halfway.
//
// Go's \b knows only ASCII. So a padded engine reads each character between two stand-ins, "a" for a
// letter of any script and " " for the rest, and its pattern skips them. \b then sees only the stand-ins.
type engine struct {
	// atStart is for a search from the start of the text. resumed is given the character before its start too.
	atStart, resumed *regexp.Regexp
	// stride is how many characters are read for each of the text.
	stride int
}

func newEngine(tree *syntax.Regexp, isPadded bool) (e engine, err error) {
	character := `(?s:.)`
	e.stride = 1
	if isPadded {
		tree = padded(tree)
		character = `(?s:...)`
		e.stride = 3
	}
	e.atStart, err = regexp.Compile(`\A` + character + `*?(` + tree.String() + `)`)
	if err == nil {
		e.resumed, err = regexp.Compile(`\A` + character + `+?(` + tree.String() + `)`)
	}
	return e, err
}

func padded(node *syntax.Regexp) *syntax.Regexp {
	standIn := &syntax.Regexp{Op: syntax.OpAnyChar}
	sequence := &syntax.Regexp{Op: syntax.OpConcat}
	switch node.Op {
	case syntax.OpLiteral:
		for _, r := range node.Rune {
			one := &syntax.Regexp{Op: syntax.OpLiteral, Flags: node.Flags, Rune: []rune{r}}
			sequence.Sub = append(sequence.Sub, standIn, one, standIn)
		}
		return sequence
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		sequence.Sub = append(sequence.Sub, standIn, node, standIn)
		return sequence
	}
	whole := *node
	whole.Sub = nil
	for _, sub := range node.Sub {
		whole.Sub = append(whole.Sub, padded(sub))
	}
	return &whole
}

// find returns the first match from an offset on, or nil. It also returns nil once ctx has ended.
func (e engine) find(ctx context.Context, text []byte, from int) []int {
	expression := e.atStart
	if from > 0 {
		_, size := utf8.DecodeLastRune(text[:from])
		from -= size
		expression = e.resumed
	}
	found := expression.FindReaderSubmatchIndex(&reader{ctx: ctx, text: text[from:], stride: e.stride})
	if found == nil || ctx.Err() != nil {
		return nil
	}
	return []int{from + found[2]/e.stride, from + found[3]/e.stride}
}

type reader struct {
	ctx          context.Context
	text         []byte
	stride, read int
}

// ReadRune gives a stand-in the size of its character, so that offsets grow by the stride.
func (r *reader) ReadRune() (rune, int, error) {
	if len(r.text) == 0 || r.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	character, size := utf8.DecodeRune(r.text)
	r.read++
	if r.read%r.stride == 0 {
		r.text = r.text[size:]
	}
	switch {
	case r.stride == 1 || r.read%r.stride == 2 || character == '\n':
		return character, size, nil
	case unicode.In(character, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
		return 'a', size, nil
	}
	return ' ', size, nil
}
