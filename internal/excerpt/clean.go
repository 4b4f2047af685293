package excerpt

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"claudecode-mcp/internal/text"
)

const (
	// A run of base64 is embedded data from these lengths on: in a data: URI, and anywhere else.
	shortestInURI = 128
	shortestBare  = 1024
	// keyLineBytes is a little less than a line of a private key has.
	keyLineBytes = 60
	// minifiedLineBytes is a mean length of lines that no person writes.
	minifiedLineBytes = 300
)

// Cleaner makes the lines of one file fit for the model, and keeps track of what it met in them.
type Cleaner struct {
	// Base64 is set once embedded data has become a marker.
	Base64 bool
	// BadBytes is set once what is not UTF-8 has been replaced.
	BadBytes bool
	// KeyLike is set by a line that may be part of a private key. Only the whole file can tell.
	KeyLike bool

	lines int
	bytes int
}

// Append adds a line to out, with a plain newline at its end.
func (c *Cleaner) Append(out, line []byte) []byte {
	line = bytes.TrimSuffix(line, []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	line, replaced := text.Repair(line)
	c.BadBytes = c.BadBytes || replaced
	c.KeyLike = c.KeyLike || bytes.Contains(line, []byte("PRIVATE KEY"))

	start := len(out)
	out = c.appendWithoutBase64(out, line)
	c.lines++
	c.bytes += len(out) - start
	return append(out, '\n')
}

// LongLines reports whether the lines so far look like a minifier's.
func (c *Cleaner) LongLines() bool {
	return c.bytes > 4*minifiedLineBytes && c.bytes > c.lines*minifiedLineBytes
}

func (c *Cleaner) appendWithoutBase64(out, line []byte) []byte {
	copied := 0
	for start := 0; start+keyLineBytes <= len(line); {
		end := runEnd(line, start)
		run := line[start:end]
		if len(run) >= keyLineBytes && looksEncoded(run) {
			c.KeyLike = true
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
		if end-start < keyLineBytes || !bytes.HasPrefix(line[end:], []byte(`\n`)) {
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
	return bytes.ContainsAny(run, "GHIJKLMNOPQRSTUVWXYZ") && bytes.ContainsAny(run, "ghijklmopqrstuvwxyz") && bytes.ContainsAny(run, "0123456789")
}
