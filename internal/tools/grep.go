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
	wanted, err := pattern.Compile(args.Pattern, pattern.Options{IgnoresCase: args.IgnoresCase, Multiline: args.Multiline})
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

func (s *search) resultsIn(name string, content []byte, needed int) ([]result, error) {
	if !s.pattern.Needles.OccurIn(content) {
		return nil, nil
	}
	limit := map[string]int{namesMode: 1, contentMode: needed, countMode: len(content)}[s.Mode]
	hits, err := s.pattern.Find(content, limit)
	if len(hits) == 0 {
		return nil, err
	}
	heading := name
	if s.corpus.isOneFile {
		heading = ""
	}
	switch {
	case s.Mode == namesMode:
		return []result{{text: omit.Label(name)}}, err
	case s.Mode == countMode:
		return []result{{text: fmt.Sprintf("%s:%d", omit.Label(name), len(hits))}}, err
	case s.OnlyMatch:
		return matchedParts(heading, hits), err
	}
	around := cmp.Or(s.Around, s.Context)
	return withContext(heading, content, hits, int(cmp.Or(s.Before, around)), int(cmp.Or(s.After, around)), needed), err
}
