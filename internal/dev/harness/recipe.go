package harness

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// recipe [-save=FILE] HEADING runs the first code block under a heading of docs/recipes.md or docs/gates.md in a shell, or saves it.
func (s *scenario) recipe(ts *testscript.TestScript, negated bool, args []string) {
	flags := flag.NewFlagSet("recipe", flag.ContinueOnError)
	file := flags.String("save", "", "")
	ts.Check(flags.Parse(args))
	docs := filepath.Join(s.scripts, "../../docs")
	page := ts.ReadFile(filepath.Join(docs, "recipes.md")) + ts.ReadFile(filepath.Join(docs, "gates.md"))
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

// manual PAGE FILE fails unless a page of the manual shows the file's text. Hashes and the project's folder may differ.
func (s *scenario) manual(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.ReadFile(filepath.Join(s.scripts, "../..", args[0]))
	text := strings.ReplaceAll(filepath.ToSlash(ts.ReadFile(args[1])), s.work+"/project", "/home/me/shop")
	hash := regexp.MustCompile(`\b[0-9a-f]{7,12}\b`)
	if !strings.Contains(hash.ReplaceAllString(page, "HASH"), hash.ReplaceAllString(text, "HASH")) {
		ts.Fatalf("%s does not show:\n%s", args[0], text)
	}
}
