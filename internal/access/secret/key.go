package secret

import (
	"bytes"
	"regexp"
	"slices"
)

// keyState is where a Masker stands in a PEM or PGP private key.
type keyState int

const (
	outsideKey keyState = iota
	// afterHeader may also be code that merely names the header.
	afterHeader
	inKey
)

const (
	keyKind = "private key"
	// maxQuotingBytes is what may stand around a key's line, such as sb.append("\n");
	maxQuotingBytes = 40
)

var (
	keyWords  = []byte("PRIVATE KEY")
	keyHeader = regexp.MustCompile(`BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)
	keyFooter = regexp.MustCompile(`-----END [A-Z0-9 ]*PRIVATE KEY`)
	// keyField stands between the header and the key, as "Proc-Type: 4,ENCRYPTED" does.
	keyField = regexp.MustCompile(`(?:Proc-Type|DEK-Info|Version|Comment): [^\\]*`)
	// keyLine starts with a letter or a digit, which a row of slashes lacks.
	keyLine = regexp.MustCompile(`([A-Za-z0-9](?:[A-Za-z0-9+/=]|\\/){31,})`)
	// keyPiece is base64 that starts a line or a string, or follows a space or an escape such as \n.
	keyPiece = regexp.MustCompile("(?:^|[\\s\"'`>;#]|\\\\[nr])((?:[A-Za-z0-9+/=]|\\\\/){4,})")
	// noWords is a line with only quotes, escapes and the like.
	noWords = regexp.MustCompile(`^(?:\W|\\[nr])*$`)
)

// maskKey masks what a line holds of private keys. A line of JSON may hold several whole ones.
func (m *Masker) maskKey(line []byte) []byte {
	if m.key == outsideKey && !bytes.Contains(line, keyWords) {
		return line
	}
	var masked []byte
	for len(line) > 0 {
		if m.key == outsideKey {
			header := keyHeader.FindIndex(line)
			if header == nil {
				break
			}
			masked = append(masked, line[:header[1]]...)
			line = line[header[1]:]
			m.key = afterHeader
		}
		body := line
		footer := keyFooter.FindIndex(line)
		if footer != nil {
			body = line[:footer[0]]
		}
		masked = append(masked, m.maskKeyBody(body)...)
		line = line[len(body):]
		if footer != nil {
			m.key = outsideKey
		}
	}
	return slices.Concat(masked, line)
}

// maskKeyBody takes text of one line that follows a header, and has no footer.
func (m *Masker) maskKeyBody(body []byte) []byte {
	withoutFields := keyField.ReplaceAll(body, nil)
	if noWords.Match(withoutFields) {
		return body
	}
	if isMostlyKey(withoutFields) {
		m.key = inKey
		body = m.replace(body, keyPiece, keyKind)
		return m.replace(body, keyLine, keyKind) // It may follow quoting that keyPiece does not know.
	}
	isShortLastLine := m.key == inKey
	m.key = outsideKey
	if isShortLastLine {
		return m.replace(body, keyPiece, keyKind)
	}
	return body
}

func isMostlyKey(body []byte) bool {
	keyBytes := 0
	for _, line := range keyLine.FindAll(body, -1) {
		keyBytes += len(line)
	}
	quoting := len(bytes.TrimSpace(body)) - keyBytes
	return keyBytes > 0 && quoting < max(maxQuotingBytes, keyBytes)
}
