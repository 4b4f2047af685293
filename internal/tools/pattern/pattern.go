// Package pattern finds the lines of a text that a ripgrep pattern matches.
package pattern

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"claudecode-mcp/internal/text"
)

// maxSteps is the most work, as bytes times instructions, that is done with no way to stop it.
const maxSteps = 20e6

// Options are ripgrep's -i, -U with --multiline-dotall, and -o. Without that, a line has one Hit.
type Options struct{ IgnoresCase, Multiline, EveryMatch bool }

// Pattern may be used concurrently.
type Pattern struct {
	Options
	// Needles occur in every text that matches.
	Needles text.Needles

	// regexp is the quickest, and is used for a text of up to maxQuickBytes.
	regexp        *regexp.Regexp
	maxQuickBytes int
	// padded is set if the pattern has \b.
	plain, padded engine
	// stripsCR is set if the pattern matches the end of a line, and does not look for a CR.
	stripsCR bool
}

// Hit is a match, or the part of one that lies in one line.
type Hit struct {
	// Line counts from 1. Column is an offset in it.
	Line, Column int
	Text         []byte
}

// Compile refuses a pattern that it cannot give ripgrep's meaning.
func Compile(written string, options Options) (*Pattern, error) {
	translated, err := translate(written)
	if err != nil {
		return nil, err
	}
	flags := ""
	if options.IgnoresCase {
		flags += "i"
	}
	// Only a search across lines gets "m", because it makes "^" slow: it is then tried at every character.
	if options.Multiline {
		flags += "ms"
	}
	translated = "(?" + flags + ")" + translated
	tree, err := syntax.Parse(translated, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("the pattern is wrong: %s. Use RE2's syntax, and put \\ before a plain bracket", problem.Code)
	}
	p := &Pattern{Options: options, Needles: required(tree)}
	p.stripsCR = (holds(tree, isLineEnd) || holds(tree, isNewline)) && !strings.Contains(written, `\r`)
	if !options.Multiline && holds(tree, isNewline) {
		return nil, errors.New(`the pattern has \n. Set multiline`)
	}
	return p, p.build(translated, tree)
}

func (p *Pattern) build(expression string, tree *syntax.Regexp) (err error) {
	p.regexp, err = regexp.Compile(expression)
	if err != nil {
		return err
	}
	program, _ := syntax.Compile(tree.Simplify()) // It has just been compiled.
	p.maxQuickBytes = maxSteps / len(program.Inst)
	p.plain, err = newEngine(tree, false)
	if err == nil && holds(tree, isWordBoundary) {
		p.padded, err = newEngine(tree, true)
	}
	return err
}

// Prepare lets "$" match before a CRLF, unless the pattern looks for a CR.
func (p *Pattern) Prepare(content []byte) []byte {
	if !p.stripsCR || bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

// Hits yields the matches in order. It ends early with ctx, and the caller must then discard them.
func (p *Pattern) Hits(ctx context.Context, content []byte) iter.Seq[Hit] {
	if p.Multiline {
		return p.acrossLines(ctx, content)
	}
	return func(yield func(Hit) bool) {
		number := 0
		for line := range bytes.Lines(content) {
			number++
			if !p.Needles.OccurIn(line) {
				continue
			}
			for start, end := range p.matches(ctx, bytes.TrimSuffix(line, []byte("\n"))) {
				if !yield(Hit{number, start, line[start:end]}) {
					return
				}
				if !p.EveryMatch {
					break
				}
			}
		}
	}
}

func (p *Pattern) acrossLines(ctx context.Context, content []byte) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		number, lineStart, lineEnd, yielded := 0, 0, 0, 0
		for start, end := range p.matches(ctx, content) {
			// Each round moves on a line, or takes the part of the match that lies in this one.
			for start < len(content) {
				if start >= lineEnd {
					line, _, _ := bytes.Cut(content[lineEnd:], []byte("\n"))
					number++
					lineStart = lineEnd
					lineEnd += len(line) + 1
					continue
				}
				isNew := p.EveryMatch || number > yielded
				if isNew && !yield(Hit{number, start - lineStart, content[start:min(end, lineEnd-1)]}) {
					return
				}
				yielded = number
				if end <= lineEnd {
					break
				}
				start = lineEnd
			}
		}
	}
}

// matches yields the start and the end of each.
func (p *Pattern) matches(ctx context.Context, text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		slow := p.plain
		if p.padded.stride > 0 && utf8.RuneCount(text) < len(text) {
			slow = p.padded
		}
		for from := 0; from <= len(text) && ctx.Err() == nil; {
			var match []int
			if from == 0 && slow == p.plain && len(text) <= p.maxQuickBytes {
				match = p.regexp.FindIndex(text)
			} else {
				match = slow.find(ctx, text, from)
			}
			if match == nil || !yield(match[0], match[1]) {
				return
			}
			from = match[1]
			if match[0] == match[1] {
				_, size := utf8.DecodeRune(text[from:])
				from += max(1, size)
			}
		}
	}
}
