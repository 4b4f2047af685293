package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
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

const hugeNumberProblem = "a number may have 400 characters, and an exponent of three digits"

var longExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

// hugeNumber would keep the validator, which computes with exact fractions, busy or make it panic.
func hugeNumber(number string) bool {
	return len(number) > 400 || strings.ContainsAny(number, "eE") && longExponent.MatchString(number)
}

func checkNumbers(value any) error {
	if path, found := findNumber(value, hugeNumber); found {
		slices.Reverse(path)
		return fmt.Errorf("at %s: %s", pointer(path), hugeNumberProblem)
	}
	return nil
}

// findNumber returns the path, innermost step first, of a number in decoded JSON that fits.
func findNumber(value any, fits func(string) bool) ([]string, bool) {
	switch v := value.(type) {
	case json.Number:
		return nil, fits(string(v))
	case map[string]any:
		for key, child := range v {
			if path, found := findNumber(child, fits); found {
				return append(path, key), true
			}
		}
	case []any:
		for i, child := range v {
			if path, found := findNumber(child, fits); found {
				return append(path, strconv.Itoa(i)), true
			}
		}
	}
	return nil, false
}
