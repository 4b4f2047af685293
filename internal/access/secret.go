package access

import (
	"bytes"
	"path/filepath"
	"regexp"
)

var (
	secretName = regexp.MustCompile(`(?i)^(\.env.*|.*\.(env|pem|key|p12|pfx|ppk|jks|keystore|tfstate)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|` +
		`\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|\.?credentials(\.json)?)$`)
	// privateKey is either end of a key, however it is quoted. It needs some of the key's body too,
	// so that code which merely names the header is no secret.
	privateKey = regexp.MustCompile(`(?s)PRIVATE KEY( BLOCK)?-----.{0,200}[A-Za-z0-9+/]{48}|[A-Za-z0-9+/]{48}.{0,200}-----END [A-Z ]*PRIVATE KEY`)
)

// NamedLikeSecret reports whether a file is one of those that are sent only when they are named.
func NamedLikeSecret(path string) bool { return secretName.MatchString(filepath.Base(path)) }

// HoldsPrivateKey reports the same of a file's content.
func HoldsPrivateKey(content []byte) bool {
	return bytes.Contains(content, []byte("PRIVATE KEY")) && privateKey.Match(content)
}
