package schema

import (
	"bytes"
	"encoding/json"

	"claudecode-mcp/internal/text"
)

// node is a subschema in the CLI's dialect, which has these keywords and no others.
type node struct {
	Ref         string          `json:"$ref,omitempty"`
	Type        types           `json:"type,omitempty"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Const       json.RawMessage `json:"const,omitempty"`
	Enum        json.RawMessage `json:"enum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Examples    json.RawMessage `json:"examples,omitempty"`

	Minimum          *float64 `json:"minimum,omitempty"`
	ExclusiveMinimum *float64 `json:"exclusiveMinimum,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	ExclusiveMaximum *float64 `json:"exclusiveMaximum,omitempty"`
	MultipleOf       *float64 `json:"multipleOf,omitempty"`

	Format    string `json:"format,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
	MinLength *int   `json:"minLength,omitempty"`
	MaxLength *int   `json:"maxLength,omitempty"`

	Items       *node `json:"items,omitempty"`
	Contains    *node `json:"contains,omitempty"`
	MinItems    *int  `json:"minItems,omitempty"`
	MaxItems    *int  `json:"maxItems,omitempty"`
	UniqueItems bool  `json:"uniqueItems,omitempty"`

	Properties           members  `json:"properties,omitempty"`
	Required             []string `json:"required,omitempty"`
	PatternProperties    members  `json:"patternProperties,omitempty"`
	AdditionalProperties *node    `json:"additionalProperties,omitempty"`
	PropertyNames        *node    `json:"propertyNames,omitempty"`
	Dependencies         members  `json:"dependencies,omitempty"`
	MinProperties        *int     `json:"minProperties,omitempty"`
	MaxProperties        *int     `json:"maxProperties,omitempty"`

	AllOf []*node `json:"allOf,omitempty"`
	AnyOf []*node `json:"anyOf,omitempty"`
	OneOf []*node `json:"oneOf,omitempty"`
	Not   *node   `json:"not,omitempty"`
	If    *node   `json:"if,omitempty"`
	Then  *node   `json:"then,omitempty"`
	Else  *node   `json:"else,omitempty"`

	Definitions members `json:"$defs,omitempty"`

	// never makes this the schema `false`.
	never bool
}

func (n *node) MarshalJSON() ([]byte, error) {
	if n.never {
		return []byte("false"), nil
	}
	type keywords node
	return text.JSON((*keywords)(n))
}

// types is written as a plain string when there is one.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return text.JSON(t[0])
	}
	return text.JSON([]string(t))
}

// members is an object that keeps its order, since a model fills in properties as it reads them.
type members []member

type member struct {
	name   string
	schema *node
}

func (m members) MarshalJSON() ([]byte, error) {
	pairs := make([][]byte, len(m))
	for i, member := range m {
		name, err := text.JSON(member.name)
		if err != nil {
			return nil, err
		}
		value, err := member.schema.MarshalJSON()
		if err != nil {
			return nil, err
		}
		pairs[i] = append(append(name, ':'), value...)
	}
	return append(append([]byte("{"), bytes.Join(pairs, []byte(","))...), '}'), nil
}
