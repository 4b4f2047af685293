package secret

import (
	"regexp"
	"strings"
	"testing"
)

// The samples are made up, and put together here so that no scanner takes this file for a leak.
var (
	body    = strings.Repeat("Zq8SECRET0", 10)
	keyRow  = body[:64]
	header  = "-----BEGIN " + "PRIVATE KEY-----"
	footer  = "-----END " + "PRIVATE KEY-----"
	hexPart = regexp.MustCompile(` [0-9a-f]{4}\]`)
)

func TestMask(t *testing.T) {
	const key = "[masked private key]"
	for text, want := range map[string]string{
		`token = "ghp_` + body[:36] + `"`:                                                            `token = "[masked GitHub token]"`,
		`{"A":"x\nsk-ant-api03-` + body + `"}`:                                                       `{"A":"x\n[masked Anthropic key]"}`,
		"AKIA" + "Q7SECRETQ7SECRET,":                                                                 "[masked AWS key],",
		"aws_secret_access_key = " + body[:40]:                                                       "aws_secret_access_key = [masked AWS secret]",
		"secret_access_key: " + body[:13] + "/" + body[:13] + "+" + body[:12]:                        "secret_access_key: [masked AWS secret]",
		"AIza" + body[:35] + ",AIza" + body[:35]:                                                     "[masked Google key],[masked Google key]",
		"AKIA" + "SECRETSECRETSECR":                                                                  "[masked AWS key]",
		"url: https://x:glpat-" + body[:20] + "@host":                                                "url: https://x:[masked GitLab token]@host",
		header + "\n" + keyRow + "\nSECRET==\n" + footer + "\nx\n":                                   header + "\n" + key + "\n" + key + "\n" + footer + "\nx\n",
		`"` + header + `\n` + keyRow + `\n` + footer + `\n"`:                                         `"` + header + `\n` + key + `\n` + footer + `\n"`,
		"k: |\r\n  " + header + "\r\n  " + keyRow + "\r\n":                                           "k: |\r\n  " + header + "\r\n  " + key + "\r\n",
		`"` + header + "\\n\" +\n\"" + keyRow + `\n" +`:                                              `"` + header + "\\n\" +\n\"" + key + `\n" +`,
		"\x1b[32mghp_" + body[:36]:                                                                   "\x1b[32m[masked GitHub token]",
		`"` + header + `\n` + keyRow[:10] + `\u002B` + keyRow + `\nQZ==\n"`:                          `"` + header + `\n` + key + `\nQZ==\n"`,
		`echo "` + header + "\" >> id && \\\necho \"" + keyRow + "\" >> id\necho \"SECRET\" >> id\n": `echo "` + header + "\" >> id && \\\necho \"" + key + "\" >> id\necho \"" + key + "\" >> id\n",
		strings.ReplaceAll(header, " ", "%20") + "%0A" + keyRow + "%2B" + keyRow:                     strings.ReplaceAll(header, " ", "%20") + "%0A" + key,
		header + "<br>\n" + keyRow + "<br>\n":                                                        header + "<br>\n" + key + "<br>\n",
	} {
		if got := hexPart.ReplaceAllString(Mask(text), "]"); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestSourceIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"// ends at " + footer + "\n" + strings.Repeat("/", 80) + "\n",
		"// starts at " + header + "\n" + strings.Repeat("/", 80) + "\nint parse_the_key(void);\n",
		`if strings.HasPrefix(pem, "` + header + `") {` + "\n\treturn parsePrivateKey(pem)\n}\n",
		"`" + header + `\n${exportedPrivateKeyAsBase64String}\n` + footer + "`;\nPrivateKey key = load(pem);\n",
		"ASIAPACIFICSOUTHEAST",
		"-----BEGIN CERTIFICATE-----\n" + keyRow + "\n-----END CERTIFICATE-----\n",
		"AKIA" + "IOSFODNN7EXAMPLE ghp_" + strings.Repeat("x", 36) + " ghp_short task-proj-" + body,
	} {
		if got := Mask(text); got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestAChangedSecretGetsAnotherMarker(t *testing.T) {
	one, other := Mask("ghp_"+body[:36]), Mask("ghp_"+body[1:37])
	if one == other || !HasMarker([]byte(one)) {
		t.Errorf("the markers are %q and %q", one, other)
	}
}
