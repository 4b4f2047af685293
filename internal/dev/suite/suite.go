// Package suite reads the JSON Schema Test Suite (github.com/json-schema-org/JSON-Schema-Test-Suite)
// for the tests that use it. It is not part of this repository: JSON_SCHEMA_SUITE names the folder
// that holds its draft7 and draft2020-12.
package suite

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"claudecode-mcp/internal/git"
)

// Group is a schema and its instances.
type Group struct {
	Name   string          `json:"description"`
	Schema json.RawMessage `json:"schema"`
	Cases  []struct {
		Name  string          `json:"description"`
		Data  json.RawMessage `json:"data"`
		Valid bool            `json:"valid"`
	} `json:"tests"`
}

// besideCheckout is where the suite is looked for by default.
var besideCheckout = func() string {
	dir, _ := os.Getwd() // A test runs in its package's folder.
	return filepath.Join(git.Root(dir), "../shared/json-schema-suite")
}()

// needsRemote are the documents, served by the suite's own server, that some groups refer to.
var needsRemote = []string{"metaschema-", "detached-", "extendible-dynamic-ref", `"$ref": "tree.json"`}

// Load returns the groups that need no remote document. Without the suite it skips the test.
func Load(t *testing.T) []Group {
	t.Helper()
	dir := os.Getenv("JSON_SCHEMA_SUITE")
	if dir == "" {
		dir = besideCheckout
	}
	if _, err := os.Stat(dir); err != nil && dir == besideCheckout {
		t.Skip("set JSON_SCHEMA_SUITE to the folder of the JSON Schema Test Suite")
	}
	var all []Group
	for _, draft := range []string{"draft7", "draft2020-12"} {
		files, _ := filepath.Glob(filepath.Join(dir, draft, "*.json"))
		if len(files) == 0 {
			t.Fatalf("%s has no %s", dir, draft)
		}
		for _, file := range files {
			if filepath.Base(file) != "refRemote.json" {
				all = append(all, read(t, file, draft)...)
			}
		}
	}
	return all
}

func read(t *testing.T, file, draft string) []Group {
	t.Helper()
	var groups []Group
	content, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(content, &groups)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := range groups {
		g := &groups[i]
		g.Name = draft + "/" + filepath.Base(file) + "/" + g.Name
		var members map[string]json.RawMessage
		if draft == "draft7" && json.Unmarshal(g.Schema, &members) == nil && members["$schema"] == nil && len(members) > 0 {
			g.Schema = slices.Concat([]byte(`{"$schema":"http://json-schema.org/draft-07/schema#",`), g.Schema[1:])
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool {
		return slices.ContainsFunc(needsRemote, func(name string) bool { return bytes.Contains(g.Schema, []byte(name)) })
	})
}
