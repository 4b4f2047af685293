package schema

import (
	"cmp"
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
	objects map[string]map[string]entry
}

// entry is a member of an object.
type entry struct {
	position int
	value    *hujson.Value
}

func readDocument(source []byte) (document, error) {
	doc := document{source, map[string]map[string]entry{}}
	root, err := hujson.Parse(source)
	if err != nil {
		return doc, invalid(err.Error())
	}
	return doc, doc.index(&root, "", 0)
}

func (d document) index(value *hujson.Value, at string, depth int) error {
	children := map[string]entry{}
	switch v := value.Value.(type) {
	case hujson.Literal:
		if v.Kind() == '0' && hugeNumber(string(v)) {
			return invalid(fmt.Sprintf("at %s: %s", at, hugeNumberProblem))
		}
		return nil
	case *hujson.Object:
		d.objects[at] = children
		for i := range v.Members {
			name, _ := v.Members[i].Name.Value.(hujson.Literal)
			children[name.String()] = entry{i, &v.Members[i].Value}
		}
	case *hujson.Array:
		for i := range v.Elements {
			children[strconv.Itoa(i)] = entry{i, &v.Elements[i]}
		}
	}
	if depth >= maxDepth {
		return fault.TooLarge.Errorf("the schema is nested more than %d levels deep, at %.300s. "+
			"Move inner parts to $defs.", maxDepth, at)
	}
	for step, child := range children {
		if err := d.index(child.value, at+"/"+pointerEscape.Replace(step), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// members returns an object at or below a subschema. It is empty for a part of a metaschema.
func (d document) members(s *jsonschema.Schema, below string) map[string]entry {
	fragment, ours := strings.CutPrefix(s.Location, documentURL+"#")
	if at, err := url.PathUnescape(fragment); ours && err == nil {
		return d.objects[at+below]
	}
	return nil
}

// keyword returns a keyword's value as it was written, or nil.
func (d document) keyword(s *jsonschema.Schema, name string) json.RawMessage {
	if found, ok := d.members(s, "")[name]; ok {
		return d.source[found.value.StartOffset:found.value.EndOffset:found.value.EndOffset]
	}
	return nil
}

// propertyNames are in the order in which they were written.
func (d document) propertyNames(s *jsonschema.Schema) []string {
	written := d.members(s, "/properties")
	return slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int {
		return cmp.Or(written[a].position-written[b].position, strings.Compare(a, b))
	})
}

// mendCounts undoes the library's overflow on a bound such as 2^64. No answer reaches the new one.
func (d document) mendCounts(s *jsonschema.Schema) {
	for name, count := range map[string]*int{
		"minLength": s.MinLength, "maxLength": s.MaxLength, "minItems": s.MinItems, "maxItems": s.MaxItems,
		"minProperties": s.MinProperties, "maxProperties": s.MaxProperties,
		"minContains": s.MinContains, "maxContains": s.MaxContains,
	} {
		if count == nil {
			continue
		}
		written, _ := strconv.ParseFloat(string(d.keyword(s, name)), 64) // Out of range gives +Inf.
		if written > math.MaxInt32 {
			*count = math.MaxInt32
		}
	}
}
