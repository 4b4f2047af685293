package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

var (
	// severities has the gravest first, and colours has a terminal's code for each.
	severities = []string{"high", "medium", "low"}
	colours    = []string{"1;31", "33", "2"}

	lineBreak = regexp.MustCompile(`[\n\r\x{85}\x{2028}\x{2029}]`)
)

// finding is an item of an answer to schema.FindingsRef.
type finding struct {
	File     string      `json:"file"`
	Line     json.Number `json:"line"`
	Severity string      `json:"severity"`
	Problem  string      `json:"problem"`
}

func (f finding) rank() int { return slices.Index(severities, f.Severity) }

// location opens from the working directory. Claude's names start at the project.
func (f finding) location(project string) string {
	path := paths.From(project, f.File)
	here, _ := os.Getwd()
	here, _ = paths.Real(here)
	if relative, err := filepath.Rel(here, path); err == nil {
		path = relative
	}
	line, _ := f.Line.Float64() // The schema lets 41.0 pass.
	return fmt.Sprintf("%s:%.0f", lineBreak.ReplaceAllString(filepath.ToSlash(path), " "), max(1, line))
}

func printFindings(findings []finding, project string) error {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	for _, f := range findings {
		line := inert(fmt.Sprintf("%s: %s: %s", f.location(project), f.Severity, text.OneLine(f.Problem)))
		if isTerminal(os.Stdout) {
			line = wrap(line, cmp.Or(width, 80))
		}
		if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
			coloured := fmt.Sprintf("\x1b[%sm%s\x1b[0m:", colours[f.rank()], f.Severity)
			line = strings.Replace(line, " "+f.Severity+":", " "+coloured, 1)
		}
		if _, err := fmt.Println(line); err != nil {
			return err
		}
	}
	return nil
}

// wrap starts no line with what a CI runner would take for a command.
func wrap(line string, width int) string {
	const indent = "    "
	words := strings.Fields(line)
	var out strings.Builder
	out.WriteString(words[0])
	column := utf8.RuneCountInString(words[0])
	for _, word := range words[1:] {
		column += 1 + utf8.RuneCountInString(word)
		if column <= width || commandAtStart.MatchString(word) {
			out.WriteString(" " + word)
			continue
		}
		out.WriteString("\n" + indent + word)
		column = len(indent) + utf8.RuneCountInString(word)
	}
	return out.String()
}

func countFindings(findings []finding) string {
	if len(findings) == 0 {
		return "No findings."
	}
	counts := make([]int, len(severities))
	for _, f := range findings {
		counts[f.rank()]++
	}
	return fmt.Sprintf("%s: %d high, %d medium, %d low.",
		text.Count(len(findings), "finding"), counts[0], counts[1], counts[2])
}
