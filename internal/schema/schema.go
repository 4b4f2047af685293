// Package schema checks answers against a caller's JSON Schema, and translates that schema into
// what both the CLI and the API take: valid as strict draft-07 and as 2020-12, with an object at the root.
//
// The translation may accept more than the original, never less. Only the original decides whether
// an answer is valid.
package schema

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // For findings.json.
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

const (
	maxBytes      = 100 << 10
	maxDepth      = 64
	maxSubschemas = 100_000
	// A step applies one subschema to one value.
	baseSteps    = 500_000
	stepsPerByte = 50
	// maxMatchTime is about a million times what a match takes, unless it backtracks without end.
	maxMatchTime = 2 * time.Second

	// documentURL is where the schema is said to be. Nothing is ever loaded from there.
	documentURL = "schema://caller/schema.json"
)

// AnyObject is the schema of a call that gives none.
const AnyObject = `{"type":"object"}`

// FindingsRef names the schema of a review's findings.
const FindingsRef = `{"$ref":"findings"}`

//go:embed findings.json
var findings []byte

// Schema is a caller's schema, ready for one call.
type Schema struct {
	// Translated is the schema for the CLI.
	Translated json.RawMessage
	// Note, if set, tells the caller what in the schema has no effect.
	Note string

	compiled *jsonschema.Schema
	// wrapped is set if Translated asks for {"value": answer}.
	wrapped bool
	watch   *watchdog
}

// Compile refuses a schema that is invalid or past a limit, and says where.
func Compile(ctx context.Context, source []byte) (*Schema, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, source); err != nil {
		return nil, invalid(fmt.Sprintf("it is not JSON (%v)", err))
	}
	if compact.String() == FindingsRef {
		return Compile(ctx, findings)
	}
	if compact.Len() > maxBytes {
		return nil, fault.TooLarge.Errorf("the schema has %s, and the limit is %s. "+
			"Leave out the definitions that it does not use.",
			text.Size(compact.Len()), text.Size(maxBytes))
	}
	if _, err := readDocument(compact.Bytes()); err != nil { // It must be within the limits before it is rewritten.
		return nil, err
	}
	standard, declared, err := standardSchema(compact.Bytes())
	if err != nil {
		return nil, invalid(err.Error())
	}
	doc, err := readDocument(standard)
	if err != nil {
		return nil, err
	}

	s := &Schema{watch: &watchdog{patterns: map[string]*watchedPattern{}}}
	stopped := s.watch.run(ctx, len(doc.source), func() { s.compiled, err = s.compile(doc, declared) })
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err := cmp.Or(stopped, err); err != nil {
		return nil, invalid(explain(err))
	}
	graph, err := survey(s.compiled)
	if err != nil {
		return nil, err
	}
	lint := linter{doc, graph}
	if err := lint.checkFields(s.compiled); err != nil {
		return nil, err
	}
	s.Note = lint.note()
	for subschema := range graph {
		doc.mendCounts(subschema)
	}
	s.Translated, s.wrapped, err = translate(s.compiled, graph, doc)
	return s, err
}

func (s *Schema) compile(doc document, declared bool) (*jsonschema.Schema, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(doc.source))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // By default a $ref reads files.
	// Whoever writes a format and names no draft expects it to hold.
	if !declared {
		compiler.AssertFormat()
	}
	s.watch.install(compiler)
	if err := compiler.AddResource(documentURL, value); err != nil {
		return nil, err
	}
	return compiler.Compile(documentURL)
}

// Mismatch lists what is wrong with an answer, and where.
type Mismatch []string

func (m Mismatch) Error() string { return "- " + text.List(m, "\n- ", 20) }

// Check returns the caller's JSON from what the model gave for Translated, with its keys and
// characters as they were. An answer that is wrong gives a Mismatch.
func (s *Schema) Check(ctx context.Context, given json.RawMessage) (json.RawMessage, error) {
	var answer bytes.Buffer
	if err := json.Compact(&answer, given); err != nil {
		return nil, Mismatch{fmt.Sprintf("it is not JSON (%v)", err)}
	}
	if s.wrapped {
		var wrapper map[string]json.RawMessage
		if err := json.Unmarshal(answer.Bytes(), &wrapper); err != nil || wrapper[wrapperKey] == nil {
			return nil, Mismatch{fmt.Sprintf("at /: the answer must be in the property %q", wrapperKey)}
		}
		answer = *bytes.NewBuffer(wrapper[wrapperKey])
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(answer.Bytes()))
	if err == nil {
		err = checkUnambiguous(answer.Bytes())
	}
	if err != nil {
		return nil, Mismatch{err.Error()}
	}
	stopped := s.watch.run(ctx, answer.Len(), func() { err = s.compiled.Validate(value) })
	failure, failed := errors.AsType[*jsonschema.ValidationError](err)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case stopped != nil:
		return nil, fault.TooLarge.Errorf("the answer could not be checked: %v. "+
			"Simplify the schema, its patterns above all.", stopped)
	case failed:
		return nil, Mismatch(problems(failure))
	}
	return answer.Bytes(), cmp.Or(err, checkNotWrapped(s.compiled, value))
}

// olderDraft finds the mistakes that are none in an older draft.
var olderDraft = regexp.MustCompile(`/items: got array|/exclusiveM\w+: got boolean`)

func invalid(cause string) error {
	cure := "A schema has the form " + propertiesForm("name") + "."
	if olderDraft.MatchString(cause) {
		cure = `Without $schema it is read as 2020-12. For an older draft, add one such as "$schema": ` +
			`"http://json-schema.org/draft-04/schema#".`
	}
	return fault.InvalidArgument.Errorf("the schema is not valid: %s. Correct it. %s", strings.TrimRight(cause, "."), cure)
}
