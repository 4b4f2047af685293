package access

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/paths"
)

// maxPathBytes bounds the search for a file's name at the start of a line.
const maxPathBytes = 4096

// searchOutput is what Grep and Glob give. A key that is not here is not passed on.
type searchOutput struct {
	Mode      string   `json:"mode,omitempty"`
	Filenames []string `json:"filenames"`
	NumFiles  int      `json:"numFiles"`
	// Content has "name:number:text" for each match, or "name:count" for each file.
	Content    *string `json:"content,omitempty"`
	NumLines   *int    `json:"numLines,omitempty"`
	NumMatches *int    `json:"numMatches,omitempty"`

	AppliedLimit  *int     `json:"appliedLimit,omitempty"`
	AppliedOffset *int     `json:"appliedOffset,omitempty"`
	Truncated     *bool    `json:"truncated,omitempty"`
	TimedOut      *bool    `json:"timedOut,omitempty"`
	DurationMS    *float64 `json:"durationMs,omitempty"`
}

// Screening is the gate's word on what a search has found.
type Screening struct {
	IsSearch bool
	// Output, if set, is what Claude gets in its place.
	Output json.RawMessage
	// Withheld names the files that were taken out.
	Withheld []string
}

// screener judges the files in one search's output.
type screener struct {
	gate *Gate
	cwd  string
	// denials has an entry for each file that has been judged.
	denials  map[string]error
	withheld []string
}

// Screen takes out of a search's output all that Claude may not read. Where a search starts says
// little of where it leads, and the CLI drops its own rules without a word.
func (g *Gate) Screen(use Use, output json.RawMessage) (Screening, error) {
	if !tools[use.Tool].searches {
		return Screening{}, nil
	}
	args, _ := g.arguments(use)                          // The use has been admitted.
	if paths.IsFile(absolute(args.cwd, args.searched)) { // That one file has been judged.
		return Screening{}, nil
	}
	var found searchOutput
	if json.Unmarshal(output, &found) != nil || found.Filenames == nil {
		return Screening{}, errors.New("the CLI gave a search result in a form that the server cannot check")
	}
	s := &screener{gate: g, cwd: args.cwd, denials: map[string]error{}}
	if !s.screen(&found) {
		return Screening{IsSearch: true}, nil
	}
	screened, err := json.Marshal(found)
	return Screening{true, screened, s.withheld}, err
}

// screen reports whether it has taken anything out.
func (s *screener) screen(found *searchOutput) bool {
	if found.Content == nil || *found.Content == "" {
		before := len(found.Filenames)
		found.Filenames = slices.DeleteFunc(found.Filenames, s.withholds)
		found.NumFiles = len(found.Filenames)
		return found.NumFiles < before
	}
	lines := strings.Split(*found.Content, "\n")
	kept := s.admittedLines(lines)
	found.Content = new(strings.Join(kept, "\n"))
	if found.Mode == "count" {
		found.NumFiles = len(kept)
		found.NumMatches = new(sumOfCounts(kept))
	} else {
		found.NumLines = new(len(kept))
	}
	return len(kept) < len(lines)
}

func (s *screener) admittedLines(lines []string) []string {
	var kept []string
	afterUnknown := false
	for _, line := range lines {
		if line == "--" { // It stands between groups of lines.
			if len(kept) > 0 && kept[len(kept)-1] != line {
				kept = append(kept, line)
			}
			continue
		}
		sources := s.sources(line)
		// A line of no file may be the start of a name with a newline in it, whose end is then a lie.
		if len(sources) > 0 && !afterUnknown && !slices.ContainsFunc(sources, s.withholds) {
			kept = append(kept, line)
		}
		afterUnknown = len(sources) == 0
	}
	return kept
}

// sources lists each file that a line may come from. A name can itself hold ":" and "-".
func (s *screener) sources(line string) []string {
	var files []string
	for i, c := range []byte(line[:min(len(line), maxPathBytes)]) {
		start := line[:i]
		if os.IsPathSeparator(c) && i > 0 && !paths.IsDir(s.path(line[:i+1])) {
			break
		}
		if c != ':' && c != '-' {
			continue
		}
		if _, judged := s.denials[start]; judged || paths.IsFile(s.path(start)) {
			files = append(files, start)
		}
	}
	return files
}

func (s *screener) path(name string) string { return paths.From(s.cwd, filepath.FromSlash(name)) }

func (s *screener) withholds(name string) bool {
	denial, judged := s.denials[name]
	if judged {
		return denial != nil
	}
	denial = s.gate.readable(s.path(name))
	if denial == nil && !paths.Exists(s.path(name)) { // It may be a piece of another name.
		denial = os.ErrNotExist
	}
	s.denials[name] = denial
	if denial != nil {
		s.withheld = append(s.withheld, s.gate.policy.Name(s.path(name)))
	}
	return denial != nil
}

func sumOfCounts(lines []string) int {
	sum := 0
	for _, line := range lines {
		count, _ := strconv.Atoi(line[strings.LastIndexByte(line, ':')+1:])
		sum += count
	}
	return sum
}
