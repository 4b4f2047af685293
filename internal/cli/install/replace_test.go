package install

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUpdateKeepsWhatTheClientWritesMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	edits := 0
	_, err := update(path, func(content []byte) ([]byte, error) {
		edits++
		if edits > 1 {
			return append(content, " ours"...), nil
		}
		return []byte("ours"), os.WriteFile(path, []byte("theirs"), 0o600)
	})
	if content, _ := os.ReadFile(path); err != nil || string(content) != "theirs ours" {
		t.Errorf("got %q and %v", content, err)
	}
}

func TestUpdateWaitsForTheClientsLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	edits := 0
	_, err := update(path, func([]byte) ([]byte, error) {
		edits++
		if edits == 1 {
			return []byte("too early"), os.Mkdir(path+".lock", 0o700)
		}
		return []byte("ours"), os.Remove(path + ".lock")
	})
	if content, _ := os.ReadFile(path); err != nil || string(content) != "ours" {
		t.Errorf("got %q and %v", content, err)
	}
}
