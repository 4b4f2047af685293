package tools

import (
	"bytes"
	"fmt"
	"strings"

	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/text"
	"claudecode-mcp/internal/tools/pattern"
)

// Of a longer line, grep shows maxShownBytes, which start leadBytes before the match.
const (
	maxShownBytes = 500
	leadBytes     = 100
)

// withContext gives at most needed lines, as "12:match" or "13-context".
func withContext(name string, content []byte, hits []pattern.Hit, before, after, needed int) []result {
	var results []result
	number, lastHit := 0, 0
	for line := range bytes.Lines(content) {
		number++
		isHit := len(hits) > 0 && hits[0].Line == number
		precedesHit := len(hits) > 0 && hits[0].Line-number <= before
		followsHit := lastHit > 0 && number-lastHit <= after
		if len(results) == needed || len(hits) == 0 && !followsHit {
			break
		}
		if !precedesHit && !followsHit {
			continue
		}
		shown := "" // A blank line of context needs no number.
		if isHit {
			shown = fmt.Sprintf("%d:%s", number, clipped(line, hits[0].Column))
			lastHit = number
			hits = hits[1:]
		} else if len(bytes.TrimRight(line, "\r\n")) > 0 {
			shown = fmt.Sprintf("%d-%s", number, clipped(line, 0))
		}
		results = append(results, result{name, shown})
	}
	return results
}

func matchedParts(name string, hits []pattern.Hit) []result {
	var results []result
	for _, hit := range hits {
		results = append(results, result{file: name, text: fmt.Sprintf("%d:%s", hit.Line, clipped(hit.Text, 0))})
	}
	return results
}

func clipped(line []byte, column int) string {
	lead := ""
	if len(line) > maxShownBytes && column > maxShownBytes/2 {
		lead = "…"
		line = line[column-leadBytes:]
	}
	shown := strings.TrimSuffix(string(new(excerpt.Cleaner).Append(nil, line)), "\n")
	if len(shown) > maxShownBytes {
		shown = text.Head(shown, maxShownBytes) + "…"
	}
	return lead + shown
}
