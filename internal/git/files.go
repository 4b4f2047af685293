package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// The modes of files.
const (
	SubmoduleMode  = "160000"
	LinkMode       = "120000"
	PlainMode      = "100644"
	ExecutableMode = "100755"
)

// File is a file that git tracks, or does not ignore.
type File struct {
	// Version is that of the index. It does not exist for an untracked file.
	Version
	Untracked bool
	MayBeLink bool
	// Unwatched is set if git has been told not to look for changes in it.
	Unwatched bool
	// Sparse is set if a sparse checkout leaves it out.
	Sparse bool
	// Nested is set for a submodule, and for a repository that lies inside this one.
	Nested bool
}

// Unreadable is a file or folder that git could not look into.
type Unreadable struct {
	Name  string
	Cause error
}

// Files lists the files below Dir, or those that pathspecs select. A file in conflict comes once for each side.
func (r *Repo) Files(ctx context.Context, pathspecs ...string) ([]File, []Unreadable, error) {
	args := []string{"ls-files", "-z", "--full-name", "--stage", "--others", "--exclude-standard", "-v", "--"}
	output, warnings, err := r.output(ctx, "", append(args, pathspecs...)...)
	if err != nil {
		return nil, nil, err
	}
	files := make([]File, 0, strings.Count(output, "\x00"))
	for _, record := range fields(output) {
		files = append(files, parseFile(record))
	}
	return files, parseWarnings(warnings), nil
}

// parseFile reads "? name" for an untracked file, and "H mode hash stage<tab>name" for a tracked one.
func parseFile(record string) File {
	tag, rest, _ := strings.Cut(record, " ")
	if tag == "?" {
		name, nested := strings.CutSuffix(rest, "/")
		return File{Version: Version{Name: name}, Untracked: true, MayBeLink: true, Nested: nested}
	}
	mode, rest, _ := strings.Cut(rest, " ")
	blob, _, _ := strings.Cut(rest, " ")
	_, name, _ := strings.Cut(rest, "\t")
	return File{
		Version: Version{name, mode, blob}, MayBeLink: mode == LinkMode, Nested: mode == SubmoduleMode,
		Unwatched: tag != "H", Sparse: strings.EqualFold(tag, "S"),
	}
}

var (
	// git cuts a long warning off, and the cause with it.
	unreadableFolder = regexp.MustCompile(`^warning: could not open directory '(.*?)(?:/?': ([\w ]+))?$`)
	unreadableFile   = regexp.MustCompile(`^(.+): (Permission denied|File name too long)$`)
)

func parseWarnings(warnings string) []Unreadable {
	var all []Unreadable
	for line := range strings.SplitSeq(warnings, "\n") {
		found := unreadableFolder.FindStringSubmatch(line)
		if found == nil && !strings.HasPrefix(line, "warning: ") {
			found = unreadableFile.FindStringSubmatch(line)
		}
		if found == nil {
			continue
		}
		switch name, cause := found[1], found[2]; cause {
		case "Permission denied":
			all = append(all, Unreadable{name, os.ErrPermission})
		case "File name too long", "":
			all = append(all, Unreadable{name, syscall.ENAMETOOLONG})
		default:
			all = append(all, Unreadable{name, errors.New(cause)})
		}
	}
	return all
}

// UnlikeDisk returns what a commit, or the index if commit is "", has in the place of the files below
// name that may be otherwise on disk. Those include all submodules, and no file that git ignores.
func (r *Repo) UnlikeDisk(ctx context.Context, commit, name string) (map[string]Version, error) {
	pathspec := ":(top,literal)" + name
	if name == "." {
		pathspec = ":/"
	}
	files, _, err := r.Files(ctx, pathspec)
	if err != nil {
		return nil, err
	}
	versions := map[string]Version{}
	for _, file := range files {
		if file.Untracked || file.Nested || file.Unwatched {
			versions[file.Name] = file.Version
		}
	}
	command := []string{"diff-index", commit}
	if commit == "" {
		command = []string{"diff-files"}
	}
	changes, err := r.changes(ctx, append(command, "--no-renames"), pathspec)
	for _, change := range changes {
		versions[change.Old.Name] = change.Old
	}
	return versions, err
}

// ModeOnDisk is the mode that git would give an untracked file. Where the disk keeps no permissions, the
// former mode says whether it is executable.
func (r *Repo) ModeOnDisk(name, former string) string {
	path := filepath.Join(r.Root, name)
	if _, err := os.Readlink(path); err == nil {
		return LinkMode
	}
	isExecutable := former == ExecutableMode
	if info, err := os.Stat(path); err == nil && r.configured("core.filemode") != "false" {
		isExecutable = info.Mode()&0o100 != 0
	}
	if isExecutable {
		return ExecutableMode
	}
	return PlainMode
}

// IgnoresDir reports whether git ignores a new file in Dir, as under "tmp/" or "tmp/*".
func (r *Repo) IgnoresDir(ctx context.Context) (bool, error) {
	ignored, err := r.query(ctx, "check-ignore", "--no-index", filepath.Join(r.Dir, "any"))
	return ignored != "", err
}
