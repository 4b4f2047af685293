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

// The parts of an assignment, from a hint in its name on.
const (
	restOfName = `[\w.-]{3,40}`
	sign       = `[\\"'\]]{0,3}[ \t]{0,40}(?:[:?]?=|:|=>|<-)[ \t]{0,40}`
	// nextLine is a line break after the sign, as a formatter leaves it, or Kubernetes' "value:" below a name.
	nextLine = `(?:` + sign + `[(>|-]{0,2}\r?\n[ \t+]{0,40}|"?\r?\n[ \t+]{0,40}value: )`
	// variableWithDefault is as in getenv("API_TOKEN", ...), env.API_TOKEN || ... or #define API_TOKEN ...
	variableWithDefault = `[A-Z0-9_]{3,40}["']?\)?(?:, ?(?:default=)?| (?:\|\| |\?\? |or )?)`
	quote               = "\\\\?[\"'`]{1,3}"
	quoted              = quote + "(?:Bearer )?([^\\s\"'`\\\\]{20,})" + quote
	bare                = `([\w+/~.!@#$%^*-]{20,}=*)`
	// A value that is no secret gets an empty group.
	call = `[\w.]{1,200}\(()`
	// toLineEnd is a value with any characters, as in an environment file.
	toLineEnd = `([^\s"'\\]{20,})[ \t\r]*(?:\n|$)|[^\s"'\\]{20,}()`
)

var (
	assigned = atHint(strings.Join([]string{
		restOfName + `(?:` + sign + `|` + nextLine + `)(?:` + quoted + `|` + call + `|` + bare + `)`,
		restOfName + `(?:[^\n(),]{0,24}?|", ?"value)` + sign + `(?:@|[a-z]|\[\]byte\()?` + quoted, // It has a type.
		restOfName + `[^\n<>]{0,40}>` + bare + `<`,
		variableWithDefault + quoted,
	}, "|"))
	assignedInFull = atHint(restOfName + sign + `(?:` + toLineEnd + `)`)
	// notLiteral is a variable, a template, an address, a checksum, a pattern, code or a list of characters.
	notLiteral = lazily(`^\$[A-Za-z_]\w*$|\$\{|\$\(\w+\)|\{\{|\{[a-z]\w*\}$|^%\w+%$|://|^sha\d+[-:]|` +
		`^\d+\.\d+\.\d|\[\^|\[(?:a-|A-|0-)|\|\||\)[.;,]|(?i:abcdefghijklmnopqrstuvwxyz)`)
	// dottedName has short parts and a dot, as a selector, a path or a version has.
	dottedName = lazily(`^(?:[[:alnum:]]{0,12}[_./:@^-]){3,}[[:alnum:]]{0,12}$`)
	// plainName has three or more parts, none of them jumbled, as curlx_convert_UTF8 has.
	plainName = lazily(`^\W*(?:(?:[A-Z]?[a-z]+|[A-Z]*)\d*[_./:-]){2,}(?:[A-Z]?[a-z]+|[A-Z]*)\d*$`)
	// word is a part of a name such as parseHTTPHeader, and unspeakable is in no word of any length.
	word        = lazily(`[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}`)
	unspeakable = lazily(`(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouycpt]|[^aeiouybnr][jxz]`)
)

// assignedTo finds a random value that is assigned to a name with one of these hints in it.
func assignedTo(hints, before string) []*form {
	// Without such a character, a value to the end of the line is more likely to be code.
	isJumble := func(value []byte) bool { return bytes.ContainsAny(value, "!@#$%^&") && isRandom(value) }
	return []*form{
		{"secret", strings.Fields(hints), assignedInFull, lazily(before), isJumble, true},
		{"secret", strings.Fields(hints), assigned, lazily(before), isRandom, true},
	}
}

// isRandom tells what a generator made from names, paths and placeholders, which consist of words.
func isRandom(value []byte) bool {
	if len(value) > longestRandom {
		return false
	}
	distinct := map[rune]bool{}
	alphanumerics := 0
	for _, r := range string(value) {
		if r > unicode.MaxASCII { // It is a translation.
			return false
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			distinct[r] = true
			alphanumerics++
		}
	}
	inWords := 0
	for _, part := range word().FindAll(value, -1) {
		if !unspeakable().Match(part) {
			inWords += len(part)
		}
	}
	isVaried := len(distinct) >= 8 && bytes.ContainsFunc(value, unicode.IsLetter)
	isMostlyWords := 3*inWords >= 2*alphanumerics
	isDotted := bytes.ContainsRune(value, '.') && dottedName().Match(value)
	isName := isMostlyWords || isDotted || plainName().Match(value)
	return isVaried && !isName && isRealToken(value) && !notLiteral().Match(value)
}

// isRealPassword takes one with a digit, since the others in addresses are nearly all placeholders.
func isRealPassword(password []byte) bool {
	return bytes.ContainsAny(password, "0123456789") && isRealToken(password) && !notLiteral().Match(password)
}
