package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"claudecode-mcp/internal/text"
)

// maxProblems bounds the work on a tree of errors, which can be as large as the check was long.
const maxProblems = 200

var pointerEscape = strings.NewReplacer("~", "~0", "/", "~1")

// problems words the leaves of a tree of errors, each with its place as a JSON pointer.
func problems(failure *jsonschema.ValidationError) []string {
	printer := message.NewPrinter(language.English)
	var found []string
	var visit func(e *jsonschema.ValidationError)
	visit = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 {
			problem := text.Clip(e.ErrorKind.LocalizedString(printer), 400)
			found = append(found, fmt.Sprintf("at %s: %s", pointer(e.InstanceLocation), problem))
		}
		for _, cause := range e.Causes {
			if len(found) < maxProblems {
				visit(cause)
			}
		}
	}
	visit(failure)
	slices.Sort(found) // The library visits properties in no fixed order.
	return slices.Compact(found)
}

func pointer(path []string) string {
	escaped := make([]string, len(path))
	for i, step := range path {
		escaped[i] = pointerEscape.Replace(step)
	}
	return text.Clip("/"+strings.Join(escaped, "/"), 300)
}

// explain words an error of the compiler's.
func explain(err error) string {
	cause := err.Error()
	if meta, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](meta.Err); ok {
			cause = text.List(problems(failure), "; ", 5)
		}
	} else if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		cause = fmt.Sprintf("it refers to %q, and no file or address is ever read, so put what it needs under $defs, "+
			"or leave out a $schema that is no standard draft", load.URL)
	}
	return local(cause)
}

// local hides the address that we made up for the schema.
func local(s string) string {
	return strings.NewReplacer(documentURL, "", strings.TrimSuffix(documentURL, "schema.json"), "").Replace(s)
}
