package schema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"claudecode-mcp/internal/fault"
)

// graph maps each subschema that can be reached to those that lead to it.
type graph map[*jsonschema.Schema][]*jsonschema.Schema

// survey refuses a schema that explodes or that never gets to look at the answer. Either would
// hang or crash the CLI.
func survey(root *jsonschema.Schema) (graph, error) {
	g := graph{root: nil}
	sizes := map[*jsonschema.Schema]int{}
	var order []*jsonschema.Schema
	var tooLarge *jsonschema.Schema
	var measure func(s *jsonschema.Schema) int
	measure = func(s *jsonschema.Schema) int {
		if sizes[s] > 0 || tooLarge != nil {
			return sizes[s]
		}
		order = append(order, s)
		sizes[s] = 1 // What a recursive reference counts for.
		size := 1
		for _, child := range append(sameValue(s), innerValues(s)...) {
			g[child] = append(g[child], s)
			size += measure(child)
		}
		if sizes[s] = size; size > maxSubschemas {
			tooLarge = cmp.Or(tooLarge, s)
		}
		return size
	}
	measure(root)
	// A recursive $ref makes sizes too low. The subschemas of one value have none, so they are counted again.
	loop, exploding := surveySameValue(order)
	tooLarge = cmp.Or(tooLarge, exploding)
	if tooLarge != nil {
		return nil, fault.TooLarge.Errorf("with each $ref followed, the schema has more than %d subschemas, at %s. "+
			"Repeat fewer references.",
			maxSubschemas, local(tooLarge.Location))
	}
	if loop != nil {
		return nil, invalid("at " + local(loop.Location) +
			": a $ref leads back to itself without entering a property or an item")
	}
	return g, nil
}

func surveySameValue(schemas []*jsonschema.Schema) (loop, exploding *jsonschema.Schema) {
	sizes := map[*jsonschema.Schema]int{}
	var measure func(s *jsonschema.Schema) int
	measure = func(s *jsonschema.Schema) int {
		if size, entered := sizes[s]; entered {
			if size == 0 {
				loop = cmp.Or(loop, s)
			}
			return size
		}
		sizes[s] = 0
		size := 1
		for _, child := range sameValue(s) {
			size += measure(child)
		}
		if sizes[s] = min(size, maxSubschemas); size > maxSubschemas {
			exploding = cmp.Or(exploding, s)
		}
		return sizes[s]
	}
	for _, s := range schemas {
		measure(s)
	}
	return loop, exploding
}

// sameValue lists the subschemas that apply to the very value that s applies to.
func sameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	return present(slices.Concat(
		[]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf,
		sortedValues(s.DependentSchemas), sortedValues(s.Dependencies)))
}

// innerValues lists the subschemas that apply to the properties and items of s, and the first target of a dynamic
// reference.
func innerValues(s *jsonschema.Schema) []*jsonschema.Schema {
	tuple, rest := items(s)
	inner := slices.Concat(sortedValues(s.Properties), slices.Collect(maps.Values(s.PatternProperties)), tuple,
		[]*jsonschema.Schema{rest, subschema(s.AdditionalProperties), s.PropertyNames, s.Contains},
		[]*jsonschema.Schema{s.UnevaluatedProperties, s.UnevaluatedItems, s.RecursiveRef})
	if s.DynamicRef != nil {
		inner = append(inner, s.DynamicRef.Ref)
	}
	return present(inner)
}

// items reads every draft's way to give the first items of an array, and the rest.
func items(s *jsonschema.Schema) (tuple []*jsonschema.Schema, rest *jsonschema.Schema) {
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		return tuple, subschema(s.AdditionalItems)
	}
	return s.PrefixItems, cmp.Or(s.Items2020, subschema(s.Items))
}

// subschema reads a field in which the library keeps a schema, a boolean or something else.
func subschema(field any) *jsonschema.Schema {
	if allowed, ok := field.(bool); ok {
		return &jsonschema.Schema{Bool: &allowed}
	}
	s, _ := field.(*jsonschema.Schema)
	return s
}

func sortedValues[T any](fields map[string]T) []*jsonschema.Schema {
	var values []*jsonschema.Schema
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values = append(values, subschema(fields[name]))
	}
	return values
}

func present(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	return slices.DeleteFunc(schemas, func(s *jsonschema.Schema) bool { return s == nil })
}

// leadingTo returns the given subschemas and all from which one of them can be reached.
func (g graph) leadingTo(targets []*jsonschema.Schema) map[*jsonschema.Schema]bool {
	found := map[*jsonschema.Schema]bool{}
	for len(targets) > 0 {
		s := targets[0]
		targets = targets[1:]
		if !found[s] {
			found[s] = true
			targets = append(targets, g[s]...)
		}
	}
	return found
}
