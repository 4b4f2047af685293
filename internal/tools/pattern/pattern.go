// Package pattern finds the lines of a text that a ripgrep pattern matches.
package pattern

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"claudecode-mcp/internal/text"
)

// backtrackLimit bounds one match of Pattern.unicode, which unlike Go's engine can take for ever.
const backtrackLimit = 2 * time.Second

var errTooSlow = errors.New(`the pattern is too slow with \b; leave that out`)

// Options are ripgrep's -i, and -U with --multiline-dotall.
type Options struct{ IgnoresCase, Multiline bool }

// Pattern may be used concurrently.
type Pattern struct {
	Options
	// Needles occur in every text that matches.
	Needles text.Needles

	regexp *regexp.Regexp
	// unicode is set if the pattern has \b, which in Go's engine knows only ASCII.
	unicode *regexp2.Regexp
	// stripsCR is set if the pattern matches the end of a line, and does not look for a CR.
	stripsCR bool
}

// Hit is a line that matches.
type Hit struct {
	// Line counts from 1. Column is the offset of the first match in it.
	Line, Column int
	// Parts are the bytes that match.
	Parts [][]byte
}

// Compile refuses a pattern that it cannot give ripgrep's meaning.
func Compile(written string, options Options) (*Pattern, error) {
	translated, err := translate(written)
	if err != nil {
		return nil, err
	}
	flags := "m"
	if options.IgnoresCase {
		flags += "i"
	}
	if options.Multiline {
		flags += "s"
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
	p.regexp, err = regexp.Compile(translated)
	if err != nil || !holds(tree, isWordBoundary) {
		return p, err
	}
	p.unicode, err = regexp2.Compile(strings.ReplaceAll(tree.String(), "(?P<", "(?<"))
	if err == nil {
		p.unicode.MatchTimeout = backtrackLimit
	}
	return p, err
}

// Prepare lets "$" match before a CRLF, unless the pattern looks for a CR.
func (p *Pattern) Prepare(content []byte) []byte {
	if !p.stripsCR || bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

// Find returns the first lines that match, at most limit of them.
func (p *Pattern) Find(content []byte, limit int) ([]Hit, error) {
	if p.Multiline {
		return p.findAcrossLines(content, limit)
	}
	var hits []Hit
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if !p.Needles.OccurIn(line) {
			continue
		}
		line = bytes.TrimSuffix(line, []byte("\n"))
		spans, err := p.spans(line)
		if err != nil {
			return hits, err
		}
		if hits = addHits(hits, number, line, spans); len(hits) == limit {
			break
		}
	}
	return hits, nil
}

func (p *Pattern) findAcrossLines(content []byte, limit int) ([]Hit, error) {
	spans, err := p.spans(content)
	var hits []Hit
	number, start := 0, 0
	for line := range bytes.Lines(content) {
		number++
		end := start + len(line)
		line = bytes.TrimSuffix(line, []byte("\n"))
		var inLine [][]int
		for len(spans) > 0 && spans[0][0] < end {
			inLine = append(inLine, []int{max(spans[0][0]-start, 0), min(spans[0][1]-start, len(line))})
			if spans[0][1] > end { // It goes on in the next line.
				break
			}
			spans = spans[1:]
		}
		if hits = addHits(hits, number, line, inLine); len(hits) == limit {
			break
		}
		start = end
	}
	return hits, err
}

func addHits(hits []Hit, number int, line []byte, spans [][]int) []Hit {
	if len(spans) == 0 {
		return hits
	}
	hit := Hit{Line: number, Column: spans[0][0]}
	for _, span := range spans {
		if span[0] < span[1] {
			hit.Parts = append(hit.Parts, line[span[0]:span[1]])
		}
	}
	return append(hits, hit)
}

func (p *Pattern) spans(content []byte) ([][]int, error) {
	if p.unicode == nil || utf8.RuneCount(content) == len(content) {
		return p.regexp.FindAllIndex(content, -1), nil
	}
	spans, err := p.unicode.FindAllStringIndex(string(content), -1)
	if err != nil {
		return nil, errTooSlow
	}
	return spans, nil
}
