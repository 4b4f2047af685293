package schema

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"claudecode-mcp/internal/dev/suite"
	"claudecode-mcp/internal/fault"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustCompile(t failer, source string) *Schema {
	t.Helper()
	s, err := Compile(context.Background(), []byte(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return s
}

func (s *Schema) wrap(instance string) []byte {
	if s.wrapped {
		return []byte(`{"value":` + instance + `}`)
	}
	return []byte(instance)
}

// judge returns the verdict of the original. It fails if the translation is stricter, or if it is
// looser and does not tell the model so.
func judge(t failer, s *Schema, instance string) bool {
	t.Helper()
	_, err := s.Check(context.Background(), s.wrap(instance))
	if _, mismatch := errors.AsType[Mismatch](err); err != nil && !mismatch {
		t.Fatalf("%s: %v", instance, err)
	}
	passes := translationAccepts(t, s, instance)
	told := bytes.Contains(s.Translated, []byte("must also satisfy")) || bytes.Contains(s.Translated, []byte(`"format"`))
	if err == nil && !passes || err != nil && passes && !told {
		t.Fatalf("%s: the original says %v, and this translation %v: %s", instance, err, passes, s.Translated)
	}
	return err == nil
}

// translationAccepts validates as draft-07 and, like the CLI, checks no format.
func translationAccepts(t failer, s *Schema, instance string) bool {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseRegexpEngine(s.watch.compilePattern)
	unchecked := bytes.ReplaceAll(s.Translated, []byte(`"format":"`), []byte(`"$comment":"`))
	var verdict error
	stopped := s.watch.run(context.Background(), len(unchecked), func() {
		doc, _ := jsonschema.UnmarshalJSON(bytes.NewReader(unchecked))
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(s.wrap(instance)))
		_ = compiler.AddResource(documentURL, doc)
		verdict = compiler.MustCompile(documentURL).Validate(value)
	})
	if stopped != nil {
		t.Fatalf("%s: %v", s.Translated, stopped)
	}
	return verdict == nil
}

func TestSuite(t *testing.T) {
	groups, cases := suite.Load(t), 0
	for _, group := range groups {
		cases += len(group.Cases)
		t.Run(group.Name, func(t *testing.T) {
			s := mustCompile(t, string(group.Schema))
			for _, c := range group.Cases {
				if valid := judge(t, s, string(c.Data)); valid != c.Valid {
					t.Errorf("%s: valid is %v", c.Name, valid)
				}
			}
		})
	}
	t.Logf("%d schemas, %d cases", len(groups), cases)
}

func TestTranslation(t *testing.T) {
	const wrapper = `{"type":"object","properties":{"value":%s},"required":["value"],"additionalProperties":false}`
	for name, c := range map[string]struct{ original, want string }{
		"order and descriptions stay, unknown keywords go": {
			`{"type":"object","x-tag":1,"discriminator":{},"properties":{"z":{"type":"string","description":"<Last>","example":"a"},"a":{"type":"integer","minimum":1}}}`,
			`{"type":"object","properties":{"z":{"type":"string","description":"<Last>","examples":["a"]},"a":{"type":"integer","minimum":1}}}`,
		},
		"a tuple": {
			`{"type":"array","prefixItems":[{"const":1}],"items":false}`,
			`{"type":"object","description":"` + "`value`" + ` must also satisfy this JSON Schema, which says more: {\"type\":\"array\",\"prefixItems\":[{\"const\":1}],\"items\":false}",` +
				`"properties":{"value":{"type":"array","items":{"anyOf":[{"const":1}]},"maxItems":1}},"required":["value"],"additionalProperties":false}`,
		},
		"a name that the API takes only further down": {
			`{"type":"object","properties":{"Invoice Number":{"type":"string"}}}`,
			fmt.Sprintf(wrapper, `{"type":"object","properties":{"Invoice Number":{"type":"string"}}}`),
		},
		"a recursive model needs no wrapper": {
			`{"$ref":"#/$defs/Tree","$defs":{"Tree":{"type":"object","properties":{"left":{"$ref":"#/$defs/Tree","description":"Less"}}}}}`,
			`{"type":"object","properties":{"left":{"$ref":"#/$defs/Tree_1","type":"object","description":"Less"}},` +
				`"$defs":{"Tree_1":{"type":"object","properties":{"left":{"$ref":"#/$defs/Tree_1","description":"Less"}}}}}`,
		},
		"a loose branch makes oneOf an anyOf": {
			`{"type":"number","oneOf":[{"multipleOf":0.5},{"minimum":1}]}`,
			`{"type":"object","description":"` + "`value`" + ` must also satisfy this JSON Schema, which says more: {\"type\":\"number\",\"oneOf\":[{\"multipleOf\":0.5},{\"minimum\":1}]}",` +
				`"properties":{"value":{"type":"number","anyOf":[{},{"minimum":1}]}},"required":["value"],"additionalProperties":false}`,
		},
	} {
		if got := string(mustCompile(t, c.original).Translated); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestPatternsAreECMAScript(t *testing.T) {
	for _, c := range []struct {
		pattern, instance string
		want              bool
	}{
		{`^(?!x)\\w+$`, `"ab"`, true},
		{`^(?!x)\\w+$`, `"xb"`, false},
		{`^\\p{Letter}+$`, `"é"`, true},
		{`^a\\-b$`, `"a-b"`, true},
		{`^[\\w-.]+$`, `"a-."`, true},
		{`^[\\p{L}\\w-.]+$`, `"é-."`, true},
		{`^\\p{L}+\\-$`, `"é-"`, true},
		{`^\\p{L}+\\-$`, `"p{L}-"`, false},
		{`^(?P<year>\\d+)-\\d\\.$`, `"1-2."`, true},
		{`^\\d$`, `"٣"`, false},
		{`^a$`, `"a\n"`, false},
		{`^.$`, `"😀"`, true},
	} {
		if got := judge(t, mustCompile(t, `{"pattern":"`+c.pattern+`"}`), c.instance); got != c.want {
			t.Errorf("%s on %s: got %v", c.pattern, c.instance, got)
		}
	}
}

func TestLimitsOfASchema(t *testing.T) {
	for want, source := range map[string]string{
		"the limit is 100 KiB": `{"description":"` + strings.Repeat("x", maxBytes) + `"}`,
		"more than 64 levels":  strings.Repeat(`{"items":`, 64) + "{}" + strings.Repeat("}", 64),
	} {
		if _, err := Compile(t.Context(), []byte(source)); err == nil || fault.From(err).Kind != fault.TooLarge || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want too_large and %q", err, want)
		}
	}
	mustCompile(t, strings.Repeat(`{"items":`, 63)+"{}"+strings.Repeat("}", 63))
}

// These would run for years. Inside `not`, giving up must not count as a failed match.
var endlessChecks = map[string]struct{ schema, answer string }{
	"pattern":   {`{"not":{"pattern":"^(\\w+\\s?)*(?=x)$"}}`, `"` + strings.Repeat("a", 80) + `!"`},
	"recursion": {`{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`, strings.Repeat("[", 80) + strings.Repeat("]", 80)},
}

func TestCheckGivesUp(t *testing.T) {
	for name, c := range endlessChecks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := mustCompile(t, c.schema)
			if _, err := s.Check(t.Context(), s.wrap(c.answer)); err == nil || fault.From(err).Kind != fault.TooLarge {
				t.Errorf("got %v, want too_large", err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := s.Check(ctx, s.wrap(c.answer)); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want the call's end", err)
			}
		})
	}
}

func TestHugeNumberInAnAnswer(t *testing.T) {
	_, err := mustCompile(t, `{"type":"object","additionalProperties":{"minimum":0}}`).Check(t.Context(), []byte(`{"n":1e9999999}`))
	if _, ok := errors.AsType[Mismatch](err); !ok || !strings.Contains(err.Error(), "at /n:") {
		t.Errorf("got %v, want a mismatch at /n", err)
	}
}

func TestAnswersThatReadersDisagreeOn(t *testing.T) {
	s := mustCompile(t, `{"type":"object","properties":{"a":{"type":"integer"},"s":{"maxLength":18446744073709551616}}}`)
	if _, err := s.Check(t.Context(), []byte(`{"a":"bad","a":1}`)); err == nil {
		t.Error("a repeated key passes")
	}
	if !judge(t, s, `{"a":1,"s":"\":\\","t":[{"a":1}]}`) {
		t.Error("a valid answer fails")
	}
}

// References back to earlier definitions must not hide that each level doubles the work.
func TestExplosionBehindRecursion(t *testing.T) {
	definitions := []string{`"d40":{"properties":{"p":{"$ref":"#/$defs/d39"}}}`}
	for i := range 40 {
		definitions = append(definitions, fmt.Sprintf(
			`"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}],"properties":{"p":{"$ref":"#/$defs/d%d"}}}`, i, i+1, max(0, i-1)))
	}
	source := `{"type":"object","properties":{"a":{"$ref":"#/$defs/d40"},"b":{"$ref":"#/$defs/d0"}},"$defs":{` + strings.Join(definitions, ",") + "}}"
	if _, err := Compile(t.Context(), []byte(source)); err == nil || fault.From(err).Kind != fault.TooLarge {
		t.Errorf("got %v, want too_large", err)
	}
}

// BenchmarkSchema is all that a schema adds to a call: compiling, translating and one check.
func BenchmarkSchema(b *testing.B) {
	for _, size := range []int{10, 100, 1000} {
		var properties, members []string
		for i := range size {
			properties = append(properties, fmt.Sprintf(`"p%d":{"type":"string","description":"Field %[1]d","pattern":"^[a-z]%[1]d$","maxLength":20}`, i))
			members = append(members, fmt.Sprintf(`"p%d":"v%[1]d"`, i))
		}
		source := `{"type":"object","additionalProperties":false,"properties":{` + strings.Join(properties, ",") + `}}`
		answer := []byte("{" + strings.Join(members, ",") + "}")
		b.Run(fmt.Sprint(size, "-properties"), func(b *testing.B) {
			for b.Loop() {
				if _, err := mustCompile(b, source).Check(b.Context(), answer); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// In the bubble an hour passes at once, as seconds do for a goroutine on a busy machine.
func TestTimeAloneMakesNothingInvalid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch := &watchdog{}
		stopped := watch.run(t.Context(), 0, func() {
			time.Sleep(time.Hour)
			watch.Validate(nil, nil)
		})
		if stopped != nil {
			t.Error(stopped)
		}
	})
}
