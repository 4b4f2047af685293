package secret

import (
	"bytes"
	"regexp"
	"sync"
)

// tokenForm is a kind of token that nothing else looks like.
type tokenForm struct {
	kind string
	// hint is in every line that holds such a token.
	hint    []byte
	pattern func() *regexp.Regexp
}

// tokenStart keeps a form from matching inside a word. An escape such as \n, %20 or a colour code
// ends a word.
const tokenStart = `(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m|\\u[0-9a-fA-F]{4})`

// form takes a pattern whose first group is the secret. It is compiled at its first use.
func form(kind, hint, pattern string) tokenForm {
	compile := func() *regexp.Regexp { return regexp.MustCompile(tokenStart + pattern) }
	return tokenForm{kind, []byte(hint), sync.OnceValue(compile)}
}

var tokenForms = []tokenForm{
	form("GitHub token", "gh", `(gh[pousr]_[A-Za-z0-9]{36,})`),
	form("GitHub token", "github_pat_", `(github_pat_[A-Za-z0-9]{22}_\w{40,})`),
	form("GitLab token", "glpat-", `(glpat-[\w-]{20,}(?:\.\w+)*)`),
	form("Anthropic key", "sk-ant-", `(sk-ant-[a-z]+\d\d-[\w-]{32,})`),
	form("OpenAI key", "sk-", `(sk-(?:proj|svcacct|admin)-[\w-]{40,}|sk-\w{20}T3BlbkFJ\w{20})`),
	form("AWS key", "AKIA", `(AKIA[A-Z0-9]{16})\b`),
	form("AWS key", "ASIA", `(ASIA[A-Z2-7]{16})\b`),
	form("AWS secret", "secret_access_key", `secret_access_key\W{1,6}([A-Za-z0-9+/]{40})`),
	form("AWS secret", "SECRET_ACCESS_KEY", `SECRET_ACCESS_KEY\W{1,6}([A-Za-z0-9+/]{40})`),
	form("Google key", "AIza", `(AIza[\w-]{35,})`),
	form("Google secret", "GOCSPX-", `(GOCSPX-[\w-]{28})`),
	form("Slack token", "xox", `(xox[abprs]-\d+-[\w-]{16,})`),
	form("Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/T\w+/B\w+/(\w{24})`),
	form("Stripe key", "k_live_", `([rs]k_live_[A-Za-z0-9]{20,})`),
	form("npm token", "npm_", `(npm_[A-Za-z0-9]{36})\b`),
	form("PyPI token", "pypi-AgE", `(pypi-AgE[\w-]{50,})`),
	form("Hugging Face token", "hf_", `(hf_[A-Za-z0-9]{34})\b`),
	form("SendGrid key", "SG.", `(SG\.[\w-]{22}\.[\w-]{43})`),
	form("Docker token", "dckr_pat_", `(dckr_pat_[\w-]{27,})`),
	form("Vault token", "hvs.", `(hvs\.CAES[\w-]{80,}|hvs\.[A-Za-z0-9]{24}\b)`),
	form("Shopify token", "shp", `(shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32})`),
	form("DigitalOcean token", "_v1_", `(do[opr]_v1_[0-9a-f]{64})`),
	form("private key", "AGE-SECRET-KEY-1", `(AGE-SECRET-KEY-1[A-Z0-9]{58})`),
	// A PEM key in base64, as in a Kubernetes Secret: "-----BEGIN ", then PRIVATE, RSA, EC or OPENSSH.
	form("private key", "LS0tLS1CRUdJTiB", `(LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVO)[\w+/=]{40,})`),
}

func (m *Masker) maskTokens(line []byte) []byte {
	for _, form := range tokenForms {
		if bytes.Contains(line, form.hint) {
			line = m.replace(line, form.pattern(), form.kind, isRealToken)
		}
	}
	return line
}

// isRealToken is false for a placeholder, and for a word in capitals such as ASIAPACIFICSOUTHEAST.
func isRealToken(token []byte) bool {
	if bytes.Contains(token, []byte("EXAMPLE")) || bytes.Contains(bytes.ToLower(token), []byte("xxxxxxxxxxxx")) {
		return false
	}
	return !bytes.HasPrefix(token, []byte("ASIA")) || bytes.ContainsAny(token, "234567")
}

// mayHoldToken is a quick test, since a search runs it on every byte of a project. It looks only at
// the lines that have shortestToken word characters in a row.
func mayHoldToken(lines []byte) bool {
	for end := shortestToken; end <= len(lines); {
		start := end
		for start > end-shortestToken && isWordByte[lines[start-1]] {
			start--
		}
		if start > end-shortestToken {
			end = start + shortestToken
			continue
		}
		lineStart := bytes.LastIndexByte(lines[:start], '\n') + 1
		line, _, _ := bytes.Cut(lines[lineStart:], []byte("\n"))
		if holdsToken(line) {
			return true
		}
		end = lineStart + len(line) + shortestToken
	}
	return false
}

func holdsToken(line []byte) bool {
	for _, form := range tokenForms {
		if bytes.Contains(line, form.hint) && form.pattern().Match(line) {
			return true
		}
	}
	return false
}

var isWordByte = func() (table [256]bool) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") {
		table[b] = true
	}
	return table
}()
