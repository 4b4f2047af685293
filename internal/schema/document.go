package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tailscale/hujson"

	"claudecode-mcp/internal/fault"
)

// document is the schema as it was written. It knows what compiling forgets: the order of
// properties, the spelling of values, and annotations beside a $ref.
type document struct {
	source []byte
	// objects holds every object by its JSON pointer.
	objects map[string]*hujson.Object
}

func readDocument(source []byte) (document, error) {
	doc := document{source, map[string]*hujson.Object{}}
	root, err := hujson.Parse(source)
	if err != nil {
		return doc, invalid(err.Error())
	}
	return doc, doc.index(root, "", 0)
}

func (d document) index(value hujson.Value, at string, depth int) error {
	children := map[string]hujson.Value{}
	switch v := value.Value.(type) {
	case hujson.Literal:
		if v.Kind() == '0' && hugeNumber(string(v)) {
			return invalid(fmt.Sprintf("at %s: %s", at, hugeNumberProblem))
		}
		return nil
	case *hujson.Object:
		d.objects[at] = v
		for _, member := range v.Members {
			children[pointerEscape.Replace(memberName(member))] = member.Value
		}
	case *hujson.Array:
		for i, element := range v.Elements {
			children[strconv.Itoa(i)] = element
		}
	}
	if depth >= maxDepth {
		return fault.TooLarge.Errorf("the schema is nested more than %d levels deep, at %.300s. Move inner parts to $defs.", maxDepth, at)
	}
	for step, child := range children {
		if err := d.index(child, at+"/"+step, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func memberName(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

// members lists an object at or below a subschema. It is empty for a part of a metaschema.
func (d document) members(s *jsonschema.Schema, below string) []hujson.ObjectMember {
	fragment, ours := strings.CutPrefix(s.Location, documentURL+"#")
	at, err := url.PathUnescape(fragment)
	if object := d.objects[at+below]; ours && err == nil && object != nil {
		return object.Members
	}
	return nil
}

// keyword returns a keyword's value as it was written, or nil.
func (d document) keyword(s *jsonschema.Schema, name string) json.RawMessage {
	for _, member := range slices.Backward(d.members(s, "")) {
		if memberName(member) == name {
			return member.Value.Pack()
		}
	}
	return nil
}

// propertyNames are in the order in which they were written.
func (d document) propertyNames(s *jsonschema.Schema) []string {
	position := map[string]int{}
	for i, member := range d.members(s, "/properties") {
		position[memberName(member)] = i
	}
	names := slices.Sorted(maps.Keys(s.Properties))
	slices.SortStableFunc(names, func(a, b string) int { return position[a] - position[b] })
	return names
}

// mendCounts undoes the library's overflow on a bound such as 2^64. No answer reaches the new one.
func (d document) mendCounts(s *jsonschema.Schema) {
	for name, count := range map[string]*int{
		"minLength": s.MinLength, "maxLength": s.MaxLength, "minItems": s.MinItems, "maxItems": s.MaxItems,
		"minProperties": s.MinProperties, "maxProperties": s.MaxProperties, "minContains": s.MinContains, "maxContains": s.MaxContains,
	} {
		if count == nil {
			continue
		}
		if written, _ := strconv.ParseFloat(string(d.keyword(s, name)), 64); written > math.MaxInt32 { // Out of range gives +Inf.
			*count = math.MaxInt32
		}
	}
}
