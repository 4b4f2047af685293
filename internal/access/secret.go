package access

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// ErrSecret is the refusal of a file that is sent only if the caller names it or a rule opens it.
var ErrSecret = errors.New("it is likely to hold a secret")

const (
	// maxScanBytes bounds the search for a private key. Larger files are logs and data.
	maxScanBytes = 64 << 20
	// keyOverlap is more than a match of privateKey spans.
	keyOverlap = 1 << 10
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
	// so that code which merely names the header is no secret.
	privateKey = regexp.MustCompile(`(?s)PRIVATE KEY( BLOCK)?-----.{0,200}[A-Za-z0-9+/]{48}|[A-Za-z0-9+/]{48}.{0,200}-----END [A-Z ]*PRIVATE KEY`)
)

// secretHints spare most names the regular expressions, which would take longer than reading the file.
var secretHints = strings.Fields(`env vars pem key .p8 .p12 pfx ppk jks kdbx kube tfstate id_ rc pgpass passwd cred token dockercfg s3cfg boto cnf secret service`)

func namedLikeSecret(path string) bool {
	path = strings.ToLower(filepath.ToSlash(path))
	for _, ending := range secretInFolder {
		if strings.HasSuffix(path, ending) {
			return true
		}
	}
	name := plainName(filepath.Base(path))
	if !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(name, hint) }) {
		return false
	}
	name = backupSuffix.ReplaceAllString(name, "")
	return secretPath.MatchString(name) && !harmless.MatchString(name)
}

// InGitDir reports whether a path is .git or lies below it.
func InGitDir(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if plainName(part) == ".git" {
			return true
		}
	}
	return false
}

// opened reports whether an --allow=Read(...) rule admits a place although it looks like a secret.
func (p *Policy) opened(place Place) bool {
	return p.allows("Read", func(scope string) bool { return p.covers(scope, place.Real) })
}

// screenName refuses what is named like a secret, or is git's own, under either of its paths.
func (p *Policy) screenName(place Place) error {
	for _, path := range slices.Compact([]string{place.Path, place.Real}) {
		// A folder may be called credentials, and the project may lie below a .git.
		secret := namedLikeSecret(path) && !paths.IsDir(path)
		gitsOwn := InGitDir(strings.TrimPrefix(path, place.Root))
		if (secret || gitsOwn) && !p.opened(place) {
			return ErrSecret
		}
	}
	return nil
}

// ScreenContent refuses text that holds a private key.
func (p *Policy) ScreenContent(place Place, content []byte) error {
	if bytes.Contains(content, []byte("PRIVATE KEY")) && privateKey.Match(content) && !p.opened(place) {
		return ErrSecret
	}
	return nil
}

// ScreenStream is ScreenContent for bytes as they were saved, of any size.
func (p *Policy) ScreenStream(place Place, content io.Reader) error {
	content = io.LimitReader(text.Decode(content), maxScanBytes)
	var window bytes.Buffer
	for {
		_, err := io.CopyN(&window, content, 256<<10)
		if denial := p.ScreenContent(place, window.Bytes()); denial != nil {
			return denial
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		window.Next(window.Len() - keyOverlap)
	}
}

// ScreenFile is ScreenContent for what is on disk. Whoever reads the file reports what else is wrong with it.
func (p *Policy) ScreenFile(place Place) error {
	if !paths.IsFile(place.Real) {
		return nil
	}
	file, err := os.Open(place.Real)
	if err != nil {
		return nil
	}
	defer file.Close()
	return p.ScreenStream(place, file)
}
