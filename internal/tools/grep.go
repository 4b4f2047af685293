package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/tools/pattern"
)

const (
	maxSearchedBytes = 128 << 20
	maxWorkers       = 8
	// A worker takes shareFiles at a time, which mostly lie in one folder.
	shareFiles = 64
)

// The values of output_mode.
const (
	namesMode   = "files_with_matches"
	contentMode = "content"
	countMode   = "count"
)

type grepArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	Rev     string `json:"rev"`
	Glob    string `json:"glob"`
	Type    string `json:"type"`

	IgnoresCase bool `json:"-i"`
	Multiline   bool `json:"multiline"`

	Mode      string `json:"output_mode"`
	After     count  `json:"-A"`
	Before    count  `json:"-B"`
	Around    count  `json:"-C"`
	Context   count  `json:"context"`
	OnlyMatch bool   `json:"-o"`
	// Numbers is accepted, and lines always have their numbers.
	Numbers   bool   `json:"-n"`
	HeadLimit *count `json:"head_limit"`
	Offset    count  `json:"offset"`
}

// search is one use of grep.
type search struct {
	grepArgs
	corpus  *corpus
	pattern *pattern.Pattern
	sieve   access.Sieve
}

// finding is what has come of one file.
type finding struct {
	name    string
	results []result
	err     error
}

func (s *Set) grep(ctx context.Context, args grepArgs) (string, error) {
	args.Mode = cmp.Or(args.Mode, namesMode)
	if !slices.Contains([]string{namesMode, contentMode, countMode}, args.Mode) {
		return "", fmt.Errorf("output_mode is %s, %s or %s", namesMode, contentMode, countMode)
	}
	options := pattern.Options{IgnoresCase: args.IgnoresCase, Multiline: args.Multiline}
	options.EveryMatch = args.OnlyMatch && args.Mode == contentMode
	wanted, err := pattern.Compile(args.Pattern, options)
	if err != nil {
		return "", err
	}
	names, err := parseFilter(args.Glob, args.Type)
	if err != nil {
		return "", err
	}
	c, err := s.openCorpus(ctx, corpusQuery{access.Grep, s.absolute(args.Path), args.Rev, glob.All})
	defer c.close()
	if err != nil {
		return "", err
	}
	if !c.isOneFile {
		c.items = slices.DeleteFunc(c.items, func(it item) bool { return !names.admit(c.top.Name, it.name) })
	}
	return (&search{args, c, wanted, access.NewSieve(wanted.Needles)}).run(ctx)
}

func (s *search) run(ctx context.Context) (string, error) {
	page := newResults(s.Offset, s.HeadLimit)
	for _, found := range s.searchAll(ctx, page.needed()) {
		if found.err != nil && s.corpus.isOneFile {
			return "", found.err
		}
		if found.err != nil && !page.isCut {
			s.corpus.skip(found.name, found.err)
		}
		for _, line := range found.results {
			page.add(line)
		}
	}
	return page.finish(s.corpus.skipped), context.Cause(ctx)
}

func (s *search) resultsIn(ctx context.Context, name string, content []byte, needed int) []result {
	if !s.pattern.Needles.OccurIn(content) {
		return nil
	}
	var hits []pattern.Hit
	count := 0
	for hit := range s.pattern.Hits(ctx, content) {
		count++
		if s.Mode == contentMode && (len(hit.Text) > 0 || !s.OnlyMatch) {
			hits = append(hits, hit)
		}
		if s.Mode == namesMode || len(hits) == needed {
			break
		}
	}
	heading := name
	if s.corpus.isOneFile {
		heading = ""
	}
	switch {
	case count == 0:
		return nil
	case s.Mode == namesMode:
		return []result{{text: omit.Label(name)}}
	case s.Mode == countMode:
		return []result{{text: fmt.Sprintf("%s:%d", omit.Label(name), count)}}
	case s.OnlyMatch:
		return matchedParts(heading, hits)
	}
	around := cmp.Or(s.Around, s.Context)
	return withContext(heading, content, hits, int(cmp.Or(s.Before, around)), int(cmp.Or(s.After, around)), needed)
}
