package paths

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// SearchDirs are the folders of PATH, without those that depend on the working folder: a project
// must not bring its own git or claude.
func SearchDirs() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// Program is the path of the first program of this name in dirs, or "". On Windows only an .exe
// counts, since a batch file or a script would pass its arguments through a shell.
func Program(name string, dirs ...string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if _, err := exec.LookPath(path); err == nil && IsFile(path) {
			return path
		}
	}
	return ""
}
