package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	keyKind = "private key"
	// keyReach is how many lines after a header, or after a line of its key, more of the key may stand.
	// Between them are fields such as "Version: 1", or the code that builds the key line by line.
	keyReach = 8
)

var (
	keyWord = []byte("PRIVATE")
	// In a URL, a space is written as "+" or "%20".
	keyHeader = regexp.MustCompile(`BEGIN[A-Z0-9 +%]+PRIVATE[ +%20]+KEY(?: BLOCK)?-----`)
	keyFooter = regexp.MustCompile(`-----END[A-Z0-9 +%]+PRIVATE[ +%20]+KEY`)
	// base64Run leaves out an escaped newline before it, and takes in the escapes for "/" and "+".
	base64Run = regexp.MustCompile(`(?:\\[nr]|%0[AD])?((?:[A-Za-z0-9+/]|\\/|\\u002[BbFf]|%2[BF]){4,}={0,2})`)
	// encodedWords are "PRIVATE KEY" in base64, at each of its three offsets, as in a Kubernetes Secret.
	// The last is the "EC PARAMETERS" with which openssl starts a key.
	encodedWords = []string{"UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW", "TiBFQyBQQVJB"}
	encodedKey   = lazily(`([A-Za-z0-9+/]*(?:` + strings.Join(encodedWords, "|") + `)(?:[\w+/=]|\\[nr]| [\w+/]{12})*)`)
	// wrappedLine is a full line of base64, or a last one with no more around it than a string, a patch or a colour has.
	wrappedLine = lazily(`([A-Za-z0-9+/]{40,}={0,2})|` +
		`^(?:\x1b\[[\d;]*m|\d+[:-]|\W)*?([A-Za-z0-9+/]{2,}={0,2})(?:\\n|\x1b\[m|</\w+>|[^\w:])*$`)
	// keyEnd is the last lines of a key, as a patch shows them above a change.
	keyEnd = lazily(`(?m)((?:^[ +-]?[ \t]*[A-Za-z0-9+/]{4,}={0,2}\r?\n)+)[ +-]?[ \t]*` + keyFooter.String())
	// notInNames is in nearly all base64, and in hardly any word or name of a program.
	notInNames = regexp.MustCompile(`[A-Z]{2}|[+=]`)
)

// keyState is where a Masker stands in a PEM or PGP private key.
type keyState struct {
	// reach counts down from keyReach. It is 0 outside a key.
	reach int
	// hasBegun is set once base64 has followed the header. Until then, code may merely name the header.
	hasBegun bool
	// isWrapped is set if an encodedKey may go on in the next line.
	isWrapped bool
}

func (m *Masker) mayHoldKey(lines []byte) bool {
	return m.key.reach > 0 || m.key.isWrapped || bytes.Contains(lines, keyWord) || hasEncodedKey(lines)
}

func hasEncodedKey(text []byte) bool {
	return slices.ContainsFunc(encodedWords, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// maskKeyEnds needs the whole text, since it finds a key by its footer.
func (m *Masker) maskKeyEnds(text []byte) []byte {
	if !bytes.Contains(text, keyWord) {
		return text
	}
	return keyEnd().ReplaceAllFunc(text, func(end []byte) []byte {
		footer := keyFooter.FindIndex(end)[0]
		return append(m.replace(end[:footer], base64Run, keyKind, func([]byte) bool { return true }), end[footer:]...)
	})
}

func (m *Masker) maskEncodedKey(line []byte) []byte {
	pattern := wrappedLine()
	if hasEncodedKey(line) {
		pattern = encodedKey()
	} else if !m.key.isWrapped {
		return line
	}
	m.key.isWrapped = false
	return m.replace(line, pattern, keyKind, func(run []byte) bool {
		m.key.isWrapped = 40 <= len(run) && len(run) <= 128 && !bytes.HasSuffix(run, []byte("="))
		return true
	})
}

// maskKey masks what a line holds of private keys. A line of JSON may hold several whole ones.
func (m *Masker) maskKey(line []byte) []byte {
	if m.key.reach == 0 && !bytes.Contains(line, keyWord) {
		return line
	}
	var masked []byte
	for len(line) > 0 {
		if m.key.reach == 0 {
			header := keyHeader.FindIndex(line)
			if header == nil {
				break
			}
			masked = append(masked, line[:header[1]]...)
			line = line[header[1]:]
			m.key = keyState{reach: keyReach}
		}
		body := line
		footer := keyFooter.FindIndex(line)
		if footer != nil {
			body = line[:footer[0]]
		}
		masked = append(masked, m.maskKeyBody(body)...)
		line = line[len(body):]
		if footer != nil {
			m.key.reach = 0
		}
	}
	return slices.Concat(masked, line)
}

// maskKeyBody takes text of one line that follows a header, and has no footer.
func (m *Masker) maskKeyBody(body []byte) []byte {
	m.key.reach--
	if keyHeader.Match(body) {
		m.key.reach = keyReach
	}
	return m.replace(body, base64Run, keyKind, func(run []byte) bool {
		if isKeyLine(run) {
			m.key = keyState{reach: keyReach, hasBegun: true}
			return true
		}
		return m.key.hasBegun && notInNames.Match(run) // The last line is short.
	})
}

// isKeyLine tells a full line of a key, which usually has 64 characters, from a long name or a row of slashes.
func isKeyLine(run []byte) bool {
	if len(bytes.Trim(run, "/+")) >= 60 {
		return true
	}
	isLong := len(run) >= 48 || len(run) >= 32 && bytes.ContainsAny(run, "0123456789")
	return isLong && len(bytes.Trim(run, "/+")) > 0 && notInNames.Match(run)
}
