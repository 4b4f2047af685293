package schema

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

// This file finds what is a valid schema, and does not say what its author meant.

// propertiesForm is a schema to copy.
func propertiesForm(field string) string {
	return fmt.Sprintf(`{"type":"object","properties":{%s:{"type":"string"}},"required":[%[1]s]}`, text.Quote(field))
}

var (
	// annotations never had an effect to lose: those of the drafts, and those of OpenAPI.
	annotations = strings.Fields(`$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs
		definitions title description default examples deprecated readOnly writeOnly format contentEncoding contentMediaType
		contentSchema example discriminator externalDocs xml nullable`)
	wordyAnnotations = []string{"title", "description", "format"}
	// drafts maps each keyword that constrains a value to the first and the last draft that have it.
	drafts = keywordDrafts(map[[2]int]string{
		{4, 2020}: `$ref type enum allOf anyOf oneOf not multipleOf minimum maximum exclusiveMinimum exclusiveMaximum
			minLength maxLength pattern items minItems maxItems uniqueItems properties patternProperties additionalProperties
			required minProperties maxProperties dependencies`,
		{4, 4}:    `id`,
		{4, 2019}: `additionalItems`,
		{6, 2020}: `const contains propertyNames`,
		{7, 2020}: `if then else`,
		{2019, 2020}: `$recursiveRef dependentRequired dependentSchemas minContains maxContains
			unevaluatedItems unevaluatedProperties`,
		{2020, 2020}: `$dynamicRef prefixItems`,
	})
	// structural keywords can say which properties an object has.
	structural = strings.Fields(`properties patternProperties $ref allOf anyOf oneOf if enum const`)
)

func keywordDrafts(byRange map[[2]int]string) map[string][2]int {
	all := map[string][2]int{}
	for span, keywords := range byRange {
		for keyword := range strings.FieldsSeq(keywords) {
			all[keyword] = span
		}
	}
	return all
}

// linter goes through the subschemas that can be reached.
type linter struct {
	doc   document
	graph graph
}

func (l linter) hasEffect(s *jsonschema.Schema, keyword string) bool {
	span, known := drafts[keyword]
	besideRef := s.DraftVersion < 2019 && s.Ref != nil && keyword != "$ref"
	return known && span[0] <= s.DraftVersion && s.DraftVersion <= span[1] && !besideRef
}

// idle lists the keywords of a subschema that have no effect, in their order.
func (l linter) idle(s *jsonschema.Schema) []string {
	members := l.doc.members(s, "")
	var idle []string
	for keyword := range members {
		isAnnotation := slices.Contains(annotations, keyword) || strings.HasPrefix(keyword, "x-")
		if slices.Contains(wordyAnnotations, keyword) { // With another value, it is a field of that name.
			isAnnotation = bytes.HasPrefix(l.doc.keyword(s, keyword), []byte(`"`))
		}
		if !isAnnotation && !l.hasEffect(s, keyword) && !l.holdsTarget(s, keyword) {
			idle = append(idle, keyword)
		}
	}
	slices.SortFunc(idle, func(a, b string) int { return members[a].position - members[b].position })
	return idle
}

// holdsTarget reports whether a $ref leads into a keyword of the root, as into OpenAPI's components.
func (l linter) holdsTarget(s *jsonschema.Schema, keyword string) bool {
	if local(s.Location) != "#" {
		return false
	}
	for other := range l.graph {
		if strings.HasPrefix(other.Location+"/", s.Location+"/"+keyword+"/") {
			return true
		}
	}
	return false
}

// checkFields refuses an example, or a map of properties, in the place of the schema of the answer
// or of its items. Any answer would pass, and the model would never see the fields.
func (l linter) checkFields(root *jsonschema.Schema) error {
	_, item := items(root)
	for _, s := range present([]*jsonschema.Schema{root, item}) {
		members := l.doc.members(s, "")
		isGiven := func(keyword string) bool { return members[keyword].value != nil }
		isObject := s.Types == nil || slices.Equal(s.Types.ToStrings(), []string{"object"})
		if !isObject || slices.ContainsFunc(structural, isGiven) {
			continue
		}
		saysNothing := !slices.ContainsFunc(slices.Collect(maps.Keys(members)), func(keyword string) bool {
			return keyword != "type" && keyword != "required" && l.hasEffect(s, keyword)
		})
		for _, keyword := range l.idle(s) {
			_, isKeyword := drafts[keyword]
			mayBeField := !isKeyword || keyword == "id"
			looksLikeSchema := l.doc.members(s, "/"+pointerEscape.Replace(keyword))["type"].value != nil
			if mayBeField && (saysNothing || looksLikeSchema) {
				field := text.Clip(keyword, 80)
				return fault.InvalidArgument.Errorf(`the schema has %q at %s, which is no keyword, so any answer would pass. `+
					`Put the fields under "properties", as in %s.`,
					field, local(s.Location), propertiesForm(field))
			}
		}
	}
	return nil
}

// note names the keywords that have no effect, each with a place where it stands.
func (l linter) note() string {
	places := map[string]string{}
	for s := range l.graph {
		place := local(s.Location)
		for _, keyword := range l.idle(s) {
			if places[keyword] == "" || place < places[keyword] {
				places[keyword] = place
			}
		}
	}
	if len(places) == 0 {
		return ""
	}
	var items []string
	for _, keyword := range slices.Sorted(maps.Keys(places)) {
		items = append(items, fmt.Sprintf("%.80s (at %.200s)", keyword, places[keyword]))
	}
	return "These keywords of the schema have no effect: " + text.List(items, ", ", 20)
}

// checkNotWrapped refuses {"output": {...}} for an object whose properties are all optional. It is
// valid, and holds nothing that the caller will look for.
func checkNotWrapped(root *jsonschema.Schema, answer any) error {
	outer, _ := answer.(map[string]any)
	if len(outer) != 1 {
		return nil
	}
	declared := map[string]bool{}
	if !declaredProperties(root, declared) {
		return nil
	}
	for key, value := range outer {
		inner, _ := value.(map[string]any)
		for name := range inner {
			if declared[name] && !declared[key] {
				return Mismatch{fmt.Sprintf("at /: the schema has no property %.80q; "+
					"give its content at the top, with no wrapper", key)}
			}
		}
	}
	return nil
}

// declaredProperties collects their names. It reports false if the schema describes others too.
func declaredProperties(s *jsonschema.Schema, into map[string]bool) bool {
	for name := range s.Properties {
		into[name] = true
	}
	for _, other := range sameValue(s) {
		if !declaredProperties(other, into) {
			return false
		}
	}
	_, describesOthers := s.AdditionalProperties.(*jsonschema.Schema)
	return !describesOthers && s.PatternProperties == nil && s.UnevaluatedProperties == nil
}
