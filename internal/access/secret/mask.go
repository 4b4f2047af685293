package secret

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shortestSummed is the length from which a checksum does not help to guess a secret.
const shortestSummed = 20

var marker = regexp.MustCompile(`\[masked [\w ]+ [0-9a-f]{4}\]`)

// HasMarker reports whether text holds what a Masker writes in the place of a secret.
func HasMarker(text []byte) bool {
	return bytes.Contains(text, []byte("[masked ")) && marker.Match(text)
}

// MayOverlapMarker reports whether masking could put this text, in any letter case, where it was not.
func MayOverlapMarker(text []byte) bool {
	words := bytes.TrimRight(bytes.ToLower(text), "0123456789abcdef")
	return bytes.ContainsAny(text, "[]") || bytes.Contains(markerWords(), words)
}

var markerWords = sync.OnceValue(func() (words []byte) {
	for _, form := range forms { // These include keyKind.
		words = fmt.Appendf(words, "masked %s \n", strings.ToLower(form.kind))
	}
	return words
})

// Mask is Masker.Mask for a whole text, which may start in the middle of a key.
func Mask(text string) string {
	var m Masker
	return string(m.maskKeyEnds(m.Mask(context.Background(), []byte(text))))
}

// Masker replaces the private keys, tokens and passwords of one text by markers. Every line keeps
// its number. The zero value is ready for use.
type Masker struct {
	// Found is set once a secret has been masked.
	Found bool
	key   keyState
}

// Mask takes the text's next whole lines. It does not change them in place. Once ctx has ended it
// may return nothing.
func (m *Masker) Mask(ctx context.Context, lines []byte) []byte {
	if !m.mayHoldKey(lines) {
		return m.maskTokens(ctx, lines)
	}
	var masked []byte
	for line := range bytes.Lines(lines) {
		masked = append(masked, m.maskKey(m.maskEncodedKey(line))...)
	}
	return m.maskTokens(ctx, masked)
}

// firstGroup is the first group that takes part in a match.
func firstGroup(match []int) (start, end int) {
	first := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
	return match[first], match[first+1]
}

// replace masks the firstGroup of each match of pattern, if isSecret says so.
func (m *Masker) replace(line []byte, pattern *regexp.Regexp, kind string, isSecret func([]byte) bool) []byte {
	var masked []byte
	copied := 0
	for _, match := range pattern.FindAllSubmatchIndex(line, -1) {
		start, end := firstGroup(match)
		if !isSecret(line[start:end]) {
			continue
		}
		masked = m.appendMarker(append(masked, line[copied:start]...), kind, line[start:end])
		copied = end
	}
	return append(masked, line[copied:]...)
}

func (m *Masker) appendMarker(out []byte, kind string, secret []byte) []byte {
	m.Found = true
	return fmt.Appendf(out, "[masked %s %x]", kind, checksum(secret))
}

// checksum lets a diff show that a secret has changed.
func checksum(secret []byte) []byte {
	if len(secret) < shortestSummed {
		return []byte{0, 0}
	}
	sum := sha256.Sum256(secret)
	return sum[:2]
}
