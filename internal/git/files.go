package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	Name      string
	Untracked bool
	MayBeLink bool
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

// Files lists the files below Dir. A file in conflict comes once for each side.
func (r *Repo) Files(ctx context.Context) ([]File, []Unreadable, error) {
	output, warnings, err := r.output(ctx, "",
		"ls-files", "-z", "--full-name", "--stage", "--others", "--exclude-standard", "-t")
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
		return File{Name: name, Untracked: true, MayBeLink: true, Nested: nested}
	}
	mode, _, _ := strings.Cut(rest, " ")
	_, name, _ := strings.Cut(rest, "\t")
	return File{Name: name, MayBeLink: mode == LinkMode, Sparse: tag == "S", Nested: mode == SubmoduleMode}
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

// Tree lists the files below Dir at a commit, or in the index if commit is "". name is a file or a
// folder that narrows it, or ".".
func (r *Repo) Tree(ctx context.Context, commit, name string) ([]Version, error) {
	args := []string{"ls-tree", "-r", "-z", "--full-name", commit, "--"}
	if commit == "" {
		args = []string{"ls-files", "--stage", "-z", "--full-name", "--"}
	}
	if name != "." {
		args = append(args, ":(top,literal)"+name)
	}
	output, _, err := r.output(ctx, "", args...)
	var files []Version
	for _, record := range fields(output) {
		facts, name, _ := strings.Cut(record, "\t")
		words := strings.Fields(facts) // "mode kind id", or "mode id stage"
		files = append(files, Version{Name: name, Mode: words[0], Blob: words[slices.IndexFunc(words, isObjectID)]})
	}
	return files, err
}

// IgnoresDir reports whether git ignores a new file in Dir, as under "tmp/" or "tmp/*".
func (r *Repo) IgnoresDir(ctx context.Context) (bool, error) {
	ignored, err := r.query(ctx, "check-ignore", "--no-index", filepath.Join(r.Dir, "any"))
	return ignored != "", err
}
