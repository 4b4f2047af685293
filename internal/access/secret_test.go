package access

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

const (
	isSecret = "likely to hold a secret"
	keyFile  = "-----BEGIN PRIVATE KEY-----\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"
)

func TestAKeyIsFoundAnywhereInAFile(t *testing.T) {
	policy := newWorld(t, nil).policy(Settings{})
	for padding := 256<<10 - len(keyFile); padding <= 256<<10; padding += 7 {
		content := strings.Repeat(".", padding) + keyFile
		checkDenial(t, "a key across two reads", policy.ScreenStream(Place{}, strings.NewReader(content)), isSecret)
	}
}

func TestSearchesAreScreened(t *testing.T) {
	w := newWorld(t, map[string]string{
		"project/.env": "", "project/key.txt": keyFile, "project/.git/config": "", "project/denied-1-a.txt": "", "project/denied": "",
		"project/.claude/settings.json": denying("Read(denied-*)"),
	})
	gate := NewGate(w.policy(Settings{}))
	for _, c := range []struct{ use, output, want string }{
		{"Grep x", `{"filenames":["a.txt",".env","key.txt"],"numFiles":3,"totalFiles":3}`, `{"filenames":["a.txt"],"numFiles":1}`},
		{"Glob *", `{"filenames":[".git/config","../outside/s.txt","gone","docs/a.md"],"truncated":false}`, `{"filenames":["docs/a.md"],"numFiles":1,"truncated":false}`},
		{"Grep x", `{"mode":"count","filenames":[],"content":".env:5\na.txt:2"}`, `{"mode":"count","filenames":[],"numFiles":1,"content":"a.txt:2","numMatches":2}`},
		{"Grep x", `{"filenames":[],"content":".env:1:S\n.env-2-S\n--\na.txt:1:see .env:1\n--\nkey.txt:S"}`, `{"filenames":[],"numFiles":0,"content":"a.txt:1:see .env:1\n--","numLines":2}`},
		// The line may be the first of `denied`, which is open, or of the file that is not.
		{"Grep x", `{"filenames":[],"content":"denied-1-a.txt:1:S"}`, `{"filenames":[],"numFiles":0,"content":"","numLines":0}`},
		// A file's name may hold a newline.
		{"Grep x", `{"filenames":[],"content":"unknown\na.txt:1:S"}`, `{"filenames":[],"numFiles":0,"content":"","numLines":0}`},
		{"Grep x", `{"filenames":[],"content":"a.txt:1:text"}`, ``},
		{`Grep {"path":"a.txt"}`, `{"filenames":[],"content":"1:text"}`, ``},
	} {
		got, err := gate.Screen(w.use(c.use), json.RawMessage(c.output))
		if err != nil || string(got.Output) != c.want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", c.output, got.Output, err, c.want)
		}
	}
	_, err := gate.Screen(w.use("Grep x"), json.RawMessage(`{"hits":[".env:1:S"]}`))
	checkDenial(t, "an unknown shape", err, "cannot check")
}

func TestAPersonMayNameAnyFileThatIsNotDenied(t *testing.T) {
	w := newWorld(t, map[string]string{"home/.claude/settings.json": denying("Read(*.log)", "Read(**/private/**)"), "outside/.env": ""})
	policy := w.policy(Settings{})
	for name, reason := range map[string]string{
		"outside/s.txt": admitted, "outside/.env": admitted, "outside/a.log": "rule Read(*.log)", "outside/private/a": "rule Read(**/private/**)",
		"home/.claude/.credentials.json": private,
	} {
		_, err := policy.Anywhere(w.path(name))
		checkDenial(t, name, err, reason)
	}
	folder, err := policy.Anywhere(w.path("outside"))
	w.must(err)
	for name, reason := range map[string]string{"s.txt": admitted, ".env": isSecret, "a.log": "rule Read(*.log)"} {
		_, err := policy.FindableIn(folder, name)
		checkDenial(t, name, err, reason)
	}
}

func TestManagedRules(t *testing.T) {
	w := newWorld(t, map[string]string{"managed/managed-settings.d/.hidden.json": "{", "managed/managed-settings.d/10.json": "{}"})
	want := []string{w.path("managed/managed-settings.d/10.json"), w.path("managed/managed-settings.json")}
	if got := managedFiles(w.path("managed")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	policy := w.policy(Settings{})
	if policy.AddManaged([]string{"Bash(rm:*)", "Read("}, nil) {
		t.Error("rules that are not about files count as new")
	}
	if !policy.AddManaged(nil, []string{"Read(/a.txt)"}) || policy.AddManaged([]string{"Read(/a.txt)"}, nil) {
		t.Error("a rule is not new just once")
	}
	_, err := policy.Readable("a.txt")
	checkDenial(t, "a.txt", err, "of the organisation's managed settings")
}
