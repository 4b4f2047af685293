package access

import (
	"io"
	"slices"
	"strings"
	"testing"
)

const (
	aSecret = "likely to hold a secret"
	keyFile = "-----BEGIN PRIVATE KEY-----\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"
)

func TestAKeyIsMaskedAnywhereInAFile(t *testing.T) {
	w := newWorld(t, nil)
	policy := w.policy(Settings{})
	for padding := 128<<10 - len(keyFile); padding <= 128<<10; padding += 7 {
		w.write("project/a.txt", strings.Repeat(".", padding)+"\n"+keyFile)
		place, err := policy.Admit("a.txt", Model)
		w.must(err)
		content, _, err := place.AppendText(t.Context(), nil, 1<<20)
		if err != nil || strings.Contains(string(content), "aaaa") || place.checkNothingMasked(t.Context()) == nil {
			t.Fatalf("a key after %d bytes is not masked (%v)", padding, err)
		}
	}
}

func TestARefusedPlaceCannotBeRead(t *testing.T) {
	w := newWorld(t, map[string]string{"project/.env": "A=1"})
	place, _ := w.policy(Settings{}).Admit(".env", Model)
	blob := func(read func(io.Reader) error) error { return read(strings.NewReader("A=1")) }
	for _, place := range []Place{place, place.From(blob)} {
		_, _, textErr := place.AppendText(t.Context(), nil, 100)
		_, bytesErr := place.Bytes(100)
		checkDenial(t, "its text", textErr, aSecret)
		checkDenial(t, "its bytes", bytesErr, aSecret)
	}
}

func TestAPersonMayNameAnyFileThatIsNotDenied(t *testing.T) {
	w := newWorld(t, map[string]string{"home/.claude/settings.json": denying("Read(*.log)", "Read(**/private/**)"), "outside/.env": ""})
	policy := w.policy(Settings{})
	for name, reason := range map[string]string{
		"outside/s.txt": admitted, "outside/.env": admitted, "outside/a.log": "rule Read(*.log)", "outside/private/a": "rule Read(**/private/**)",
		"home/.claude/.credentials.json": private,
	} {
		_, err := policy.Admit(w.path(name), Person)
		checkDenial(t, name, err, reason)
	}
	folder, err := policy.Admit(w.path("outside"), Person)
	w.must(err)
	for name, reason := range map[string]string{"s.txt": admitted, ".env": aSecret, "a.log": "rule Read(*.log)"} {
		_, err := folder.Below(name)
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
	if policy.AddManaged([]string{"Bash(rm:*)", "Read("}) {
		t.Error("rules that are not about files count as new")
	}
	if !policy.AddManaged([]string{"Read(/a.txt)"}) || policy.AddManaged([]string{"Read(/a.txt)"}) {
		t.Error("a rule is not new just once")
	}
	_, err := policy.Admit("a.txt", Model)
	checkDenial(t, "a.txt", err, "of the organisation's managed settings")
}

func TestAStoredPlaceCannotReadTheDisk(t *testing.T) {
	w := newWorld(t, map[string]string{"outside/a.txt": "text"})
	policy := w.policy(Settings{})
	outside := w.path("outside/a.txt")
	if place, err := policy.AdmitStored(outside, Model); err != nil || place.CanOpen() {
		t.Errorf("the name gives %v, and the disk can be read: %v", err, place.CanOpen())
	}
}

func TestARefusedFolderAdmitsNothing(t *testing.T) {
	w := newWorld(t, map[string]string{"home/.claude/settings.json": denying("Read(private)")})
	folder, _ := w.policy(Settings{}).Admit("private", Model)
	_, err := folder.Below("../open.txt")
	checkDenial(t, "open.txt", err, "rule Read(private)")
}
