package fault

import (
	"regexp"
	"slices"
	"strings"
)

const (
	blanked = "[redacted]"
	// Shorter values, such as MAX_THINKING_TOKENS=1024, would blank ordinary words and numbers.
	shortestSecret = 8
)

var (
	secretName  = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASSW|HEADERS|CREDENTIAL`)
	secretShape = regexp.MustCompile(
		`(?i)(\b(?:bearer\s+|basic\s+|api[-_]?key"?\s*[:=]\s*"?))[\w.~+/=-]{16,}|\bsk-[\w-]{8,}`)
	urlLogin = regexp.MustCompile(`://[^/\s]+@`)
)

// Redact blanks the values of the secret variables in env, and whatever looks like a credential.
func Redact(message string, env []string) string {
	var secrets []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); secretName.MatchString(name) {
			// A list of headers holds several secrets, and an error may quote just one.
			secrets = append(append(secrets, value), strings.Fields(value)...)
		}
	}
	// Longest first, so that a secret which contains another goes whole.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			message = strings.ReplaceAll(message, secret, blanked)
		}
	}
	message = urlLogin.ReplaceAllString(message, "://"+blanked+"@")
	return secretShape.ReplaceAllString(message, "${1}"+blanked)
}
