package excerpt

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/text"
)

const (
	// A run of base64 is embedded data from these lengths on: in a data: URI, and anywhere else.
	shortestInURI = 128
	shortestBare  = 1024
	// wrappedBytes is a little less than a line of wrapped base64 has.
	wrappedBytes = 60
	// longLineBytes is the length of a line that no person writes.
	longLineBytes = 1200
)

// Cleaner makes the lines of one file fit for the model, and keeps track of what it met in them.
type Cleaner struct {
	// Base64 is set once embedded data has become a marker.
	Base64 bool
	// BadBytes is set once what is not UTF-8 has been replaced.
	BadBytes bool
	// Masked is set once a line has had the marker of a secret.
	Masked bool

	longLines int
	// plainLines leaves out blank lines and comments, such as the licence above a bundle.
	plainLines int
}

// Append adds a line to out, with a plain newline at its end.
func (c *Cleaner) Append(out, line []byte) []byte {
	line = bytes.TrimSuffix(line, []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	line, replaced := text.Repair(line)
	c.BadBytes = c.BadBytes || replaced
	c.Masked = c.Masked || secret.HasMarker(line)
	if bytes.IndexByte(line, 0) >= 0 {
		line = bytes.ReplaceAll(line, []byte{0}, []byte("␀"))
	}

	start := len(out)
	out = c.appendWithoutBase64(out, line)
	c.count(bytes.TrimSpace(out[start:]))
	return append(out, '\n')
}

func (c *Cleaner) count(line []byte) {
	isComment := bytes.HasPrefix(line, []byte("/")) || bytes.HasPrefix(line, []byte("*"))
	if len(line) > longLineBytes {
		c.longLines++
	} else if len(line) > 0 && !isComment {
		c.plainLines++
	}
}

// LongLines reports whether the lines so far look like a minifier's: most of them are very long.
func (c *Cleaner) LongLines() bool { return c.longLines > c.plainLines }

func (c *Cleaner) appendWithoutBase64(out, line []byte) []byte {
	copied := 0
	for start := 0; start+wrappedBytes <= len(line); {
		end := runEnd(line, start)
		run := line[start:end]
		if len(run) >= wrappedBytes && looksEncoded(run) {
			inURI := bytes.HasSuffix(line[:start], []byte(";base64,"))
			if len(run) >= shortestBare || inURI && len(run) >= shortestInURI {
				c.Base64 = true
				out = append(out, line[copied:start]...)
				// The checksum shows whether two lines of a diff differ in their data.
				out = fmt.Appendf(out, "[base64: %s, %08x]", text.Size(len(run)), crc32.ChecksumIEEE(run))
				copied = end
			}
		}
		start = end + 1
	}
	return append(out, line[copied:]...)
}

// runEnd finds the end of the base64 at start. In JSON, such as a notebook's, it may be broken by \n.
func runEnd(line []byte, start int) int {
	end := start
	for end < len(line) {
		if isBase64[line[end]] {
			end++
			continue
		}
		if end-start < wrappedBytes || !bytes.HasPrefix(line[end:], []byte(`\n`)) {
			break
		}
		end += 2
	}
	return end
}

var isBase64 = func() (table [256]bool) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") {
		table[b] = true
	}
	return table
}()

// looksEncoded tells base64 from a hash in hex, a long number, a gene or a row of equals signs.
func looksEncoded(run []byte) bool {
	hasBothCases := bytes.ContainsAny(run, "GHIJKLMNOPQRSTUVWXYZ") && bytes.ContainsAny(run, "ghijklmopqrstuvwxyz")
	return hasBothCases && bytes.ContainsAny(run, "0123456789")
}
