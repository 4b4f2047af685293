package mcpserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/schema"
	"claudecode-mcp/internal/text"
)

// addedByGemini is an argument that this client puts into every call by itself.
const addedByGemini = "wait_for_previous"

var absent = regexp.MustCompile(`^\s*(null|""|\[\s*\]|)\s*$`)

// instead maps an argument that models know from similar servers to what they should do here.
var instead = map[string]string{
	"session_id":  "calls remember nothing, so put what Claude needs in `prompt` or `context`",
	"working_dir": "the project is fixed by the server's --dir setting",
	"cwd":         "the project is fixed by the server's --dir setting",
	"workFolder":  "the project is fixed by the server's --dir setting",
	"timeout":     "there is no time limit unless the user sets --timeout",
}

// Parse reads a call's arguments. It takes null and empty values as absent, and JSON inside a string as JSON.
func (t Tool) Parse(raw json.RawMessage) (call.Request, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return call.Request{}, fault.InvalidArgument.Errorf(`the arguments are not an object. Send {"prompt": "..."}.`)
	}
	request := call.Request{Label: t.Name}
	if t.takes("schema") {
		request.Schema = []byte(schema.AnyObject)
	}
	var problems []string
	promptIsWrong := false
	for _, name := range slices.Sorted(maps.Keys(given)) {
		_, known := properties[name]
		if name == addedByGemini || known && absent.Match(given[name]) {
			continue
		}
		if !t.takes(name) {
			problems = append(problems, t.redirect(name))
			continue
		}
		if err := set(&request, name, given[name]); err != nil {
			problems = append(problems, fmt.Sprintf("`%s` is wrong: %v.", name, err))
			promptIsWrong = promptIsWrong || name == "prompt"
		}
	}
	if strings.TrimSpace(request.Material.Prompt) == "" && !promptIsWrong {
		problems = append(problems, "`prompt` is missing or empty. Give the question or task in it.")
	}
	if len(problems) > 0 {
		return call.Request{}, fault.InvalidArgument.Errorf("%s", text.List(problems, " ", 10))
	}
	return request, nil
}

func (t Tool) redirect(name string) string {
	for _, sibling := range All {
		if sibling.takes(name) {
			return fmt.Sprintf("%s does not take `%s`. Use %s.", t.Name, name, sibling.Name)
		}
	}
	cure := cmp.Or(instead[name], "use "+strings.Join(t.Arguments, ", "))
	return fmt.Sprintf("there is no argument `%.80s`: %s.", name, cure)
}

func set(request *call.Request, name string, value json.RawMessage) error {
	var s string
	if json.Unmarshal(value, &s) == nil {
		return setString(request, name, s)
	}
	switch name {
	case "schema":
		request.Schema = value
		return nil
	case "files":
		return setFiles(request, value)
	}
	return errors.New("give a string")
}

func setString(request *call.Request, name, value string) error {
	switch name {
	case "prompt":
		request.Material.Prompt = value
	case "context":
		request.Material.Context = value
	case "diff":
		request.Material.Diff = strings.TrimSpace(value)
	case "system_prompt":
		request.SystemPrompt = value
	case "model":
		request.Model = value
		return config.CheckModel(value)
	case "effort":
		request.Effort = value
		return config.CheckEffort(value)
	case "schema":
		if !absent.MatchString(value) {
			request.Schema = []byte(value)
		}
	case "files":
		if setFiles(request, []byte(value)) != nil { // It is one bare path, and no list inside a string.
			request.Material.Files = []string{value}
		}
	}
	return nil
}

func setFiles(request *call.Request, list json.RawMessage) error {
	var files []string
	if json.Unmarshal(list, &files) != nil {
		return errors.New(`give a list of paths, such as ["main.go", "docs"]`)
	}
	request.Material.Files = slices.DeleteFunc(files, func(entry string) bool { return entry == "" })
	return nil
}
