package diff

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"claudecode-mcp/internal/paths"
)

var (
	pathsSeparator = regexp.MustCompile(`(?:^|\s)--(?:\s|$)`)
	patchStart     = regexp.MustCompile(`(?m)^(?:diff --git |@@ -\d|--- \S.*\r?\n\+\+\+ )`)

	errPasted = errors.New("it takes the name of a change, not a patch. " +
		"Use auto for your own changes, or put the patch in `context`")
	errQuoting = errors.New(`the paths after "--" are read as in a shell. ` +
		`Put single quotes around one with a space, a bracket or a $`)
)

// Split takes "main -- src ':!*_test.go'" apart into its form and its pathspecs.
func Split(argument string) (form string, pathspecs []string, err error) {
	if patchStart.MatchString(argument) {
		return "", nil, errPasted
	}
	parts := pathsSeparator.Split(argument, 2)
	form = strings.TrimSpace(parts[0])
	if len(parts) == 1 {
		return form, nil, nil
	}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(filepath.ToSlash(parts[1]))) {
		if err != nil || !isLiteral(word) {
			return "", nil, errQuoting
		}
		// With no way to read folders, it leaves a glob as it is.
		expanded, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + paths.Home())}, word)
		if err != nil {
			return "", nil, errQuoting
		}
		pathspecs = append(pathspecs, expanded...)
	}
	return form, pathspecs, nil
}

// CureForUnsent says how to have a file reviewed that the diff of this argument has left out.
func CureForUnsent(argument string, file File) string {
	if !file.canBeNamed {
		return "The other notes say why."
	}
	if file.Patch.Bytes > 2*sourceBytes {
		part := max(1, file.Patch.NewLines*sourceBytes/file.Patch.Bytes)
		return fmt.Sprintf("Its patch outgrows most models. Review it in parts, as with the file %s:1-%d", file.Name, part)
	}
	form, _, _ := Split(argument) // It has been read before.
	return "To review it, narrow the diff, as in: " + cmp.Or(form, "HEAD") + " -- " + shellWord(file.Name)
}

func isLiteral(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			continue
		}
		return false
	}
	return true
}

// shellWord quotes a path so that Split reads it back.
func shellWord(path string) string {
	quoted, _ := syntax.Quote(filepath.ToSlash(path), syntax.LangBash) // It fails only for a NUL.
	return quoted
}
