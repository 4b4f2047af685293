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

// The modes of what is no plain file.
const (
	SubmoduleMode = "160000"
	LinkMode      = "120000"
)

// File is one that git tracks, or does not ignore.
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

// Files lists those below Dir that match any pathspecs. A file in conflict comes once for each side.
func (r *Repo) Files(ctx context.Context, pathspecs ...string) ([]File, []Unreadable, error) {
	args := []string{"ls-files", "-z", "--full-name", "--stage", "--others", "--exclude-standard", "-t", "--"}
	output, warnings, err := r.output(ctx, "", append(args, pathspecs...)...)
	if err != nil {
		return nil, nil, err
	}
	var files []File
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

// Unversioned calls use with an empty repository for a folder that is in none, so all is untracked.
// The .gitignore and .gitattributes files from root down count.
func Unversioned(root, dir string, use func(*Repo) error) error {
	empty, err := os.MkdirTemp("", "claudecode-mcp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	err = errors.Join(
		os.WriteFile(filepath.Join(empty, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600),
		os.Mkdir(filepath.Join(empty, "objects"), 0o700),
		os.Mkdir(filepath.Join(empty, "refs"), 0o700))
	if err != nil {
		return err
	}
	return use(&Repo{Root: root, Dir: dir, layout: layout{empty, empty}})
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

// Status is a tracked file that differs from the last commit, or an untracked one.
type Status struct {
	Name string
	// The letters of `git status`: the change in the index, and that in the working tree.
	index, workingTree byte
}

// Unstaged reports whether the working tree differs from the index.
func (s Status) Unstaged() bool { return s.workingTree != ' ' }

// Conflicted reports whether a merge has left the file unresolved.
func (s Status) Conflicted() bool {
	bothAddedOrDeleted := s.index == s.workingTree && (s.index == 'A' || s.index == 'D')
	return bothAddedOrDeleted || s.index == 'U' || s.workingTree == 'U'
}

// Status does not look inside submodules, where git would follow their own configuration.
func (r *Repo) Status(ctx context.Context, pathspecs ...string) ([]Status, error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--"}
	output, _, err := r.output(ctx, "", append(args, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	var all []Status
	for _, record := range fields(output) {
		all = append(all, Status{strings.TrimSuffix(record[3:], "/"), record[0], record[1]})
	}
	return all, nil
}

// Attributes are what .gitattributes says of a file.
type Attributes struct {
	// Unfiltered is set if the file needs a filter that is not run.
	Unfiltered bool
	Generated  bool
}

// Attributes maps each name to its own.
func (r *Repo) Attributes(ctx context.Context, names []string) (map[string]Attributes, error) {
	if len(names) == 0 {
		return nil, nil
	}
	atRoot := *r
	atRoot.Dir = r.Root
	output, _, err := atRoot.output(ctx, strings.Join(names, "\x00"), "check-attr", "-z", "--stdin", "filter", "linguist-generated")
	if err != nil {
		return nil, err
	}
	all := map[string]Attributes{}
	// Each name has two records, of name, attribute and value.
	for records := range slices.Chunk(fields(output), 6) {
		if len(records) < 6 {
			break
		}
		name, filter, generated := records[0], records[2], records[5]
		all[name] = Attributes{Unfiltered: r.skippedFilters[filter], Generated: generated == "set" || generated == "true"}
	}
	return all, nil
}
