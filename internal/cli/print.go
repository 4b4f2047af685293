package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// This file prints text that is not the server's own, so that it gives no orders to a terminal or a CI runner.

var (
	// commandAtStart is GitHub's, and commandAnywhere is GitHub's older one, Azure's and TeamCity's.
	commandAtStart  = regexp.MustCompile(`(?m)^([\s\pZ]*)::`)
	commandAnywhere = regexp.MustCompile(`##(\w*\[)`)
)

// inert keeps the lines of s, and a path at the start of one still opens.
func inert(s string) string {
	s = commandAtStart.ReplaceAllString(withoutControls(s), "$1./::")
	return commandAnywhere.ReplaceAllString(s, "## $1")
}

func printNote(note string) {
	fmt.Fprintln(os.Stderr, inert(strings.TrimSuffix(note, "\n")))
}

// withoutControls keeps text that Claude has read somewhere from giving orders to the terminal.
func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// escapeControls escapes the control characters that JSON lets stand in a string, and breaks up CI commands.
func escapeControls(json string) string {
	var out strings.Builder
	for _, r := range json {
		if unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return commandAnywhere.ReplaceAllString(out.String(), `#\u0023$1`)
}

func printAnswer(line string) error {
	if isTerminal(os.Stdout) {
		line = withoutControls(line)
	}
	_, err := fmt.Println(strings.TrimSuffix(line, "\n"))
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
