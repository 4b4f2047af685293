package fake

import (
	"fmt"
	"slices"
	"strings"
)

// Flags maps the flags that the fake knows to whether they take a value. A contract test holds each
// against the real CLI.
var Flags = map[string]bool{
	"-p": false, "--print": false, "-v": false, "--version": false, "--verbose": false, "--bare": false,
	"--include-partial-messages": false, "--no-session-persistence": false, "--strict-mcp-config": false,
	"--disable-slash-commands": false, "--dangerously-skip-permissions": false, "--await-claim": false,
	"--input-format": true, "--output-format": true, "--setting-sources": true, "--settings": true,
	"--tools": true, "--allowedTools": true, "--disallowedTools": true, "--permission-mode": true,
	"--add-dir": true, "--mcp-config": true, "--model": true, "--effort": true, "--json-schema": true,
	"--system-prompt": true, "--append-system-prompt": true, "--max-turns": true, "--max-budget-usd": true,
}

// given maps the flags of a run to their values.
type given map[string]string

func (g given) has(spellings ...string) bool {
	for _, name := range spellings {
		if _, ok := g[name]; ok {
			return true
		}
	}
	return false
}

// parseFlags words its errors as the real CLI does.
func parseFlags(args []string, lacks string) (given, error) {
	flags := given{}
	for args = slices.Clone(args); len(args) > 0; args = args[1:] {
		name, value, joined := strings.Cut(args[0], "=")
		takesValue, known := Flags[name]
		switch {
		case !strings.HasPrefix(name, "-"):
			return nil, fmt.Errorf("fakeclaude takes its prompt on stdin, as stream-json, not as the argument %q", args[0])
		case !known || name == lacks:
			return nil, fmt.Errorf("unknown option '%s'", args[0])
		case takesValue && !joined && len(args) == 1:
			return nil, fmt.Errorf("option '%s' argument missing", name)
		case takesValue && !joined:
			args = args[1:]
			value = args[0]
		}
		flags[name] = value
	}
	return flags, nil
}
