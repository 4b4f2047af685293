package secret

import (
	"bytes"
	"strings"
	"unicode"
)

// This file has the general rules, which need no list of tokens.

const (
	shortestRandom = 20
	// longestRandom spares data, such as a list of bad passwords.
	longestRandom = 4096
)

// assignment is the rest of a name, perhaps a type, a sign such as "=", ":" or XML's ">", and a value.
// For the call of a function, the value is empty.
const assignment = `^[\w.-]{3,40}[\\"'\]]{0,3}(?::? [\w&']{3,12})?[ \t]{0,40}(?:[:=>]|[:?]=|=>)[ \t]{0,40}` +
	"(?:[a-z]?\\\\?[\"'`]([^\\s\"'`\\\\]{20,})|[\\w.]{1,200}\\(()|([\\w+/~.!@#$%^*-]{20,}=*))"

var (
	assigned = lazily(assignment)
	// notLiteral is a variable, a template, an address, a pattern or a list of characters.
	notLiteral = lazily(`^\$[A-Za-z_]\w*$|\$\{|\$\(\w+\)|\{\{|://|\[\^|\[(?:a-|A-|0-)|(?i:abcdefghijklmnopqrstuvwxyz)`)
	// plainName has three or more parts, none of them jumbled, as curlx_convert_UTF8 has.
	plainName = lazily(`^\W*(?:(?:[A-Z]?[a-z]+|[A-Z]*)\d*[_./:-]){2,}(?:[A-Z]?[a-z]+|[A-Z]*)\d*$`)
	// word is a part of a name such as parseHTTPHeader, and unspeakable is in no word of any length.
	word        = lazily(`[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}`)
	unspeakable = lazily(`(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouycpt]|[^aeiouybnr][jxz]`)
)

// assignedTo finds a random value that is assigned to a name with one of these hints in it.
func assignedTo(hints, before string) *form {
	return &form{"secret", strings.Fields(hints), assigned, lazily(before), isRandom, true}
}

// isRandom tells what a generator made from names, paths and placeholders, which consist of words.
func isRandom(value []byte) bool {
	if len(value) > longestRandom {
		return false
	}
	distinct := map[rune]bool{}
	signs := 0
	for _, r := range string(value) {
		if r > unicode.MaxASCII { // It is a translation.
			return false
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			distinct[r] = true
			signs++
		}
	}
	inWords := 0
	for _, part := range word().FindAll(value, -1) {
		if !unspeakable().Match(part) {
			inWords += len(part)
		}
	}
	isVaried := len(distinct) >= 8 && bytes.ContainsFunc(value, unicode.IsLetter)
	isName := 3*inWords >= 2*signs || plainName().Match(value)
	return isVaried && !isName && isRealToken(value) && !notLiteral().Match(value)
}

// isRealPassword takes one with a digit, since the others in addresses are nearly all placeholders.
func isRealPassword(password []byte) bool {
	return bytes.ContainsAny(password, "0123456789") && isRealToken(password) && !notLiteral().Match(password)
}
