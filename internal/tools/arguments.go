package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/attach"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/schema"
	"claudecode-mcp/internal/text"
)

// arguments are a call's, with a client's sloppiness undone.
type arguments struct {
	attach.Request
	model, systemPrompt, effort string
	// schema is set for the structured tool alone.
	schema []byte
}

var absent = regexp.MustCompile(`^\s*(null|""|\[\s*\]|)\s*$`)

// instead answers the arguments that similar servers have taught models to send.
var instead = map[string]string{
	"session_id":  "calls remember nothing, so put what Claude needs in `prompt` or `context`",
	"working_dir": "the project is fixed by the server's --dir setting",
	"cwd":         "the project is fixed by the server's --dir setting",
	"workFolder":  "the project is fixed by the server's --dir setting",
	"timeout":     "there is no time limit unless the user sets --timeout",
}

func (t Tool) parse(raw json.RawMessage) (arguments, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return arguments{}, fault.InvalidArgument.Errorf(`the arguments are not an object. Send {"prompt": "..."}.`)
	}
	var args arguments
	if t.takes("schema") {
		args.schema = []byte(schema.AnyObject)
	}
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		_, known := properties[name]
		switch {
		case name == "wait_for_previous": // Gemini adds it by itself.
		case known && absent.Match(given[name]):
		case !t.takes(name):
			problems = append(problems, t.redirect(name))
		default:
			if err := args.set(name, given[name]); err != nil {
				problems = append(problems, fmt.Sprintf("`%s` is wrong: %v.", name, err))
			}
		}
	}
	if strings.TrimSpace(args.Prompt) == "" && !slices.ContainsFunc(problems, func(p string) bool { return strings.HasPrefix(p, "`prompt`") }) {
		problems = append(problems, "`prompt` is missing or empty. Give the question or task in it.")
	}
	if len(problems) > 0 {
		return arguments{}, fault.InvalidArgument.Errorf("%s", text.List(problems, " ", 10))
	}
	args.Reserved = len(args.systemPrompt)
	return args, args.CheckSize()
}

func (t Tool) redirect(name string) string {
	for _, sibling := range All {
		if sibling.takes(name) {
			return fmt.Sprintf("%s does not take `%s`. Use %s.", t.Name, name, sibling.Name)
		}
	}
	return fmt.Sprintf("there is no argument `%.80s`: %s.", name, cmp.Or(instead[name], "use "+strings.Join(t.Arguments, ", ")))
}

func (a *arguments) set(name string, value json.RawMessage) (err error) {
	var s string
	isString := json.Unmarshal(value, &s) == nil
	switch {
	case name == "files":
		a.Files, err = parseFiles(value, s)
	case name == "schema" && !isString:
		a.schema = value
	case name == "schema" && !absent.MatchString(s):
		a.schema = []byte(s)
	case !isString:
		err = errors.New("give a string")
	case name == "prompt":
		a.Prompt = s
	case name == "context":
		a.Context = s
	case name == "diff":
		a.Diff = strings.TrimSpace(s)
	case name == "system_prompt":
		a.systemPrompt = s
	case name == "model":
		a.model, err = s, config.CheckModel(s)
	case name == "effort":
		a.effort, err = s, config.CheckEffort(s)
	}
	return err
}

// parseFiles takes a list, the same inside a string, or one bare path.
func parseFiles(value json.RawMessage, inner string) ([]string, error) {
	var files []string
	switch {
	case inner != "" && json.Unmarshal([]byte(inner), &files) != nil:
		files = []string{inner}
	case inner == "" && json.Unmarshal(value, &files) != nil:
		return nil, errors.New(`give a list of paths, such as ["main.go", "docs"]`)
	}
	return slices.DeleteFunc(files, func(entry string) bool { return entry == "" }), nil
}
