// Package secret tells the files that are likely to hold a secret, by name or by content.
package secret

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claudecode-mcp/internal/paths"
)

func anyOf(patterns string) string { return `(?:` + strings.Join(strings.Fields(patterns), "|") + `)` }

var (
	secretPath = regexp.MustCompile(`^` + anyOf(`
		\.env(rc|[._-].*)? \.dev\.vars(\..*)? .*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|kubeconfig)
		.*\.tfvars(\.json)? .*\.tfstate(\.\d+)? id_(rsa|dsa|ecdsa|ed25519)(_sk)?
		\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|dockercfg|s3cfg|boto|my\.cnf) _netrc kubeconfig
		\.?credentials \.secrets (.*[._-])?(credentials|secrets?)(\.\w+)?\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)
		kubeconfig\.(json|ya?ml) client_secret.*\.json service[_-]?account.*\.json`) + `$`)
	// secretInFolder are the files that only their folder tells apart.
	secretInFolder = []string{"/.claude/settings.local.json", "/.kube/config", "/.docker/config.json", "/.codex/auth.json", "/.gemini/oauth_creds.json"}
	backupSuffix   = regexp.MustCompile(`(~|\.(bak|backup|old|orig))$`)
	// harmless are templates and source code.
	harmless = regexp.MustCompile(`(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults|schema)([._-]|$)|\.([cm]?[jt]s|py|go|rb|rs|php|md)$`)

	// privateKey is either end of a key, however it is quoted. It needs some of the key's body too,
	// so that code which merely names the header is no secret. It is large, and seldom needed.
	privateKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)PRIVATE KEY( BLOCK)?-----.{0,200}[A-Za-z0-9+/]{48}|[A-Za-z0-9+/]{48}.{0,200}-----END [A-Z ]*PRIVATE KEY`)
	})
)

// secretHints spare most names the regular expressions, which would take longer than reading the file.
var secretHints = strings.Fields(`env vars pem key .p8 .p12 pfx ppk jks kdbx kube tfstate id_ rc pgpass passwd cred token dockercfg s3cfg boto cnf secret service`)

// Named reports whether a path is that of a file which usually holds a secret.
func Named(path string) bool {
	path = strings.ToLower(filepath.ToSlash(path))
	for _, ending := range secretInFolder {
		if strings.HasSuffix(path, ending) {
			return true
		}
	}
	name := paths.PlainName(filepath.Base(path))
	if !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(name, hint) }) {
		return false
	}
	name = backupSuffix.ReplaceAllString(name, "")
	return secretPath.MatchString(name) && !harmless.MatchString(name)
}

// InGitDir reports whether a path is .git or lies below it.
func InGitDir(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if paths.PlainName(part) == ".git" {
			return true
		}
	}
	return false
}

// HoldsKey reports whether text shows a private key.
func HoldsKey(content []byte) bool {
	return bytes.Contains(content, []byte("PRIVATE KEY")) && privateKey().Match(content)
}
