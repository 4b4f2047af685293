package schema

import (
	"strings"
	"testing"
)

const person = `{"type":"object","properties":{"age":{"type":"integer"}},"required":["age"]}`

func TestSchemasMeanWhatTheyIntend(t *testing.T) {
	for _, c := range []struct{ source, valid, invalid string }{
		{`{"name":"p","strict":true,"schema":` + person + `}`, `{"age":1}`, `{}`},
		{`{"type":"json_schema","json_schema":{"name":"p","schema":` + person + `}}`, `{"age":1}`, `{}`},
		{`{"type":"json_schema","schema":` + person + `}`, `{"age":1}`, `{}`},
		{`{"name":"p","description":"d","parameters":` + person + `}`, `{"age":1}`, `{}`},
		{`{"type":"function","function":{"name":"p","parameters":` + person + `}}`, `{"age":1}`, `{}`},
		{`{"name":"p","input_schema":` + person + `}`, `{"age":1}`, `{}`},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"type":"string","nullable":false}`, `"a"`, `null`},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"items":{"$ref":"#/components/schemas/P","nullable":true},"components":{"schemas":{"P":` + person + `}}}`, `[null,{"age":1}]`, `[{}]`},
		{`{"nullable":true,"oneOf":[{"minimum":1},{"maximum":2}]}`, `null`, `1.5`},
		{`{"properties":{"nullable":{"const":{"nullable":true,"type":"STRING"}}}}`, `{"nullable":{"nullable":true,"type":"STRING"}}`, `{"nullable":null}`},
		{`{"type":"OBJECT","properties":{"a":{"type":"ARRAY","minItems":"1"}}}`, `{"a":[1]}`, `{"a":[]}`},
		{`{"minimum":1,"exclusiveMinimum":true}`, `2`, `1`},
		{`{"type":"string","format":"date"}`, `"2026-01-31"`, `"last Tuesday"`},
		{`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"string","format":"date"}`, `"last Tuesday"`, `1`},
	} {
		s := mustCompile(t, c.source)
		if !judge(t, s, c.valid) || judge(t, s, c.invalid) || s.Note != "" {
			t.Errorf("%s does not take just %s of it and %s; its note is %q", c.source, c.valid, c.invalid, s.Note)
		}
	}
}

func TestFieldsOutsidePropertiesAreRefused(t *testing.T) {
	for source, field := range map[string]string{
		`{"name":"Ann","age":3}`:            "name",
		`{"title":"Dune","id":1}`:           "id",
		`{"age":{"type":"integer"}}`:        "age",
		`{"title":{"type":"string"}}`:       "title",
		`{"type":"object","age":"integer"}`: "age",
		`{"type":"object","age":{"type":"integer"},"additionalProperties":false}`: "age",
		`{"type":"array","items":{"age":{"type":"integer"}}}`:                     "age",
	} {
		_, err := Compile(t.Context(), []byte(source))
		if err == nil || !strings.HasPrefix(err.Error(), "invalid_argument") || !strings.Contains(err.Error(), propertiesForm(field)) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestKeywordsWithNoEffectAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		`{"properties":{"a":{"maxlength":1,"x-a":1,"example":1}},"requird":["a"]}`:                "maxlength (at #/properties/a), requird (at #)",
		`{"$schema":"http://json-schema.org/draft-07/schema#","prefixItems":[{}]}`:                "prefixItems (at #)",
		`{"$schema":"http://json-schema.org/draft-07/schema#","items":{"$ref":"#","minItems":1}}`: "minItems (at #/items)",
	} {
		if got := mustCompile(t, source).Note; !strings.HasSuffix(got, "no effect: "+want) {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

func TestAWrapperAroundTheAnswerIsSentBack(t *testing.T) {
	const optional = `{"type":"object","properties":{"age":{},"self":{}}`
	for _, c := range []struct {
		source, answer string
		valid          bool
	}{
		{optional + `}`, `{"output":{"age":1}}`, false},
		{optional + `}`, `{"self":{"age":1}}`, true},
		{optional + `}`, `{"extra":{"other":1}}`, true},
		{optional + `,"additionalProperties":{"type":"object"}}`, `{"ann":{"age":1}}`, true},
	} {
		if _, err := mustCompile(t, c.source).Check(t.Context(), []byte(c.answer)); (err == nil) != c.valid {
			t.Errorf("%s for %s: got %v", c.answer, c.source, err)
		}
	}
}
