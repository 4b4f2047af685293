package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parts(t *testing.T, written string, options Options, text string) string {
	t.Helper()
	p, err := Compile(written, options)
	if err != nil {
		t.Fatalf("%s: %v", written, err)
	}
	hits, err := p.Find(p.Prepare([]byte(text)), 100)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, hit := range hits {
		found = append(found, fmt.Sprintf("%d%q", hit.Line, hit.Parts))
	}
	return strings.Join(found, " ")
}

func TestPatternsMeanWhatTheyDoInRipgrep(t *testing.T) {
	for _, c := range []struct {
		pattern    string
		options    Options
		text, want string
	}{
		{`\bid\b`, Options{}, "id\nvalid\na.id", `1["id"] 3["id"]`},
		{`\bслово\b`, Options{}, "и слово\nсловом", `1["слово"]`},
		{`\bcaf\b`, Options{}, "café\né caf", `2["caf"]`},
		{`(?P<n>é)\w+\b`, Options{IgnoresCase: true}, "Été", `1["Été"]`},
		{`\w+`, Options{}, "naïve-x", `1["naïve" "x"]`},
		{`[\w-]+`, Options{}, "naïve-x y", `1["naïve-x" "y"]`},
		{`[^\W\d]+`, Options{}, "é1٣b", `1["é" "b"]`},
		{`\d\s\S`, Options{}, "٣\u00a0x", `1["٣\u00a0x"]`},
		{`[]a]+[[:upper:]]`, Options{}, "]aB", `1["]aB"]`},
		{`\\w`, Options{}, `\w`, `1["\\w"]`},
		{`a\s+b`, Options{}, "a\nb", ``},
		{`a\s+b`, Options{Multiline: true}, "x\na\nb c", `2["a"] 3["b"]`},
		{`^$`, Options{}, "a\n\nb\n", `2[]`},
		{`end$`, Options{}, "end\r\n", `1["end"]`},
		{`\r$`, Options{}, "a\r\nb\n", `1["\r"]`},
		{`[[:cntrl:]]`, Options{}, "a\r\n", `1["\r"]`},
		{`straße|FOO`, Options{IgnoresCase: true}, "STRAßE\nfoo", `1["STRAßE"] 2["foo"]`},
	} {
		if got := parts(t, c.pattern, c.options, c.text); got != c.want {
			t.Errorf("%s in %q: got %s, want %s", c.pattern, c.text, got, c.want)
		}
	}
}

func TestWhatCannotBeDoneIsAnError(t *testing.T) {
	for _, written := range []string{``, `(`, `(?=a)`, `(a)\1`, `\<a\>`, `\b{start}a`, `[a&&b]`, `[a[b]]`, `[\w--a]`, `a{,2}`, `a{1, 2}`, `a\nb`} {
		if _, err := Compile(written, Options{}); err == nil {
			t.Errorf("%q is accepted", written)
		}
	}
}

func TestTheLiteralsLoseNoMatch(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "B", "ab", "|", "?", "*", "+", "(a|Bb)", "(?i:Ab)", "[aB]", ".", "{0,2}", "é"})
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pattern"), "")
		p, err := Compile(written, Options{})
		if err != nil {
			return
		}
		for _, line := range rapid.SliceOfN(rapid.StringMatching(`[aAbBé]{1,5}`), 30, 30).Draw(t, "lines") {
			if hits, _ := p.Find([]byte(line), 1); (len(hits) > 0) != regexp.MustCompile(written).MatchString(line) {
				t.Fatalf("%s in %s: got %v", written, line, hits)
			}
		}
	})
}
