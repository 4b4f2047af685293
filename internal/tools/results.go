package tools

import (
	"cmp"
	"strings"

	"claudecode-mcp/internal/message/omit"
)

const (
	usualResults = 250
	maxResults   = 2000
	// noResults is the same whether or not any closed file exists.
	noResults = "No match. Secrets and denied files are not searched. To search what git ignores, give it as path."
)

// result is one line of what grep or glob finds.
type result struct {
	// file, if set, heads the lines of one file.
	file string
	text string
}

// results is one page of result lines.
type results struct {
	offset, limit int

	out strings.Builder
	// added includes those before offset.
	added int
	file  string
	isCut bool
}

// newResults takes a limit of 0 for as many as fit.
func newResults(offset count, limit *count) *results {
	r := &results{offset: int(offset), limit: usualResults}
	if limit != nil {
		r.limit = min(maxResults, cmp.Or(int(*limit), maxResults))
	}
	return r
}

// needed is how many more it takes to fill the page, and to know that there is another.
func (r *results) needed() int { return r.offset + r.limit + 1 - r.added }

func (r *results) add(line result) {
	r.isCut = r.isCut || r.needed() == 1 || r.out.Len() > maxOutputBytes
	if r.isCut {
		return
	}
	r.added++
	if r.added <= r.offset {
		return
	}
	if line.file != r.file {
		r.file = line.file
		r.out.WriteString("# " + omit.Label(line.file) + "\n")
	}
	r.out.WriteString(line.text + "\n")
}

func (r *results) finish(skipped omit.List) string {
	switch {
	case r.isCut:
		r.out.WriteString(moreAt(r.added))
	case r.added == 0:
		r.out.WriteString(noResults + "\n")
	case r.added <= r.offset:
		r.out.WriteString("[That is past the end.]\n")
	}
	return strings.TrimSuffix(r.out.String()+skipped.String(), "\n")
}
