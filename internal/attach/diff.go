package attach

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/text"
)

var patchTarget = regexp.MustCompile(`^diff --git .* ("b/.*"|b/.*)\n`)

// differ makes the diff of the project folder.
type differ struct {
	*gatherer
	repo repository
	comparison

	// excluded are pathspecs for the files that may not be sent.
	excluded  []string
	untracked []string
	// outside and uncommitted hold the changed files that the comparison does not cover.
	outside, uncommitted map[string]bool
	files                int
}

func (g *gatherer) addDiff(ctx context.Context, spec string) error {
	if g.policy.Project == "" {
		return access.ErrOutside
	}
	root := access.GitRoot(g.policy.Project)
	if root == "" {
		return fmt.Errorf("the project (%s) is not in a git repository. Use `files` instead", g.policy.Project)
	}
	d := &differ{gatherer: g, repo: repository{root, g.policy.Project}, outside: map[string]bool{}, uncommitted: map[string]bool{}}
	var err error
	if d.comparison, err = d.repo.resolve(ctx, spec); err != nil {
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
		return fmt.Errorf("there is nothing to send. %s\nUse HEAD for uncommitted changes, or a branch such as main for all work since it",
			strings.TrimSpace(summary+"\n"+g.omitted[before:].describe(nil)))
	}
	g.notes = append(g.notes, summary)
	g.blocks = append(g.blocks, block{kind: "note", body: []byte(summary)})
	return err
}

// inProject translates a path from the repository's root.
func (d *differ) inProject(name string) (string, bool) {
	return access.Within(d.policy.Project, filepath.Join(d.repo.root, name))
}

// screenChanges excludes what may not be sent. A file renamed from such a name is excluded too.
func (d *differ) screenChanges(ctx context.Context) error {
	// Each record is "added<tab>deleted<tab>name", or has no name and is followed by two.
	records, err := d.repo.fields(ctx, d.args("--numstat", "-z")...)
	for len(records) > 0 {
		names := strings.SplitN(records[0], "\t", 3)[2:]
		if records = records[1:]; names[0] == "" {
			names, records = records[:2], records[2:]
		}
		var why error
		for _, name := range names {
			if why = cmp.Or(why, d.policy.Denied(filepath.Join(d.repo.root, name))); why == nil && namedLikeSecret(name) {
				why = errSecret
			}
		}
		for _, name := range names {
			if inside, ok := d.inProject(name); !ok {
				d.outside[name] = true
			} else if why != nil {
				d.excluded = append(d.excluded, ":(exclude,literal)"+inside)
				d.omitted.add(inside, "", reasonFor(why))
			}
		}
	}
	return err
}

func (d *differ) readStatus(ctx context.Context) error {
	// Each record is "XY name": the change in the index, then that in the working tree.
	records, err := d.repo.fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, record := range records {
		inside, ok := d.inProject(record[3:])
		switch untracked := record[0] == '?'; {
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
	args := slices.Concat(d.args("--patch", "--relative", "--submodule=short"), []string{"."}, d.excluded)
	patch, err := d.repo.run(ctx, d.budget.textLeft(), args...)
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
		if why := unfit(section); why != nil && !cut {
			d.omitted.add(name, "", reasonFor(why))
			continue
		}
		if bytes.Contains(section, []byte("\nBinary files ")) {
			d.omitted.add(name, "", "the content of changes that git takes for binary")
		} else if bytes.Contains(section, []byte("\n+Subproject commit ")) {
			d.omitted.add(name, "", "the changes inside submodules")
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
	if holdsPrivateKey(section) {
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
	branch, err := d.repo.query(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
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
