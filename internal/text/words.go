package text

import (
	"fmt"
	"slices"
	"strings"
)

// Size words a number of bytes: "12 bytes", "4 MiB", "1.5 GiB".
func Size[N int | int64](bytes N) string {
	if bytes < 1024 {
		return Count(int(bytes), "byte")
	}
	size, unit := float64(bytes), ""
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}

// Count words a number of things: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins at most limit items, and counts the rest.
func List(items []string, separator string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:limit], separator), separator, len(items)-limit)
}

// Clip makes one line of about limit bytes at most.
func Clip(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return OneLine(s)
}

// OneLine puts one space in the place of each run of spaces and line breaks.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// IsOn reads a switch in a variable as the CLI does.
func IsOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// Head is at most the first n bytes of s, without a character that they would cut in half.
func Head(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }
