package attach

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const insideSubmodules = "the changes inside submodules and nested repositories"

var patchTarget = regexp.MustCompile(`^diff --git .* ("b/.*"|b/.*)\n`)

// differ makes the diff of the project folder.
type differ struct {
	*gatherer
	repo git.Repo
	comparison

	// excluded holds the files that may not be sent.
	excluded  map[string]bool
	untracked []string
	// outside and uncommitted hold the changed files that the comparison does not cover.
	outside, uncommitted map[string]bool
	files                int
}

func (g *gatherer) addDiff(ctx context.Context, spec string) error {
	if g.policy.Project == "" {
		return access.ErrOutside
	}
	root := git.Root(g.policy.Project)
	if root == "" {
		return fmt.Errorf("the project (%s) is not in a git repository. Use `files` instead", g.policy.Project)
	}
	d := &differ{gatherer: g, repo: git.Repo{Root: root, Dir: g.policy.Project}, excluded: map[string]bool{}, outside: map[string]bool{}, uncommitted: map[string]bool{}}
	var err error
	if d.comparison, err = resolve(ctx, d.repo, spec); err != nil {
		return err
	}
	before := len(g.omitted)
	for _, step := range []func(context.Context) error{d.screenChanges, d.readStatus, d.addPatch} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	d.addUntracked(ctx)
	summary, err := d.summary(ctx)
	if err == nil && d.files == 0 && !g.budget.exceeded() {
		return fmt.Errorf("there is nothing to send. %s\nUse HEAD for uncommitted changes, the branch that this one left for all work since, or HEAD~1 for the last commit",
			strings.TrimSpace(summary+"\n"+g.omitted[before:].describe(nil)))
	}
	g.notes = append(g.notes, summary)
	g.blocks = append(g.blocks, block{kind: "note", body: []byte(summary)})
	return err
}

// inProject translates a path from the repository's root.
func (d *differ) inProject(name string) (string, bool) {
	return paths.Within(d.policy.Project, filepath.Join(d.repo.Root, name))
}

// screenChanges excludes what may not be sent. A file renamed from such a name is excluded too.
func (d *differ) screenChanges(ctx context.Context) error {
	// Each record is "added<tab>deleted<tab>name", or has no name and is followed by two.
	records, err := d.repo.Fields(ctx, d.args("--numstat", "-z")...)
	var admitted []string
	for len(records) > 0 {
		names := strings.SplitN(records[0], "\t", 3)[2:]
		if records = records[1:]; names[0] == "" {
			names, records = records[:2], records[2:]
		}
		var why error
		for _, name := range names {
			if why = cmp.Or(why, d.policy.Denied(filepath.Join(d.repo.Root, name))); why == nil && access.NamedLikeSecret(name) {
				why = errSecret
			}
		}
		for _, name := range names {
			if inside, ok := d.inProject(name); !ok {
				d.outside[name] = true
			} else if why != nil {
				d.excluded[inside] = true
				d.omitted.add(inside, "", reasonFor(why))
			} else {
				admitted = append(admitted, inside)
			}
		}
	}
	// Git cannot exclude a file and keep a folder of the same name.
	for _, name := range admitted {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if d.excluded[dir] {
				d.omitted.add(name, "", "in a folder that replaced a file which was left out")
			}
		}
	}
	return err
}

func (d *differ) readStatus(ctx context.Context) error {
	// Each record is "XY name": the change in the index, then that in the working tree.
	records, err := d.repo.Fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, record := range records {
		inside, ok := d.inProject(record[3:])
		switch untracked := record[0] == '?'; {
		case ok && d.workingTree && (record[1] == 'M' || strings.HasSuffix(record, "/")) && paths.IsDir(filepath.Join(d.policy.Project, inside)):
			d.omitted.add(inside, "", insideSubmodules)
		case ok && d.staged && (strings.Contains(record[:2], "U") || record[:2] == "AA" || record[:2] == "DD"):
			d.omitted.add(inside, "", "in conflict, so nothing of them is staged")
		case d.workingTree && untracked && ok:
			d.untracked = append(d.untracked, inside)
		case d.workingTree && untracked:
			d.outside[record[3:]] = true
		case ok && !d.workingTree && (!d.staged || record[1] != ' '):
			d.uncommitted[label(inside)] = true
		}
	}
	return err
}

func (d *differ) addPatch(ctx context.Context) error {
	args := append(d.args("--patch", "--relative", "--submodule=short"), ".")
	for name := range d.excluded {
		args = append(args, ":(exclude,literal)"+name)
	}
	patch, err := d.repo.Run(ctx, d.budget.textLeft(), args...)
	cut := errors.Is(err, text.ErrTooLong)
	if err != nil && !cut {
		return err
	}
	var body []byte
	for len(patch) > 0 {
		// Only a file's header can start a line with this: content has a sign or a space before it.
		end := len(patch)
		if next := bytes.Index(patch, []byte("\ndiff --git ")); next >= 0 {
			end = next + 1
		}
		section, name := patch[:end], patchedFile(patch[:end])
		patch = patch[end:]
		if !bytes.HasPrefix(section, []byte("diff --git ")) { // "* Unmerged path"
			continue
		}
		if why := unfit(section); why != nil && !cut {
			d.omitted.add(name, "", reasonFor(why))
			continue
		}
		if bytes.Contains(section, []byte("\nBinary files ")) {
			d.omitted.add(name, "", "the content of changes that git takes for binary")
		} else if bytes.Contains(section, []byte("\n+Subproject commit ")) {
			d.omitted.add(name, "", insideSubmodules)
		}
		d.budget.chargeText(name, int64(len(section)))
		body = append(body, section...)
		d.files++
	}
	if len(body) > 0 {
		d.blocks = append(d.blocks, block{kind: "diff", body: body})
	}
	return nil
}

func unfit(section []byte) error {
	if access.HoldsPrivateKey(section) {
		return errSecret
	}
	return text.Check(section)
}

// patchedFile reads the name in a header, for messages only.
func patchedFile(section []byte) string {
	found := patchTarget.FindSubmatch(section[:bytes.IndexByte(section, '\n')+1])
	if found == nil {
		return "the diff"
	}
	name := string(found[1])
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, "b/")
}

func (d *differ) addUntracked(ctx context.Context) {
	start := len(d.blocks)
	d.files += d.addAllFound(ctx, d.policy.Project, d.untracked, "")
	for i := range d.blocks[start:] {
		d.blocks[start+i].attributes += ` status="new, untracked"`
	}
}

func (d *differ) summary(ctx context.Context) (string, error) {
	branch, err := d.repo.Query(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	summary := fmt.Sprintf("Diff of %s, in %s on branch %s: %s.",
		d.description, d.policy.Project, cmp.Or(branch, "(none: HEAD is detached)"), text.Count(d.files, "file"))
	if len(d.uncommitted) > 0 {
		summary += fmt.Sprintf(" It leaves out uncommitted changes to %s.", text.List(slices.Sorted(maps.Keys(d.uncommitted)), ", ", 20))
	}
	if len(d.outside) > 0 {
		summary += fmt.Sprintf(" It leaves out changes to %s outside that folder.", text.Count(len(d.outside), "file"))
	}
	return summary, err
}
