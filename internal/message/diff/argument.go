package diff

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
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

// Join undoes Split.
func Join(form string, pathspecs []string) string {
	if len(pathspecs) > 0 {
		form += " --"
	}
	for _, pathspec := range pathspecs {
		form += " " + shellWord(pathspec)
	}
	return form
}

// maxCureNames keeps a cure short enough to be copied.
const maxCureNames = 100

// Cure says how to have the files reviewed that Missing has returned.
func (d *Diff) Cure(missing []File) string {
	missing = slices.DeleteFunc(slices.Clone(missing), func(f File) bool { return !f.isHeldBack() })
	if len(missing) == 0 {
		return "The other notes say why."
	}
	slices.SortStableFunc(missing, func(a, b File) int { return a.Bytes - b.Bytes })
	if f := missing[0]; f.Bytes > 2*sourceBytes {
		part := max(1, f.newLines*sourceBytes/f.Bytes)
		return fmt.Sprintf("Its patch outgrows most models. Send it in parts, in `files` or with `ask`, as in: %s:1-%d",
			f.Name, part)
	}
	lead := "To review it, narrow the diff, as in"
	var words []string
	size := 0
	for _, f := range missing {
		size += f.Bytes
		if size > 2*sourceBytes || len(words) == maxCureNames {
			lead = "That is more than one review can hold. Narrow the diff, and start with"
			break
		}
		word := literal(f.Name)
		if f.isInFolder() {
			word = f.folder.pathspec
		}
		if f.isInFolder() && len(missing) <= maxCureNames { // A file that is named is sure to get room.
			word += "/" + strings.TrimPrefix(f.Name, f.folder.name)
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return lead + ": " + Join(d.Request.WrittenForm(), words)
}

// literal keeps a name from being read as a glob, or as git's magic.
func literal(name string) string {
	if glob.Is(name) || strings.HasPrefix(name, ":") {
		return ":(literal)" + name
	}
	return name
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
