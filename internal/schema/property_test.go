package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"claudecode-mcp/internal/dev/property"
)

func TestMain(m *testing.M) { property.Main(m, 500) }

var (
	instances = []string{
		`null`, `true`, `0`, `1`, `1.5`, `0.07`, `2`, `9007199254740993`, `"a"`, `"a-b"`, `"a@b.example"`, `""`, `[]`, `[1]`, `[1,1]`,
		`["a",1]`, `[[],{}]`, `{}`, `{"a":1}`, `{"a":"a","b":1.5}`, `{"a-b":null}`, `{"constructor":1}`, `{"a":{"a":[1]}}`,
	}
	// keywords maps each to its values, in which S stands for a subschema.
	keywords = map[string][]string{
		"type": {`"object"`, `"array"`, `["string","integer"]`}, "const": {`1`, `9007199254740993`}, "enum": {`[1,"a",{}]`},
		"minimum": {`1`}, "exclusiveMaximum": {`1.5`, `9007199254740993`}, "multipleOf": {`2`, `0.01`},
		"pattern": {`"^a"`, `"a\\-b"`}, "format": {`"email"`}, "required": {`["a"]`, `["constructor"]`},
		"properties": {`{"a":S}`, `{"constructor":S,"b":S}`}, "patternProperties": {`{"^a":S}`, `{"\\-":S}`},
		"additionalProperties": {`S`}, "unevaluatedProperties": {`S`}, "propertyNames": {`S`},
		"dependentSchemas": {`{"a":S}`}, "dependentRequired": {`{"a":["b"]}`}, "dependencies": {`{"a":S}`, `{"b":["a"]}`},
		"items": {`S`, `{"$ref":"#"}`}, "prefixItems": {`[S]`}, "unevaluatedItems": {`S`}, "uniqueItems": {`true`},
		"contains": {`S`}, "minContains": {`0`, `2`}, "maxContains": {`1`},
		"not": {`S`}, "oneOf": {`[S,S]`}, "anyOf": {`[S,S]`}, "allOf": {`[S]`}, "if": {`S`}, "then": {`S`}, "else": {`S`},
	}
	// The keywords that can turn a loosening around are drawn more often.
	keywordNames = append(slices.Sorted(maps.Keys(keywords)), "not", "not", "oneOf", "oneOf", "if", "if", "then", "then", "else", "contains")
)

func drawSchema(t *rapid.T, depth int, members ...string) string {
	if members == nil && (depth == 0 || rapid.IntRange(0, 9).Draw(t, "leaf") == 9) {
		return rapid.SampledFrom([]string{"true", "false", `{"multipleOf":0.5}`, `{"type":"string"}`}).Draw(t, "leaf")
	}
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(keywordNames), 1, 4, rapid.ID).Draw(t, "keywords") {
		value := rapid.SampledFrom(keywords[name]).Draw(t, name)
		for strings.Contains(value, "S") {
			value = strings.Replace(value, "S", strings.ReplaceAll(drawSchema(t, depth-1), "S", `\u0053`), 1)
		}
		members = append(members, fmt.Sprintf("%q:%s", name, value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestNeverStricter(t *testing.T) {
	drafts := []string{"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema"}
	rapid.Check(t, func(t *rapid.T) {
		s := mustCompile(t, drawSchema(t, 3, fmt.Sprintf(`"$schema":%q`, rapid.SampledFrom(drafts).Draw(t, "draft"))))
		for _, instance := range rapid.SliceOfN(rapid.SampledFrom(instances), 5, 5).Draw(t, "instances") {
			judge(t, s, instance)
		}
	})
}

func FuzzTranslate(f *testing.F) {
	for name, values := range keywords {
		for i, value := range values {
			f.Add(fmt.Sprintf(`{"not":{%q:%s}}`, name, strings.ReplaceAll(value, "S", `{"multipleOf":0.5}`)), instances[(len(name)+i)%len(instances)])
		}
	}
	f.Fuzz(func(t *testing.T, source, instance string) {
		s, err := Compile(t.Context(), []byte(source))
		if err != nil || !json.Valid([]byte(instance)) {
			return
		}
		if _, err := s.Check(t.Context(), s.wrap(instance)); err == nil && !translationAccepts(t, s, instance) {
			t.Fatalf("the translation is stricter: %s", s.Translated)
		}
	})
}
