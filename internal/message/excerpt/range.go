package excerpt

import (
	"errors"
	"math"
	"regexp"
	"strconv"
)

// Range is some lines of a file. The zero value is all of them.
type Range struct {
	First int
	Last  int
	// Tail, if set, is the number of lines at the file's end, and stands in for the others.
	Tail int
}

var (
	rangeSuffix = regexp.MustCompile(`(?s)^(.+):(?:(\d+)|(\d+)-(\d*)|-(\d+))$`)
	errNoRange  = errors.New("that is no range. Lines count from 1. " +
		"Write path:10-40, path:4800- for the rest, or path:-200 for the last 200")
)

// AllLines is the resolved range of a whole file.
var AllLines = Range{First: 1, Last: math.MaxInt}

// CutRange takes ":10", ":10-40", ":4800-" or ":-200" off a path. A path with none stays whole.
func CutRange(entry string) (path string, lines Range, err error) {
	parts := rangeSuffix.FindStringSubmatch(entry)
	if parts == nil {
		return entry, Range{}, nil
	}
	path, single, from, to, tail := parts[1], parts[2], parts[3], parts[4], parts[5]
	switch {
	case single != "":
		lines = Range{First: number(single), Last: number(single)}
	case tail != "":
		lines = Range{Tail: number(tail)}
	case to == "":
		lines = Range{First: number(from), Last: math.MaxInt}
	default:
		lines = Range{First: number(from), Last: number(to)}
	}
	if lines.Tail == 0 && (lines.First < 1 || lines.Last < lines.First) {
		return path, lines, errNoRange
	}
	return path, lines, nil
}

// number gives the largest int for too many digits, which is past the end of any file.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// IsWhole reports whether no range was given.
func (r Range) IsWhole() bool { return r == Range{} }
