package diff

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// compared completes "Diff of ...".
func (s subject) compared() string {
	if len(s.request.Pathspecs) == 0 {
		return s.Description
	}
	return s.Description + ", limited to " + text.Clip(strings.Join(s.request.Pathspecs, " "), 300)
}

func (s subject) shownNames(names []string) string {
	var shown []string
	for _, name := range names {
		shown = append(shown, s.Shown(name))
	}
	return omit.Names(shown)
}

// caveats are for both the caller and Claude. Each starts with a space.
func caveats(s subject, found inventory) string {
	all := ""
	if s.Warning != "" {
		all += " " + s.Warning
	}
	if found.outside > 0 {
		all += fmt.Sprintf(" It leaves out changes to %s outside %s.", text.Count(found.outside, "file"), s.Repo.Dir)
	}
	return all
}

func summary(s subject, found inventory, files []File) string {
	count := 0
	for _, f := range files {
		if !f.isClosed {
			count++
		}
	}
	branch := cmp.Or(found.branch, "(none: HEAD is detached)")
	all := fmt.Sprintf("Diff of %s, in %s on branch %s: %s.", s.compared(), s.Repo.Dir, branch, text.Count(count, "file"))
	if unchanged := unchangedPaths(s, files); len(unchanged) > 0 && count > 0 {
		all += fmt.Sprintf(" Nothing is sent of %s.", s.shownNames(unchanged))
	}
	if len(found.uncommitted) > 0 && s.Tip == s.Head {
		all += fmt.Sprintf(" It leaves out uncommitted changes to %s.", s.shownNames(found.uncommitted))
	}
	return all + caveats(s, found) + s.Remark
}

// sequel is the value of Diff.Sequel.
func sequel(s subject, found inventory, files []File) string {
	isInNested := func(f File) bool { return f.folder.reason == omit.InSubmodule }
	hasUncommitted := found.hasUncommitted || s.WorkingTree() && slices.ContainsFunc(files, isInNested)
	isPart := len(s.request.Pathspecs) > 0 || found.outside > 0
	if !s.CanResume || isPart || hasUncommitted {
		return ""
	}
	return fmt.Sprintf("since:%.12s", s.Tip)
}

// unchangedPaths are the plain pathspecs that match nothing, as a misspelt one does.
func unchangedPaths(s subject, files []File) []string {
	return slices.DeleteFunc(s.Named(), func(name string) bool {
		return slices.ContainsFunc(files, func(f File) bool {
			return !f.isClosed && (paths.Holds(s.Path(name), f.Path) || paths.Holds(name, f.Old.Name))
		})
	})
}

func checkoutRemark(s subject, found inventory) string {
	var remarks []string
	if s.Repo.Dir != s.policy.Project {
		remarks = append(remarks, fmt.Sprintf("The diff is of %s. Read its files there.", s.Repo.Dir))
	}
	if s.policy.ReadsDisk() && len(found.differsOnDisk) > 0 {
		remarks = append(remarks, "Read shows the files on disk, which are not the diff's new side. "+
			"The git tool's show, grep and glob show that side.")
	}
	return strings.Join(remarks, "\n")
}

// checkNotEmpty refuses a diff that would tell Claude nothing.
func checkNotEmpty(s subject, diff *Diff, files []File) error {
	missing := unsent(files)
	needsFetching := []omit.Reason{omit.NeedsFilter, omit.InSubmodule}
	silent := []omit.Reason{omit.AlreadyThere, omit.Conflict, omit.Published, omit.ReasonFor(os.ErrPermission)}
	silent = append(silent, needsFetching...)
	if s.request.Review != nil && len(missing) == 0 {
		silent = append(silent, omit.Media, omit.Binary, omit.Generated, omit.Minified, omit.LockFile)
	}
	isNews := func(r *row) bool { return !slices.Contains(silent, r.reason) }
	canBeFetched := func(r *row) bool { return s.request.Room.CanFetch && slices.Contains(needsFetching, r.reason) }
	if len(diff.Sent()) > 0 || slices.ContainsFunc(tableRows(files), isNews) ||
		slices.ContainsFunc(tableRows(missing), canBeFetched) {
		return nil
	}
	leftOut := slices.Concat(diff.Unlisted, diff.NotShown(NewSeen()))
	if len(missing) > 0 {
		return fmt.Errorf("%w. %s\n%s", ErrUnsendable, diff.Summary, leftOut)
	}
	if len(leftOut) > 0 {
		return fmt.Errorf("%w. %s\n%s", ErrEmpty, diff.Summary, leftOut)
	}
	for _, name := range s.Named() {
		if !paths.Exists(s.Path(name)) {
			return errors.New("there is no path " + omit.Label(s.Shown(name)) + ". Check it: paths start at " + s.policy.Project)
		}
	}
	if review := s.request.Review; review != nil && review.Push != nil {
		return ErrEmpty
	}
	return fmt.Errorf("%w. %s\n%s", ErrEmpty, diff.Summary, cureForEmpty(s))
}

func cureForEmpty(s subject) string {
	cure := "Use auto for your own changes, committed or not, or HEAD^! for the last commit"
	if s.request.Form == "auto" {
		cure = "Use HEAD^! for the last commit, or since:REV for all work after a commit"
	}
	var others []string
	for _, dir := range s.policy.Worktrees() {
		if dir != s.Repo.Dir {
			others = append(others, Join(s.request.WrittenForm(), []string{dir}))
		}
	}
	if len(others) == 0 {
		return cure
	}
	return cure + ".\nFor another worktree, use " + text.List(others, " or ", 5)
}
