package proc

import (
	"os"
	"regexp"
	"strings"
)

// basics are the variables that every program needs, and that hold no secret.
var basics = Names(`
	PATH HOME USER LOGNAME SHELL TERM TMPDIR TMP TEMP TZ LANG LANGUAGE LC_.* __CF_USER_TEXT_ENCODING
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES.* PROCESSOR_ARCHITECTURE XDG_.* DBUS_SESSION_BUS_ADDRESS`)

// Names matches the names of variables, in any letter case, against patterns with spaces between them.
func Names(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}

// Environment is ours, cut down to the basics and the variables that a child needs.
func Environment(needs func(name, value string) bool) []string {
	var env []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		basic := value != "" && basics.MatchString(name)
		if basic || needs(name, value) {
			env = append(env, entry)
		}
	}
	return env
}
