package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"claudecode-mcp/internal/paths"
)

const (
	// A client that is running rewrites its file now and then.
	maxTries  = 100
	retryWait = 50 * time.Millisecond
)

var errBusy = errors.New("the client keeps writing to it, so close the client")

// update changes a file all or not at all, and loses nothing that the client writes meanwhile. It
// reports whether there was anything to change.
func update(path string, edit func(content []byte) ([]byte, error)) (changed bool, err error) {
	for range maxTries {
		before, err := readIfThere(path)
		if err != nil {
			return false, err
		}
		after, err := edit(before)
		if err != nil || bytes.Equal(after, before) {
			return false, err
		}
		if err := replace(path, before, after); !errors.Is(err, errBusy) {
			return true, err
		}
		time.Sleep(retryWait)
	}
	return false, errBusy
}

func readIfThere(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// replace writes through a link, and keeps the file's mode and owner.
func replace(path string, before, after []byte) error {
	target, err := paths.Resolve(path)
	if err != nil {
		return err
	}
	draft, err := writeDraft(target, after)
	if draft != "" {
		defer os.Remove(draft)
	}
	if err != nil {
		return err
	}
	// Claude Code holds this folder while it rewrites its file. Other clients take no lock.
	lock := path + ".lock"
	if err := os.Mkdir(lock, 0o700); err == nil {
		defer os.Remove(lock)
	} else if isFresh(lock) {
		return errBusy
	}
	now, err := readIfThere(target)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, before) {
		return errBusy
	}
	return os.Rename(draft, target)
}

func isFresh(lock string) bool {
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()) < time.Minute
}

func writeDraft(target string, content []byte) (name string, err error) {
	dir := filepath.Dir(target)
	if err := makeDir(dir); err != nil {
		return "", err
	}
	mode, like := fs.FileMode(0o600), dir
	if info, err := os.Stat(target); err == nil {
		mode, like = info.Mode().Perm(), target
	}
	if mode&0o200 == 0 {
		return "", errors.New("it is read-only")
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(target)+"-*")
	if err != nil {
		return "", err
	}
	_, err = draft.Write(content)
	return draft.Name(), errors.Join(err, copyOwner(like, draft.Name()), draft.Chmod(mode), draft.Sync(), draft.Close())
}

// makeDir gives each new folder to the owner of its parent, which matters under sudo.
func makeDir(dir string) error {
	if paths.IsDir(dir) {
		return nil
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return copyOwner(parent, dir)
}
