package pattern

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"claudecode-mcp/internal/dev/property"
)

func TestMain(m *testing.M) { property.Main(m, 1000) }

func parts(t *testing.T, written string, options Options, text string) string {
	t.Helper()
	options.EveryMatch = true
	p, err := Compile(written, options)
	if err != nil {
		t.Fatalf("%s: %v", written, err)
	}
	byLine := map[int][][]byte{}
	for hit := range p.Hits(t.Context(), p.Prepare([]byte(text))) {
		byLine[hit.Line] = slices.DeleteFunc(append(byLine[hit.Line], hit.Text), func(part []byte) bool { return len(part) == 0 })
	}
	var found []string
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		found = append(found, fmt.Sprintf("%d%q", line, byLine[line]))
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
		{`a\u2014b|[\u{e9}]|\U0001F600`, Options{}, "a—b\né\n😀\n\\u2014", `1["a—b"] 2["é"] 3["😀"]`},
		{`\Bé|^é$`, Options{Multiline: true}, "é a\né\naé", `2["é"] 3["é"]`},
		{`^a|\bb`, Options{}, "aab b", `1["a" "b"]`},
		{`\w+`, Options{}, "naïve-x", `1["naïve" "x"]`},
		{`[\w-]+`, Options{}, "naïve-x y", `1["naïve-x" "y"]`},
		{`[^\W\d]+`, Options{}, "é1٣b", `1["é" "b"]`},
		{`\d\s\S`, Options{}, "٣\u00a0x", `1["٣\u00a0x"]`},
		{`[]a]+[[:upper:]]`, Options{}, "]aB", `1["]aB"]`},
		{`\\w`, Options{}, `\w`, `1["\\w"]`},
		{`a\s+b`, Options{}, "a\nb", ``},
		{`a\s+b`, Options{Multiline: true}, "x\na\nb c", `2["a"] 3["b"]`},
		{`^$`, Options{}, "a\n\nb\n", `2[]`},
		{`^é\b|b$`, Options{}, "é é\né b b\nb é", `1["é"] 2["é" "b"]`},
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
			if hits := slices.Collect(p.Hits(t.Context(), []byte(line))); (len(hits) > 0) != regexp.MustCompile(written).MatchString(line) {
				t.Fatalf("%s in %s: got %v", written, line, hits)
			}
		}
	})
}

// With each "é" as an "e", Go's own \b has the right answer.
func TestAWordBoundaryKnowsEveryScript(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", " ", "-", "|", "?", "*", "+", `\b`, `\b`, `\B`, "^", "$", "(é|a-)", "[é ]", ".", "{2}"})
	plain := strings.NewReplacer("é", "e")
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pattern"), "")
		p, err := Compile(written, Options{EveryMatch: true})
		if err != nil {
			return
		}
		for _, line := range rapid.SliceOfN(rapid.StringMatching(`[aé -]{1,8}`), 30, 30).Draw(t, "lines") {
			var got []string
			for hit := range p.Hits(t.Context(), []byte(line)) {
				got = append(got, plain.Replace(string(hit.Text)))
			}
			want := regexp.MustCompile(plain.Replace(written)).FindAllString(plain.Replace(line), -1)
			if (got == nil) != (want == nil) || strings.Join(got, "") != strings.Join(want, "") {
				t.Fatalf("%s in %q: got %q, want %q", written, line, got, want)
			}
		}
	})
}

// countdown ends once it has been asked often enough.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestASearchEndsWithItsCall(t *testing.T) {
	line := []byte(strings.Repeat("a", 30_000) + "1")
	for _, written := range []string{`\w.{900}\d`, `\b.{900}.*\d`} {
		p, _ := Compile(written, Options{})
		if hits := slices.Collect(p.Hits(&countdown{t.Context(), 100}, line)); hits != nil {
			t.Errorf("%s is searched to the end", written)
		}
	}
}
