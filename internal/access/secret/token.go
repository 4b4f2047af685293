package secret

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// form is a way to recognise a secret in a line.
type form struct {
	kind string
	// hints are the texts at which pattern is tried. Its first group that takes part is the secret.
	hints   []string
	pattern func() *regexp.Regexp
	// before must match at the end of what precedes the hint.
	before   func() *regexp.Regexp
	isSecret func(value []byte) bool
	// isGeneral is set if the form goes by what stands around the secret.
	isGeneral bool
}

// lazily spares the start the expressions that most calls never need.
func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// atHint anchors a pattern. Otherwise each try would search all the rest of the text.
func atHint(pattern string) func() *regexp.Regexp { return lazily(`^(?:` + pattern + `)`) }

// wordEnd keeps a token from matching inside a word. An escape such as \n, %20 or a colour code ends a word.
var wordEnd = lazily(`(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m|\\u[0-9a-fA-F]{4})$`)

// token is a form that nothing else looks like.
func token(kind, hints, pattern string) *form {
	return &form{kind, strings.Fields(hints), atHint(pattern), wordEnd, isRealToken, false}
}

var tokenForms = []*form{
	token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", `(gh._(?:\d+_eyJ[\w.-]{30,}|[A-Za-z0-9]{36,}))`),
	token("GitHub token", "github_pat_", `(github_pat_[A-Za-z0-9]{22}_\w{40,})`),
	token("GitLab token", "glpat- glrt- gldt-", `(\w+-[\w-]{20,}(?:\.\w+)*)`),
	token("Anthropic key", "sk-ant-", `(sk-ant-[a-z]+\d\d-[\w-]{32,})`),
	token("OpenAI key", "sk-", `(sk-(?:proj|svcacct|admin)-[\w-]{40,}|sk-\w{20}T3BlbkFJ\w{20})`),
	token("AWS key", "AKIA ASIA", `(AKIA[A-Z0-9]{16}|ASIA[A-Z2-7]{16})\b`),
	token("AWS secret", "secret_access_key SECRET_ACCESS_KEY", `\w{17}[^\w\n]{1,6}([A-Za-z0-9+/]{40})`),
	token("Bedrock key", "ABSK", `(ABSK[A-Za-z0-9+/]{60,}=*)`),
	token("Google key", "AIza AQ.", `(AIza[\w-]{35,}|AQ\.[\w-]{40,})`),
	token("Google secret", "GOCSPX-", `(GOCSPX-[\w-]{28})`),
	token("Slack token", "xox xapp-", `((?:xox[abprs]|xapp)-\d+-[\w-]{16,})`),
	token("Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/T\w+/B\w+/(\w{24})`),
	token("Stripe key", "rk_live_ sk_live_ whsec_", `(.k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9+/]{24,}=*)`),
	token("npm token", "npm_", `(npm_[A-Za-z0-9]{36})\b`),
	token("PyPI token", "pypi-AgE", `(pypi-AgE[\w-]{50,})`),
	token("Hugging Face token", "hf_", `(hf_[A-Za-z0-9]{34})\b`),
	token("SendGrid key", "SG.", `(SG\.[\w-]{22}\.[\w-]{43})`),
	token("Docker token", "dckr_pat_", `(dckr_pat_[\w-]{27,})`),
	token("Vault token", "hvs.", `(hvs\.CAES[\w-]{80,}|hvs\.[A-Za-z0-9]{24}\b)`),
	token("Shopify token", "shp", `(shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32})`),
	token("DigitalOcean token", "doo_v1_ dop_v1_ dor_v1_", `(do._v1_[0-9a-f]{64})`),
	token(keyKind, "AGE-SECRET-KEY-1", `(AGE-SECRET-KEY-1[A-Z0-9]{58})`),
	{"JWT", []string{"eyJ"}, atHint(`(eyJ[\w-]+(?:\.[\w-]+)*)`), wordEnd, isSignedJWT, false},
}

// inURL is a password in an address. A port and an image's version are none.
const inURL = `://[^\s/:]*:(?:\d+[?#]()|[^\s/]*@sha256:()|([^\s/"'<>]{8,})@)`

var forms = slices.Concat(
	tokenForms,
	assignedTo("secret Secret SECRET", ``),
	assignedTo("passw Passw PASSW", ``),
	assignedTo("token Token TOKEN", ``),
	assignedTo("key Key KEY", `(?i)(?:api|access|account)[ _.-]?$`),
	[]*form{{"password", []string{"://"}, atHint(inURL), lazily(`\w$`), isRealPassword, true}},
)

// isRealToken is false for a placeholder, and for a word in capitals such as ASIAPACIFICSOUTHEAST.
func isRealToken(token []byte) bool {
	if bytes.Contains(token, []byte("EXAMPLE")) || bytes.Contains(bytes.ToLower(token), []byte("xxxxxxxxxxxx")) {
		return false
	}
	return !bytes.HasPrefix(token, []byte("ASIA")) || bytes.ContainsAny(token, "234567")
}

func isSignedJWT(token []byte) bool {
	parts := bytes.SplitN(token, []byte("."), 3)
	return len(parts) == 3 && len(parts[2]) >= shortestRandom && isRealToken(token)
}

// hint is one of the hints of a form.
type hint struct {
	text []byte
	*form
}

// hintIndex finds hints by their first two bytes, since a search may mask every byte of a project.
type hintIndex struct {
	starts  [256][256]bool
	byFirst [256][]hint
}

var hints = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{}
	for _, f := range forms {
		for _, text := range f.hints {
			index.starts[text[0]][text[1]] = true
			index.byFirst[text[0]] = append(index.byFirst[text[0]], hint{[]byte(text), f})
		}
	}
	return index
})

// finder goes through one text, in a time that grows no faster than the text.
type finder struct {
	text []byte
	// refused has, for each form, the end of the last value that was no secret. Up to there it is not tried again.
	refused map[*form]int
}

// maskTokens replaces what the forms find.
func (m *Masker) maskTokens(ctx context.Context, text []byte) []byte {
	starts := &hints().starts
	f := finder{text, map[*form]int{}}
	var masked []byte
	copied := 0
	for at := 0; at+1 < len(text); at++ {
		if !starts[text[at]][text[at+1]] {
			continue
		}
		if ctx.Err() != nil {
			return nil
		}
		if found, start, end := f.secretAt(at, true); found != nil {
			masked = m.appendMarker(append(masked, text[copied:start]...), found.kind, text[start:end])
			copied = end
			at = end - 1
		}
	}
	if masked == nil {
		return text
	}
	return append(masked, text[copied:]...)
}

// secretAt tries the forms whose hint stands at this offset.
func (f finder) secretAt(at int, takesGeneral bool) (found *form, start, end int) {
	const lookBehind, longestName = 16, 40
	for _, h := range hints().byFirst[f.text[at]] {
		if !bytes.HasPrefix(f.text[at:], h.text) || at < f.refused[h.form] || h.isGeneral && !takesGeneral {
			continue
		}
		if !h.before().Match(f.text[max(0, at-lookBehind):at]) {
			continue
		}
		groups := h.pattern().FindSubmatchIndex(f.text[at:])
		if groups == nil {
			continue
		}
		start, end = firstGroup(groups)
		start, end = at+start, at+end
		if !h.isSecret(f.text[start:end]) {
			f.refused[h.form] = end - longestName // The value may itself be the name of a secret.
			continue
		}
		if !h.isGeneral {
			return h.form, start, end
		}
		if known, _, knownEnd := f.secretAt(start, false); known != nil { // It has a better name.
			return known, start, max(end, knownEnd)
		}
		return h.form, start, end
	}
	return nil, 0, 0
}
