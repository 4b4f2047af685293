package harness

import (
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// match SUBJECT REGEXP...
func (s *scenario) match(ts *testscript.TestScript, negated bool, args []string) {
	got := s.subject(ts, args[0])
	for _, pattern := range args[1:] {
		if s.compile(ts, pattern).MatchString(got) == negated {
			ts.Fatalf("%s matches %#q: %v, want %v\n%.6000s", args[0], pattern, negated, !negated, got)
		}
	}
}

// equal SUBJECT TEXT
func (s *scenario) equal(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := s.subject(ts, args[0]), s.value(ts, args[1]); got != want {
		ts.Fatalf("%s is (%d bytes)\n%.3000s\nwant (%d bytes)\n%.3000s", args[0], len(got), got, len(want), want)
	}
}

// until SUBJECT REGEXP
func (s *scenario) until(ts *testscript.TestScript, _ bool, args []string) {
	pattern := s.compile(ts, args[1])
	if poll(patience, "", func() bool { return pattern.MatchString(s.subject(ts, args[0])) }) != nil {
		s.match(ts, false, args)
	}
}

// under SUBJECT NUMBER
func (s *scenario) under(ts *testscript.TestScript, _ bool, args []string) {
	got, err := strconv.Atoi(s.subject(ts, args[0]))
	ts.Check(err)
	limit, err := strconv.Atoi(args[1])
	ts.Check(err)
	if ts.Logf("%s is %d", args[0], got); got >= limit {
		ts.Fatalf("%s is %d, want under %d", args[0], got, limit)
	}
}

// save SUBJECT FILE
func (s *scenario) save(ts *testscript.TestScript, _ bool, args []string) {
	if args[1] == "stdout" {
		_, err := ts.Stdout().Write([]byte(s.subject(ts, args[0])))
		ts.Check(err)
		return
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(s.subject(ts, args[0])), 0o600))
}

func (s *scenario) compile(ts *testscript.TestScript, pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile("(?m)" + workPath.ReplaceAllStringFunc(pattern, s.pathPattern))
	ts.Check(err)
	return compiled
}

var workPath = regexp.MustCompile(`\$WORK[\w./\\-]*`)

// pathPattern fills in $WORK. On Windows the path may have either separator, or JSON's for a backslash.
func (s *scenario) pathPattern(path string) string {
	path = strings.Replace(path, "$WORK", regexp.QuoteMeta(s.work), 1)
	if runtime.GOOS == "windows" {
		return strings.ReplaceAll(path, "/", `[/\\]+`)
	}
	return path
}
