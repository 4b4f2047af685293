package config

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
)

// DropProjectDotenv unsets the variables that Gemini CLI has copied from a project's .env into our
// environment. A cloned project could otherwise pay for a call, redirect it, or choose our settings.
// The files in the home folder are the user's own.
func DropProjectDotenv() {
	dir, err := os.Getwd()
	if os.Getenv("GEMINI_CLI") == "" || err != nil {
		return
	}
	for ; !paths.TooWide(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{".env", ".gemini/.env"} {
			path := filepath.Join(dir, name)
			if paths.IsFile(path) {
				content, _ := os.ReadFile(path) // What we cannot read, Gemini could not either.
				dropDefinedIn(string(content))
			}
		}
	}
}

// dropDefinedIn needs no parser that agrees with Gemini's in every corner: a variable goes if its
// name and each word of its value stand in the file. One that the user set otherwise stays.
func dropDefinedIn(dotenv string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		words := strings.FieldsFunc(value, func(r rune) bool { return r <= ' ' || r == '\ufffd' })
		notInFile := func(word string) bool { return !strings.Contains(dotenv, word) }
		if definesName(dotenv, name) && !slices.ContainsFunc(words, notInFile) {
			_ = os.Unsetenv(name) // It fails only for a name that cannot be set.
		}
	}
}

func definesName(dotenv, name string) bool {
	definition := `(?:^|[^\w])` + regexp.QuoteMeta(name) + `[\s\pZ\x{feff}]*[=:]`
	return strings.Contains(dotenv, name) && regexp.MustCompile(definition).MatchString(dotenv)
}
