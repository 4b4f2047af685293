package secret

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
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

func TestMoreForms(t *testing.T) {
	const random = "k7Gq2xVb9TzR4mWd8LpY3nHc"
	jwt := "eyJ" + random + ".eyJ" + random + "." + random
	for text, want := range map[string]string{
		"AQ." + random + random:                                         "[masked Google key]",
		"ghs_123456_" + jwt:                                             "[masked GitHub token]",
		"ABSK" + body + "==":                                            "[masked Bedrock key]",
		"glrt-" + random + " xapp-1-A0-" + random:                       "[masked GitLab token] [masked Slack token]",
		"whsec_" + random:                                               "[masked Stripe key]",
		"Bearer " + jwt + ".":                                           "Bearer [masked JWT].",
		"AccountKey=" + random + "+/Q==;Suffix=x":                       "AccountKey=[masked secret];Suffix=x",
		`"SecretAccessKey": "` + random + `",`:                          `"SecretAccessKey": "[masked secret]",`,
		`{\"api-key\":\"` + random + `\"}`:                              `{\"api-key\":\"[masked secret]\"}`,
		"SECRET_KEY = 'django-insecure-8x!t(0z#k$2w^q@7m)v%5r=j&1h_9c'": "SECRET_KEY = '[masked secret]'",
		"const dbPassword: string = `" + random + "`":                   "const dbPassword: string = `[masked secret]`",
		"+TOKEN := 9f86d081884c7d659a2feaa0c55ad015":                    "+TOKEN := [masked secret]",
		"<password>" + random + "</password>":                           "<password>[masked secret]</password>",
		"postgres://app:hunter2hunter2@db/x":                            "postgres://app:[masked password]@db/x",
		"secret_url='redis://:hunter22@db/some/long/path'":              "secret_url='redis://:[masked password]@db/some/long/path'",
	} {
		if got := hexPart.ReplaceAllString(Mask(text), "]"); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestNamesPathsAndVariablesStay(t *testing.T) {
	for line := range strings.Lines(`token = generateJwtHS256x5cSig(key)
		passwd.ptr = curlx_convert_UTF8_to_tchar;
		secret: DEFAULT_OAUTH2_CLIENT_SECRET_NAME
		TOKEN_FILE=/var/run/secrets/kubernetes.io/serviceaccount/token
		password: ${DB_PASSWORD_X9Q7Z2K4J8W1}
		api_key = "your-api-key-goes-right-here"
		accessKey = process.env.AWS_ACCESS_KEY_ID
		TOKEN_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789"
		TOKEN_PATTERN = "[A-Za-z0-9_]{20}[-+/]{0,9}xq7"
		token_url = "https://x7k2.example.com/q9z/8w1/v2"
		token := ctx.OIDCCfg.JWTSvc.RS256Key
		tokenFile: /var/run/k8s/sa/jwt_v2.tkn
		tokenizer_name = "Qwen/Qwen2.5-VL-7B-Instruct-AWQ"
		"js-tokens": "npm:js-tokens@^4.0.0-rc.1"
		pg://{user}:{password1}@h pg://u:#{db2_password}@h pg://u:%DB2_PASSWORD%@h
		http://localhost:3000?email=me@example.com docker://alpine:3.19.1-r0@sha256:0
		cache_key = "k7Gq2xVb9TzR4mWd8LpY3nHc"
		password = "k7Gq2xVb9TzR4mWd8Lp"
		https://user:password@host https://user:pass123@host https://user:${PASSWORD1}@host https://host:80808080/a@b`) {
		if got := Mask(line); got != line {
			t.Errorf("%q becomes %q", line, got)
		}
	}
}

func TestAWrappedKeyLosesEveryLine(t *testing.T) {
	for i, width := range []int{64, 76, 64, 10_000} {
		key := strings.Repeat("\n", i) + header + "\n" + strings.Repeat(keyRow+"\n", 25) + footer + "\n"
		encoded := base64.StdEncoding.EncodeToString([]byte(key))
		for _, start := range []string{"", "    ", "+  ", "# ", "12:"} {
			text := "tls.key: |\n"
			for line := range slices.Chunk([]byte(encoded), width) {
				text += start + string(line) + "\r\n"
			}
			got := regexp.MustCompile(`\[masked .*?\]|[\s#+]|12:`).ReplaceAllString(Mask(text+"kind: Secret\nEOF\n"), "")
			if got != "tls.key:|kind:SecretEOF" {
				t.Errorf("at a width of %d after %q, this is left: %s", width, start, got)
			}
		}
	}
}

func TestNearlyAllRandomValuesAreMasked(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	const lower = "abcdefghijklmnopqrstuvwxyz0123456789"
	for _, alphabet := range []string{"0123456789abcdef", lower, lower + strings.ToUpper(lower), lower + "!@#$%^&*(-_=+)"} {
		missed := 0
		for range 1000 {
			value := make([]byte, 32)
			for i := range value {
				value[i] = alphabet[source.IntN(len(alphabet))]
			}
			if Mask("secret='"+string(value)+"'") == "secret='"+string(value)+"'" {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("%d of 1,000 values from %s pass", missed, alphabet)
		}
	}
}

func TestAValueIsMaskedHoweverItIsAssigned(t *testing.T) {
	const random = "k7Gq2xVb9TzR4mWd8LpY3nHc"
	for _, text := range []string{
		`SECRET_KEY = os.environ.get('DJANGO_SECRET_KEY_NAME', 'V')`, `secret = process.env.JWT_SECRET || 'V'`,
		"SECRET_KEY = (\n    'V'\n)", "const apiKey =\r\n  'V'", "password: >-\n  V", "- name: DB_PASSWORD\n  value: V",
		`{"name":"DB_PASSWORD","value":"V"}`, `define('DB_PASSWORD', 'V')`, `<string name="api_key" translatable="false">V</string>`,
		`#define API_KEY "V"`, `password = """V"""`, `token = "Bearer V"`, "client_secret=a8Q~b.c_V", `api_key: Optional[str] = "V"`, `jwtSecret = []byte("V")`, "SECRET_KEY=a(9)&=V\n",
		"/login?token=V&next=/some/other/long/address/with/many/plain/words/inside", "smtp://me@example.com:V@host", "smtp://me:a@V@host",
		"@@ -9,4 +9,4 @@\n   V\n   V==\n   " + footer + "\n-a\n",
	} {
		if got := Mask(regexp.MustCompile(`\bV\b`).ReplaceAllString(text, random)); strings.Contains(got, random[12:]) {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestEveryFormIsAnchored(t *testing.T) {
	for _, f := range forms {
		tree, _ := syntax.Parse(f.pattern().String(), syntax.Perl)
		if program, _ := syntax.Compile(tree.Simplify()); program.StartCond()&syntax.EmptyBeginText == 0 {
			t.Errorf("%s would take quadratic time", f.pattern())
		}
	}
}

func TestMaskingEndsWithItsCallAndThenShowsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := new(Masker).Mask(ctx, []byte("ghp_"+body)); got != nil {
		t.Errorf("got %q", got)
	}
}
