package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const wrapperKey = "value"

var (
	allTypes     = types{"string", "number", "boolean", "object", "array", "null"}
	topLevelName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	unsafeInRef  = regexp.MustCompile(`\W+`)
)

// translator works from the compiled schema, in which drafts and references are already resolved.
type translator struct {
	doc document
	// loose holds the subschemas whose translation accepts more than they do.
	loose map[*jsonschema.Schema]bool
	// dropped holds those of which a keyword of their own was left out.
	dropped []*jsonschema.Schema
	// unchecked holds those with a format, which the model reads and the CLI ignores.
	unchecked []*jsonschema.Schema

	names   map[*jsonschema.Schema]string
	targets []*jsonschema.Schema
	types   map[*jsonschema.Schema]types
}

// translate makes two passes. The first finds what must be left out. The second also leaves out
// what would turn that loosening into its opposite: `not`, `oneOf` and `if` around it.
func translate(original *jsonschema.Schema, g graph, doc document) (json.RawMessage, bool, error) {
	t := &translator{doc: doc}
	root, wrapped := t.root(original)
	if loosened := slices.Concat(t.dropped, t.unchecked); len(loosened) > 0 {
		t = &translator{doc: doc, loose: g.leadingTo(loosened)}
		root, wrapped = t.root(original)
	}
	if len(t.dropped) > 0 {
		subject := "The answer"
		if wrapped {
			subject = "`" + wrapperKey + "`"
		}
		more := fmt.Sprintf("%s must also satisfy this JSON Schema, which says more: %s", subject, doc.source)
		root.Description = strings.TrimSpace(root.Description + "\n\n" + more)
	}
	translated, err := text.JSON(root)
	return translated, wrapped, err
}

func (t *translator) root(original *jsonschema.Schema) (root *node, wrapped bool) {
	t.names, t.types = map[*jsonschema.Schema]string{}, map[*jsonschema.Schema]types{}
	// Pydantic writes a recursive model as a bare $ref, which need not cost a wrapper.
	root = t.node(original)
	for root.Ref != "" && root.Description == "" {
		original, t.targets = original.Ref, nil
		clear(t.names)
		root = t.node(original)
	}
	properties := original.Properties
	wrapped = !root.fitsAPI()
	if wrapped {
		root = &node{
			Type: types{"object"}, Properties: members{{wrapperKey, root}}, Required: []string{wrapperKey},
			AdditionalProperties: &node{never: true},
		}
		properties = map[string]*jsonschema.Schema{wrapperKey: original}
	}
	// Where a top-level property has no type, the CLI would turn "123" into 123.
	for _, property := range root.Properties {
		if property.schema.Type == nil {
			property.schema.Type = t.possibleTypes(properties[property.name])
		}
	}
	for len(root.Definitions) < len(t.targets) { // Each may add more.
		target := t.targets[len(root.Definitions)]
		root.Definitions = append(root.Definitions, member{t.names[target], t.node(target)})
	}
	return root, wrapped
}

// fitsAPI reports whether the API takes this as a root: an object, with plain names for its
// properties, and no combination of schemas.
func (n *node) fitsAPI() bool {
	combines := n.AllOf != nil || n.AnyOf != nil || n.OneOf != nil || n.Not != nil || n.Enum != nil || n.Const != nil
	hasOddName := slices.ContainsFunc(n.Properties, func(m member) bool { return !topLevelName.MatchString(m.name) })
	return slices.Equal(n.Type, types{"object"}) && !combines && !hasOddName
}

// possibleTypes takes in every value that s accepts.
func (t *translator) possibleTypes(s *jsonschema.Schema) types {
	if t.types[s] == nil {
		t.types[s] = t.findTypes(s)
	}
	return t.types[s]
}

func (t *translator) findTypes(s *jsonschema.Schema) types {
	if s.Types != nil {
		return s.Types.ToStrings()
	}
	if s.Ref != nil {
		return t.possibleTypes(s.Ref)
	}
	if s.Enum != nil && len(s.Enum.Values) > 0 && !slices.ContainsFunc(s.Enum.Values, isNoString) {
		return types{"string"}
	}
	if s.AnyOf == nil && s.OneOf == nil {
		return allTypes
	}
	var found types
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		found = append(found, t.possibleTypes(branch)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func isNoString(value any) bool {
	_, isString := value.(string)
	return !isString
}

func (t *translator) node(s *jsonschema.Schema) *node {
	if s == nil {
		return nil
	}
	if s.Bool != nil {
		return &node{never: !*s.Bool}
	}
	n := &node{}
	t.values(s, n)
	t.numbers(s, n)
	t.strings(s, n)
	t.arrays(s, n)
	t.objects(s, n)
	t.logic(s, n)
	t.keep(s, s.DynamicRef == nil && s.RecursiveRef == nil)
	if s.Ref != nil && reflect.ValueOf(*n).IsZero() {
		n.Ref = t.reference(s.Ref)
	} else if s.Ref != nil { // Draft-07 ignores what stands beside a $ref.
		n.AllOf = append(n.AllOf, &node{Ref: t.reference(s.Ref)})
	}
	t.annotations(s, n)
	return n
}

func (t *translator) nodes(schemas []*jsonschema.Schema) []*node {
	var nodes []*node
	for _, s := range schemas {
		nodes = append(nodes, t.node(s))
	}
	return nodes
}

// keep returns ok. If ok is false, it records that the translation of s has lost a keyword.
func (t *translator) keep(s *jsonschema.Schema, ok bool) bool {
	if !ok {
		t.dropped = append(t.dropped, s)
	}
	return ok
}

// reference names a definition as the original did, for the model's sake, plus a unique number.
func (t *translator) reference(target *jsonschema.Schema) string {
	if t.names[target] == "" {
		t.targets = append(t.targets, target)
		name := strings.Trim(unsafeInRef.ReplaceAllString(path.Base(local(target.Location)), "_"), "_")
		t.names[target] = fmt.Sprintf("%.40s_%d", cmp.Or(name, "root"), len(t.targets))
	}
	return "#/$defs/" + t.names[target]
}

func (t *translator) logic(s *jsonschema.Schema, n *node) {
	n.AllOf = append(n.AllOf, t.nodes(s.AllOf)...)
	n.AnyOf = t.nodes(s.AnyOf)
	either := func(branches []*node) {
		if n.AnyOf == nil {
			n.AnyOf = branches
		} else {
			n.AllOf = append(n.AllOf, &node{AnyOf: branches})
		}
	}
	if t.keep(s, !slices.ContainsFunc(s.OneOf, func(branch *jsonschema.Schema) bool { return t.loose[branch] })) {
		n.OneOf = t.nodes(s.OneOf)
	} else {
		either(t.nodes(s.OneOf))
	}
	if t.keep(s, !t.loose[s.Not]) {
		n.Not = t.node(s.Not)
	}
	if s.If == nil || s.Then == nil && s.Else == nil { // The CLI refuses either half alone.
		return
	}
	if t.keep(s, !t.loose[s.If]) {
		n.If, n.Then, n.Else = t.node(s.If), t.node(s.Then), t.node(s.Else)
	} else if s.Then != nil && s.Else != nil {
		either([]*node{t.node(s.Then), t.node(s.Else)})
	}
}
