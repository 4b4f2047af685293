package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/paths"
)

var (
	// shellFolder is the link that fnm makes for each shell, and that is gone after a restart.
	shellFolder = regexp.MustCompile(`^.*[/\\]fnm_multishells[/\\][^/\\]+`)
	// versionFolder is where nvm, fnm, mise and asdf keep one version of a tool.
	versionFolder = regexp.MustCompile(`([/\\](?:versions[/\\]node|node-versions|installs[/\\][^/\\]+)[/\\])v?\d[^/\\]*`)
	fnmVersion    = regexp.MustCompile(`node-versions[/\\][^/\\]+[/\\]installation`)
	// shim is a stand-in of mise's or asdf's, which needs its manager and picks a version by the project.
	shim = regexp.MustCompile(`^(.*(?:mise|asdf))[/\\]shims[/\\]([^/\\]+)$`)
)

// lastingCLI spells the path of the CLI so that it outlives a restart and an update.
func lastingCLI(path string) string {
	path = behindShim(outsideShell(path))
	anyVersion := versionFolder.ReplaceAllString(path, "${1}*")
	if found, err := launch.Find(anyVersion); err == nil && paths.Same(found, path) {
		return anyVersion
	}
	if byDefault := fnmVersion.ReplaceAllString(path, "aliases/default"); paths.Same(byDefault, path) {
		return byDefault
	}
	return path
}

// ownPath prefers the name by which we were started: a package manager's link outlives an upgrade.
func ownPath() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && paths.Same(called, program) {
		program = called
	}
	program, err = filepath.Abs(program)
	if err != nil {
		return "", err
	}
	program = outsideShell(program)
	latest := versionFolder.ReplaceAllString(program, "${1}latest") // mise keeps this link.
	if paths.Same(latest, program) {
		return latest, nil
	}
	return program, nil
}

func outsideShell(path string) string {
	folder := shellFolder.FindString(path)
	if folder == "" {
		return path
	}
	target, err := paths.Real(folder)
	if err != nil {
		return path
	}
	return target + path[len(folder):]
}

// behindShim returns the most recently installed program that a shim can stand for, or else path.
func behindShim(path string) string {
	found := shim.FindStringSubmatch(path)
	if found == nil {
		return path
	}
	installs, name := filepath.Join(found[1], "installs"), found[2]
	tools, _ := os.ReadDir(installs) // Without any, the shim is all that there is.
	var latest time.Time
	for _, tool := range tools {
		for _, below := range []string{"bin", ""} {
			program, _ := launch.Find(filepath.Join(installs, tool.Name(), "*", below, name)) // Most tools have none.
			if info, err := os.Stat(program); err == nil && info.ModTime().After(latest) {
				path = program
				latest = info.ModTime()
			}
		}
	}
	return path
}
