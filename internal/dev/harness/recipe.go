package harness

import (
	"flag"
	"path/filepath"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

// recipe [-save=FILE] HEADING runs the first code block under a heading of docs/recipes.md in a shell, or saves it.
func (s *scenario) recipe(ts *testscript.TestScript, negated bool, args []string) {
	flags := flag.NewFlagSet("recipe", flag.ContinueOnError)
	file := flags.String("save", "", "")
	ts.Check(flags.Parse(args))
	page := ts.ReadFile(filepath.Join(s.scripts, "../../docs/recipes.md"))
	block := regexp.MustCompile("(?s)# " + regexp.QuoteMeta(flags.Arg(0)) + "\n.*?```\\w+\n(.*?)```").FindStringSubmatch(page)
	if block == nil {
		ts.Fatalf("there is no recipe %q", flags.Arg(0))
	}
	if *file != "" {
		create(ts, ts.MkAbs(*file), []byte(block[1]))
		return
	}
	if err := ts.Exec("/bin/sh", "-ec", block[1]); (err != nil) != negated {
		ts.Fatalf("the recipe ends with %v", err)
	}
}
