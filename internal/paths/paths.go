// Package paths resolves and compares file paths, and knows where the user's own folders are.
package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// ErrDangling is the error of Resolve for a link whose target is missing.
var ErrDangling = errors.New("it is a link that leads nowhere")

// Real is the path of a file that exists, as the system itself spells it, with all links followed.
func Real(path string) (string, error) { return trueSpelling(path) }

// Resolve is Real for as much of a path as exists.
func Resolve(path string) (string, error) {
	resolved, err := Real(path)
	if err == nil {
		return resolved, nil
	}
	if Exists(path) {
		return "", ErrDangling
	}
	parent := filepath.Dir(path)
	if !Missing(err) || parent == path {
		return "", err
	}
	resolved, err = Resolve(parent)
	return filepath.Join(resolved, filepath.Base(path)), err
}

// From makes a path absolute that starts at dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Within returns path relative to dir, with slashes, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	if dir == "" || err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}

// Holds reports whether path is dir or lies below it.
func Holds(dir, path string) bool {
	_, inside := Within(dir, path)
	return inside
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for a file that is missing.
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Missing reports whether err says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Exists reports whether anything has this path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Ancestors lists the folders above a path, the topmost first.
func Ancestors(path string) []string {
	var dirs []string
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		dirs = append(dirs, path)
	}
	slices.Reverse(dirs)
	return dirs
}

// PlainName undoes what some disks ignore: letter case, and on Windows dots and spaces at the end
// of a name, and what follows a colon.
func PlainName(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ":")
	return strings.TrimRight(name, ". ")
}

// posixDrive is how Git Bash writes a drive: /c/x is C:\x.
var posixDrive = regexp.MustCompile(`^/([a-zA-Z])/`)

// AsToolsRead makes a path of Claude's absolute as the CLI's tools do, and keeps its "..".
func AsToolsRead(cwd, path string) string {
	path = ExpandHome(strings.TrimSpace(path))
	if runtime.GOOS == "windows" {
		path = posixDrive.ReplaceAllString(path, `$1:\`)
	}
	if filepath.IsAbs(path) {
		return path
	}
	if strings.HasPrefix(filepath.ToSlash(path), "/") { // On Windows, the root of the current drive.
		return filepath.VolumeName(cwd) + path
	}
	return cwd + string(filepath.Separator) + path
}
