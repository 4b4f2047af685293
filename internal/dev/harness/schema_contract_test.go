//go:build contract

package harness_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/harness"
	"claudecode-mcp/internal/dev/suite"
	"claudecode-mcp/internal/schema"
)

var wholeSuite = flag.Bool("whole-suite", false, "run all of the JSON Schema Test Suite, not a sample")

// Every schema is accepted, and every valid instance comes back unchanged at the first try.
func TestContractSchemaSuite(t *testing.T) {
	groups := suite.Load(t)
	if !*wholeSuite {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
		groups = groups[:40]
	}
	s := newSandbox(t)
	server, instances := s.serve(t, s.Server, "--warm=0"), 0
	for _, group := range groups {
		var valid []string
		for _, c := range group.Cases {
			if c.Valid {
				valid = append(valid, string(c.Data))
			}
		}
		instances += len(valid)
		s.roundTrip(t, server, group.Name, string(group.Schema), valid...)
	}
	t.Logf("%d schemas, %d valid instances", len(groups), instances)
}

// These are what the CLI refuses or judges otherwise, unless the translation steps around it.
func TestContractSchemaDialect(t *testing.T) {
	s := newSandbox(t)
	server := s.serve(t, s.Server, "--warm=0")
	for source, instance := range map[string]string{
		`{"allOf":[{"pattern":"a\\-b"},{"pattern":"^[\\w-.]+$"},{"pattern":"a{|]?"},{"pattern":"(?=a)?"},{"pattern":"\\_?\\ ?"}]}`: `"a-b"`,
		`{"pattern":"^(?!x)(?<!y)(?:[a-c\\-\\d_.-]|\\p{Lu}|\\u00e9|\\x41|\\/){1,9}?\\b$"}`:                                         `"a-1"`,
		`{"type":"object","properties":{"ab":{"type":"integer"}},"patternProperties":{"^a":{"minimum":1}}}`:                        `{"ab":1}`,
		`{"type":"object","properties":{"a":true,"b":{"minLength":1}},"additionalProperties":{"minLength":1}}`:                     `{"a":"1","b":"[2]","c":"{}"}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"format":"iri"},"b":{"format":"mine"}}}`:          `{"b":"x"}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","not":{"format":"email"}}`:                                           `"nobody"`,
		`{"type":"string","minimum":1,"items":{},"required":["x"],"default":1,"nullable":true}`:                                    `"a"`,
		`{"enum":[1,0,-0]}`: `1`,
		`{"type":["integer","number"],"multipleOf":0.01}`: `0.07`,
		`{"exclusiveMinimum":9007199254740992}`:           `9007199254740993`,
		`{"enum":[1,1.0,"a","a"]}`:                        `1`,
		`{"properties":{"ab":{}},"patternProperties":{"^a":{"minimum":1}},"additionalProperties":false}`: `{"ab":1,"ac":2}`,
		`{"type":"object","default":{"$id":"a","$ref":"b"}}`:                                             `{}`,
		`{"examples":[{"$id":"a"},{"$id":"a","b":1}],"if":false}`:                                        `1`,
	} {
		s.roundTrip(t, server, source, source, instance)
	}
}

// roundTrip has the model answer with each instance. With none, it only shows that the CLI starts.
func (s sandbox) roundTrip(t *testing.T, server *harness.Server, name, source string, instances ...string) {
	t.Helper()
	compiled, err := schema.Compile(t.Context(), []byte(source))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	ask := func(reply harness.Reply) harness.Response {
		s.api.Reset()
		s.api.Add(reply)
		response, err := server.Call("claude_prompt_structured", json.RawMessage(`{"prompt":"Hi","schema":`+source+`}`)).Await()
		if err != nil {
			t.Fatal(err)
		}
		return response
	}
	if instances == nil {
		if response := ask(harness.Reply{Status: 404, ErrorType: "not_found_error", Always: true}); len(s.api.Requests()) == 0 {
			t.Errorf("%s: %s", name, response.Text(0))
		}
	}
	for _, instance := range instances {
		input := `{"value":` + instance + `}`
		if answer, err := compiled.Check(t.Context(), []byte(input)); err != nil || string(answer) != compact(instance) {
			input = instance
		}
		response := ask(harness.Reply{Blocks: []harness.Block{{Tool: claude.AnswerTool, Text: input}}, Always: true})
		if asked := len(s.api.Requests()); response.Failed() || response.Text(0) != compact(instance) || asked != 1 {
			t.Errorf("%s: %s came back as %s, after %d requests, for %s", name, compact(instance), response.Text(0), asked, compiled.Translated)
		}
	}
}

func compact(source string) string {
	var out bytes.Buffer
	_ = json.Compact(&out, []byte(source))
	return out.String()
}

// TestRealSchemas takes each file in the folder that SCHEMAS names through the CLI to the API. The
// server may refuse one, and the log says why. The CLI and the API may not.
func TestRealSchemas(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("SCHEMAS"), "*.json"))
	if len(files) == 0 {
		t.Fatal("name a folder of schemas in SCHEMAS")
	}
	s := newSandbox(t)
	server, accepted := s.serve(t, s.Server, "--warm=0"), 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := schema.Compile(t.Context(), source)
		if err != nil {
			t.Logf("%s: %.250v", filepath.Base(file), err)
			continue
		}
		if compiled.Note != "" {
			t.Logf("%s: %.250s", filepath.Base(file), compiled.Note)
		}
		accepted++
		s.roundTrip(t, server, file, string(source))
	}
	t.Logf("%d of %d schemas reach the API", accepted, len(files))
}
