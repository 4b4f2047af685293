package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"
)

// This file has what makes git write. All of it goes to a scratch repository, which Close removes.

const scratchPrefix = "claudecode-mcp-"

var errNoMergeTree = errors.New("this needs git 2.38 or later, to work out what git would merge by itself. " +
	"Update git, or name two commits, as in A..B")

// newScratch makes an empty repository in a temporary folder.
func newScratch(objectFormat string) (string, error) {
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return "", err
	}
	config := "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + objectFormat + "\n"
	return dir, errors.Join(
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
		os.Mkdir(filepath.Join(dir, "objects"), 0o700),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700))
}

// Unversioned opens a folder as if it were in no repository, so that all is untracked. The .gitignore
// and .gitattributes files from root down count. The caller must Close it.
func Unversioned(root, dir string) (*Repo, error) {
	scratch, err := newScratch("sha1")
	return &Repo{Root: root, Dir: dir, layout: layout{scratch, scratch}, scratch: scratch, blobs: &blobReader{}}, err
}

// Close ends what Blob has started, and removes what AutomaticMerge and Convert have made.
func (r *Repo) Close() {
	if r.blobs.process != nil {
		r.blobs.stop()
	}
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch) // Nobody is left to tell.
	}
}

// writer returns a copy of r whose new objects go to the scratch repository. r can read them.
func (r *Repo) writer() (*Repo, error) {
	if r.scratch == "" {
		var err error
		r.scratch, err = newScratch(cmp.Or(r.configured("extensions.objectformat"), "sha1"))
		if err != nil {
			return nil, err
		}
	}
	writer := r.AtRoot()
	writer.variables = []string{
		"GIT_OBJECT_DIRECTORY=" + filepath.Join(r.scratch, "objects"),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quote(filepath.Join(r.commonDir, "objects")),
		"GIT_SHALLOW_FILE=" + filepath.Join(r.commonDir, "shallow"),
	}
	return writer, nil
}

// unconfigured is a writer that no configuration reaches, and so no merge driver.
func (r *Repo) unconfigured() (*Repo, error) {
	writer, err := r.writer()
	if err != nil {
		return nil, err
	}
	writer.gitDir = r.scratch
	writer.overrides = []setting{{key: "user.name", value: "merge"}, {key: "user.email", value: "merge"}}
	writer.variables = append(writer.variables, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_INDEX_FILE="+filepath.Join(r.scratch, "index"),
		// With a fixed date, the same merge has the same id, which conflict markers can show.
		"GIT_AUTHOR_DATE=@0 +0000", "GIT_COMMITTER_DATE=@0 +0000")
	return writer, nil
}

// Merge is what git would make of a merge by itself.
type Merge struct {
	// Commit has markers for the conflicts.
	Commit     string
	Conflicted []string
	// Renames are those of either side. The merge has moved lines of their old names to the new ones.
	Renames []Change
}

// AutomaticMerge merges the others into first.
func (r *Repo) AutomaticMerge(ctx context.Context, first string, others ...string) (Merge, error) {
	merger, err := r.unconfigured()
	if err != nil {
		return Merge{}, err
	}
	merge := Merge{Commit: first}
	for _, other := range others {
		tree, conflicted, err := merger.mergeTree(ctx, merge.Commit, other)
		if err != nil {
			return merge, err
		}
		renames, err := r.renamesSinceFork(ctx, merge.Commit, other)
		if err != nil {
			return merge, err
		}
		merge.Conflicted = append(merge.Conflicted, conflicted...)
		merge.Renames = append(merge.Renames, renames...)
		merge.Commit, err = merger.query(ctx, "commit-tree", "-m", "merge", "-p", merge.Commit, "-p", other, tree)
		if err != nil {
			return merge, err
		}
	}
	return merge, nil
}

func (r *Repo) mergeTree(ctx context.Context, ours, theirs string) (tree string, conflicted []string, err error) {
	output, _, err := r.output(ctx, "",
		"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", ours, theirs)
	tree, names, _ := strings.Cut(output, "\x00")
	if objectID.MatchString(tree) && (err == nil || saidNo(err)) { // Status 1 stands for conflicts.
		return tree, fields(names), nil
	}
	if failed, ok := errors.AsType[failure](err); ok && strings.HasPrefix(failed.Stderr, "usage:") {
		return "", nil, errNoMergeTree
	}
	if r.isPartial() {
		return "", nil, ErrMissingObject
	}
	return "", nil, cmp.Or(err, fmt.Errorf("git merge-tree printed %q, which cannot be read", text.Clip(output, 100)))
}

func (r *Repo) renamesSinceFork(ctx context.Context, ours, theirs string) ([]Change, error) {
	fork, err := r.query(ctx, "merge-base", ours, theirs)
	if fork == "" {
		return nil, err
	}
	ourChanges, ourErr := r.Changes(ctx, fork, ours)
	theirChanges, theirErr := r.Changes(ctx, fork, theirs)
	return slices.DeleteFunc(append(ourChanges, theirChanges...), keepsName), cmp.Or(ourErr, theirErr)
}

func keepsName(change Change) bool { return !change.IsRename() }

// Renames pairs files that have gone with those that have come and are much the same.
func (r *Repo) Renames(ctx context.Context, gone, come []Version) ([]Change, error) {
	if len(gone) == 0 || len(come) == 0 {
		return nil, nil
	}
	before, beforeErr := r.treeOf(ctx, gone)
	after, afterErr := r.treeOf(ctx, come)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	changes, err := r.Changes(ctx, before, after)
	return slices.DeleteFunc(changes, keepsName), err
}

func (r *Repo) treeOf(ctx context.Context, files []Version) (string, error) {
	writer, err := r.unconfigured()
	if err != nil {
		return "", err
	}
	defer os.Remove(filepath.Join(r.scratch, "index"))
	var list strings.Builder
	for _, file := range files {
		fmt.Fprintf(&list, "%s %s\t%s\x00", file.Mode, file.Blob, file.Name)
	}
	if _, _, err := writer.output(ctx, list.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return writer.query(ctx, "write-tree", "--missing-ok")
}

// Convert returns a blob for each file on disk, as git would store it after its filters.
func (r *Repo) Convert(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	writer, err := r.writer()
	if err != nil {
		return nil, err
	}
	var list strings.Builder
	for _, name := range names {
		fmt.Fprintln(&list, quote(name))
	}
	output, _, err := writer.output(ctx, list.String(), "hash-object", "-w", "--stdin-paths")
	return strings.Fields(output), err
}

// quote writes a path in the C style that git reads.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
