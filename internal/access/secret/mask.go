package secret

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	// shortestToken is the least number of word characters in a row that a match of any tokenForm has.
	shortestToken = len("secret_access_key")
	// shortestSummed is the length from which a checksum does not help to guess a secret.
	shortestSummed = 20
)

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
	for _, form := range tokenForms { // These include keyKind.
		words = fmt.Appendf(words, "masked %s \n", strings.ToLower(form.kind))
	}
	return words
})

// Mask is Masker.Mask for a whole text.
func Mask(text string) string { return string(new(Masker).Mask([]byte(text))) }

// Masker replaces the private keys and well-known tokens of one text by markers. Every line keeps
// its number. The zero value is ready for use.
type Masker struct {
	// Found is set once a secret has been masked.
	Found bool
	key   keyState
}

// Mask takes the text's next whole lines. It does not change them in place.
func (m *Masker) Mask(lines []byte) []byte {
	mayHoldKey := m.key.reach > 0 || bytes.Contains(lines, keyWord)
	if !mayHoldKey && !mayHoldToken(lines) {
		return lines
	}
	var masked []byte
	for line := range bytes.Lines(lines) {
		line = m.maskKey(line)
		if mayHoldToken(line) {
			line = m.maskTokens(line)
		}
		masked = append(masked, line...)
	}
	return masked
}

// replace masks the first group of each match of pattern, if isSecret says so.
func (m *Masker) replace(line []byte, pattern *regexp.Regexp, kind string, isSecret func([]byte) bool) []byte {
	var masked []byte
	copied := 0
	for _, match := range pattern.FindAllSubmatchIndex(line, -1) {
		start, end := match[2], match[3]
		if !isSecret(line[start:end]) {
			continue
		}
		m.Found = true
		masked = append(masked, line[copied:start]...)
		masked = fmt.Appendf(masked, "[masked %s %x]", kind, checksum(line[start:end]))
		copied = end
	}
	return append(masked, line[copied:]...)
}

// checksum lets a diff show that a secret has changed.
func checksum(secret []byte) []byte {
	if len(secret) < shortestSummed {
		return []byte{0, 0}
	}
	sum := sha256.Sum256(secret)
	return sum[:2]
}
