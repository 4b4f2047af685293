package schema

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func (t *translator) annotations(s *jsonschema.Schema, n *node) {
	// Beside a draft-07 $ref nothing has been checked, so a value of the wrong type is skipped.
	for name, target := range map[string]*string{"title": &n.Title, "description": &n.Description, "format": &n.Format} {
		if written := t.doc.keyword(s, name); written != nil {
			_ = json.Unmarshal(written, target)
		}
	}
	n.Default = t.doc.keyword(s, "default")
	if examples := t.doc.keyword(s, "examples"); strings.HasPrefix(string(examples), "[") {
		n.Examples = examples
	} else if example := t.doc.keyword(s, "example"); example != nil {
		n.Examples = json.RawMessage("[" + string(example) + "]")
	}
	if s.Format != nil {
		t.unchecked = append(t.unchecked, s)
	}
}

func (t *translator) values(s *jsonschema.Schema, n *node) {
	if s.Types != nil {
		n.Type = s.Types.ToStrings()
	}
	// The values were decoded from JSON, so they can be encoded again.
	if s.Const != nil && t.keep(s, plainValue(*s.Const)) {
		n.Const, _ = text.JSON(*s.Const)
	}
	if s.Enum == nil || !t.keep(s, plainValue(s.Enum.Values)) {
		return
	}
	// The CLI refuses an empty list, and one that repeats a value.
	var unique []any
	seen := map[string]bool{}
	for _, value := range s.Enum.Values {
		var normal any
		written, _ := text.JSON(value)
		_ = json.Unmarshal(written, &normal)
		if key, _ := text.JSON(normal); !seen[string(key)] {
			seen[string(key)], unique = true, append(unique, value)
		}
	}
	if unique == nil {
		n.AllOf = append(n.AllOf, &node{never: true})
	} else {
		n.Enum, _ = text.JSON(unique)
	}
}

func (t *translator) numbers(s *jsonschema.Schema, n *node) {
	convert := func(exact *big.Rat, conversion func(*big.Rat) *float64) *float64 {
		converted := conversion(exact)
		t.keep(s, exact == nil || converted != nil)
		return converted
	}
	n.Minimum = convert(s.Minimum, float)
	n.ExclusiveMinimum = convert(s.ExclusiveMinimum, float)
	n.Maximum = convert(s.Maximum, float)
	n.ExclusiveMaximum = convert(s.ExclusiveMaximum, float)
	n.MultipleOf = convert(s.MultipleOf, plainDivisor)
}

func (t *translator) strings(s *jsonschema.Schema, n *node) {
	n.MinLength, n.MaxLength = s.MinLength, s.MaxLength
	if s.Pattern != nil && t.keep(s, plainPattern(s.Pattern)) {
		n.Pattern = s.Pattern.String()
	}
}

func (t *translator) arrays(s *jsonschema.Schema, n *node) {
	n.MinItems, n.MaxItems, n.UniqueItems = s.MinItems, s.MaxItems, s.UniqueItems
	tuple, rest := items(s)
	if t.keep(s, len(tuple) == 0) {
		n.Items = t.node(rest)
	} else {
		t.tuple(n, tuple, rest)
	}
	if s.Contains != nil {
		t.keep(s, s.MaxContains == nil && (s.MinContains == nil || *s.MinContains <= 1))
		if s.MinContains == nil || *s.MinContains > 0 {
			n.Contains = t.node(s.Contains)
		}
	}
	t.keep(s, s.UnevaluatedItems == nil)
}

// tuple says which items there may be, but not where: draft-07 and 2020-12 have no common way to.
func (t *translator) tuple(n *node, tuple []*jsonschema.Schema, rest *jsonschema.Schema) {
	isClosed := rest != nil && rest.Bool != nil && !*rest.Bool
	if isClosed && (n.MaxItems == nil || *n.MaxItems > len(tuple)) {
		n.MaxItems = new(len(tuple))
	}
	if n.MaxItems != nil && *n.MaxItems <= len(tuple) {
		n.Items = &node{AnyOf: t.nodes(tuple)}
	} else if rest != nil {
		n.Items = &node{AnyOf: append(t.nodes(tuple), t.node(rest))}
	}
}

func (t *translator) objects(s *jsonschema.Schema, n *node) {
	n.MinProperties, n.MaxProperties = s.MinProperties, s.MaxProperties
	n.PropertyNames = t.node(s.PropertyNames)
	n.Required = t.plainNames(s, s.Required)
	complete := true
	for _, name := range t.doc.propertyNames(s) {
		if t.keep(s, !oddName(name)) {
			n.Properties = append(n.Properties, member{name, t.node(s.Properties[name])})
		} else {
			complete = false
		}
	}
	for _, pattern := range sortedPatterns(s) {
		if t.keep(s, plainPattern(pattern) && !oddName(pattern.String())) {
			n.PatternProperties = append(n.PatternProperties, member{pattern.String(), t.node(s.PatternProperties[pattern])})
		} else {
			complete = false
		}
	}
	// The CLI refuses a property that matches a pattern beside it, unless the pattern asks nothing.
	if n.Properties != nil && n.PatternProperties != nil {
		n.AllOf = append(n.AllOf, &node{PatternProperties: slices.Clone(n.PatternProperties)})
		for i := range n.PatternProperties {
			n.PatternProperties[i].schema = &node{}
		}
	}
	// Without all the properties and patterns, "additional" would take in too much.
	if complete {
		n.AdditionalProperties = t.node(subschema(s.AdditionalProperties))
	}
	t.dependencies(s, n)
	t.keep(s, s.UnevaluatedProperties == nil)
}

// dependencies joins the three keywords into draft-07's one.
func (t *translator) dependencies(s *jsonschema.Schema, n *node) {
	needs := map[string][]*node{}
	for name, names := range s.DependentRequired {
		needs[name] = append(needs[name], &node{Required: t.plainNames(s, names)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.DependentSchemas)) {
		needs[name] = append(needs[name], t.node(s.DependentSchemas[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Dependencies)) {
		if names, ok := s.Dependencies[name].([]string); ok {
			needs[name] = append(needs[name], &node{Required: t.plainNames(s, names)})
		} else if schema := subschema(s.Dependencies[name]); schema != nil {
			needs[name] = append(needs[name], t.node(schema))
		}
	}
	for _, name := range t.plainNames(s, slices.Sorted(maps.Keys(needs))) {
		need := &node{AllOf: needs[name]}
		if len(needs[name]) == 1 {
			need = needs[name][0]
		}
		n.Dependencies = append(n.Dependencies, member{name, need})
	}
}

func (t *translator) plainNames(s *jsonschema.Schema, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.keep(s, !oddName(name)) })
}

func sortedPatterns(s *jsonschema.Schema) []jsonschema.Regexp {
	byText := func(a, b jsonschema.Regexp) int { return strings.Compare(a.String(), b.String()) }
	return slices.SortedFunc(maps.Keys(s.PatternProperties), byText)
}
