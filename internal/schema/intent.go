package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/text/jsontree"

	"github.com/tailscale/hujson"
)

// This file rewrites the dialects that people bring into the JSON Schema that they mean.

var (
	// holders are the keys under which the APIs of models keep a schema, or another wrapper.
	holders      = []string{"schema", "json_schema", "function", "parameters", "input_schema", "inputSchema"}
	besideHolder = []string{"name", "description", "strict", "type", "cache_control"}
	wrapperTypes = []string{`"json_schema"`, `"function"`, `"custom"`}

	dataKeywords  = []string{"const", "enum", "default", "examples", "example"}
	namedSchemas  = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
	typeNames     = []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	countKeywords = []string{"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}
	// refusingNull are the keywords beside type and enum that can refuse a null.
	refusingNull = []string{"$ref", "const", "allOf", "anyOf", "oneOf", "not"}
)

// object edits a JSON object, and keeps its order and spelling.
type rawObject struct{ *hujson.Object }

func asObject(value *hujson.Value) (rawObject, bool) {
	if value == nil {
		return rawObject{}, false
	}
	o, ok := value.Value.(*hujson.Object)
	return rawObject{o}, ok
}

func (o rawObject) get(key string) *hujson.Value { return jsontree.Get(o.Object, key) }

// written is a member's value as JSON, or "".
func (o rawObject) written(key string) string {
	if value := o.get(key); value != nil {
		return string(value.Pack())
	}
	return ""
}

// set takes JSON.
func (o rawObject) set(key, written string) {
	value, _ := hujson.Parse([]byte(written))
	if old := o.get(key); old != nil {
		*old = value
		return
	}
	o.Members = append(o.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: value})
}

func (o rawObject) remove(key string) {
	o.Members = slices.DeleteFunc(o.Members, func(member hujson.ObjectMember) bool { return jsontree.Name(member) == key })
}

// standardSchema takes compact JSON. It also reports whether the schema declares its draft.
func standardSchema(source []byte) (standard []byte, declared bool, err error) {
	root, err := hujson.Parse(source)
	if err != nil {
		return nil, false, err
	}
	schema := unwrap(&root)
	if o, ok := asObject(schema); ok {
		declared = o.get("$schema") != nil
	}
	standardise(schema, declared)
	return schema.Pack(), declared, nil
}

// unwrap finds the schema in a response format or a tool's declaration.
func unwrap(value *hujson.Value) *hujson.Value {
	wrapper, ok := asObject(value)
	if !ok {
		return value
	}
	kind := wrapper.written("type")
	named := kind == "" && strings.HasPrefix(wrapper.written("name"), `"`)
	if !named && !slices.Contains(wrapperTypes, kind) && wrapper.get("strict") == nil {
		return value
	}
	var others []string
	for _, member := range wrapper.Members {
		if !slices.Contains(besideHolder, jsontree.Name(member)) {
			others = append(others, jsontree.Name(member))
		}
	}
	if len(others) != 1 || !slices.Contains(holders, others[0]) {
		return value
	}
	inner, ok := asObject(wrapper.get(others[0]))
	if !ok {
		return value
	}
	if description := wrapper.written("description"); description != "" && inner.get("description") == nil {
		inner.set("description", description)
	}
	return unwrap(wrapper.get(others[0]))
}

// standardise also enters unknown keywords, since a $ref may lead there, as to OpenAPI's components.
func standardise(value *hujson.Value, declared bool) {
	if list, ok := value.Value.(*hujson.Array); ok {
		for i := range list.Elements {
			standardise(&list.Elements[i], declared)
		}
	}
	schema, ok := asObject(value)
	if !ok {
		return
	}
	for i, member := range schema.Members {
		child := &schema.Members[i].Value
		if byName, ok := asObject(child); ok && slices.Contains(namedSchemas, jsontree.Name(member)) {
			for i := range byName.Members {
				standardise(&byName.Members[i].Value, declared)
			}
		} else if !slices.Contains(dataKeywords, jsontree.Name(member)) {
			standardise(child, declared)
		}
	}
	schema.readAsGemini()
	if !declared {
		schema.readBound("exclusiveMinimum", "minimum")
		schema.readBound("exclusiveMaximum", "maximum")
	}
	if schema.written("nullable") == "true" {
		schema.allowNull()
	}
}

// readAsGemini takes types in upper case, and counts in quotes.
func (o rawObject) readAsGemini() {
	lower := strings.ToLower(o.written("type"))
	if slices.Contains(typeNames, strings.Trim(lower, `"`)) {
		o.set("type", lower)
	}
	for _, keyword := range countKeywords {
		count := strings.Trim(o.written(keyword), `"`)
		if _, err := strconv.ParseUint(count, 10, 64); err == nil && json.Valid([]byte(count)) {
			o.set(keyword, count)
		}
	}
}

// readBound takes OpenAPI 3.0's way to make a bound exclusive.
func (o rawObject) readBound(exclusive, inclusive string) {
	flag, bound := o.written(exclusive), o.written(inclusive)
	if flag == "false" {
		o.remove(exclusive)
	}
	if flag == "true" && bound != "" {
		o.set(exclusive, bound)
		o.remove(inclusive)
	}
}

func (o rawObject) allowNull() {
	o.remove("nullable")
	if kind := o.written("type"); strings.HasPrefix(kind, `"`) {
		o.set("type", "["+kind+"]")
	}
	o.addTo("type", `"null"`)
	o.addTo("enum", "null")

	var moved []string
	for _, keyword := range refusingNull {
		if written := o.written(keyword); written != "" {
			moved = append(moved, `"`+keyword+`":`+written)
			o.remove(keyword)
		}
	}
	if len(moved) > 0 {
		o.set("anyOf", "[{"+strings.Join(moved, ",")+`},{"type":"null"}]`)
	}
}

// addTo puts a literal into a list that lacks it, if there is such a list.
func (o rawObject) addTo(keyword, literal string) {
	value := o.get(keyword)
	if value == nil {
		return
	}
	list, ok := value.Value.(*hujson.Array)
	isLiteral := func(element hujson.Value) bool { return string(element.Pack()) == literal }
	if ok && !slices.ContainsFunc(list.Elements, isLiteral) {
		list.Elements = append(list.Elements, hujson.Value{Value: hujson.Literal(literal)})
	}
}
