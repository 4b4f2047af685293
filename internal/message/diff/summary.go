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

func summary(s subject, found inventory, files []*file) string {
	count := 0
	for _, f := range files {
		if !errors.Is(f.notShown, omit.InSubmodule) {
			count += max(1, len(f.members))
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
func sequel(s subject, found inventory) string {
	if !s.CanResume || len(s.request.Pathspecs) > 0 || found.hasUncommitted {
		return ""
	}
	return fmt.Sprintf("since:%.12s", s.Tip)
}

// unchangedPaths are the plain pathspecs that match nothing, as a misspelt one does.
func unchangedPaths(s subject, files []*file) []string {
	return slices.DeleteFunc(s.Named(), func(name string) bool {
		return slices.ContainsFunc(files, func(f *file) bool {
			return paths.Holds(name, f.New.Name) || paths.Holds(name, f.Old.Name)
		})
	})
}

func checkoutRemark(s subject, found inventory) string {
	var remarks []string
	if s.Repo.Dir != s.policy.Project {
		remarks = append(remarks, fmt.Sprintf("The diff is of %s. Read its files there.", s.Repo.Dir))
	}
	rev := fmt.Sprintf("%.8s", s.To)
	if s.Staged {
		rev = "staged"
	}
	cure := ""
	if s.request.Room.CanFetch {
		cure = fmt.Sprintf(" For the diff's version, give rev %s to grep, glob and the git tool's show.", rev)
	}
	if s.Tip != s.Head {
		remarks = append(remarks, "The files on disk are not the diff's new side."+cure)
	} else if len(found.uncommitted) > 0 {
		remarks = append(remarks, "On disk these differ from the diff's new side: "+s.shownNames(found.uncommitted)+"."+cure)
	}
	return strings.Join(remarks, "\n")
}

// checkNotEmpty refuses a diff that would tell Claude nothing.
func checkNotEmpty(s subject, diff *Diff, files []*file) error {
	isNews := func(f *file) bool {
		silent := []omit.Reason{
			omit.AlreadyThere, omit.Conflict, omit.NeedsFilter, omit.InSubmodule, omit.ReasonFor(os.ErrPermission),
		}
		return f.notShown == nil || !slices.Contains(silent, omit.ReasonFor(f.notShown))
	}
	if slices.ContainsFunc(files, isNews) {
		return nil
	}
	leftOut := slices.Concat(diff.Unlisted, diff.NotShown)
	if slices.ContainsFunc(files, (*file).isUnsentSource) {
		return fmt.Errorf("none of its changed source can be sent. %s\n%s", diff.Summary, leftOut)
	}
	if len(leftOut) > 0 {
		return fmt.Errorf("%w. %s\n%s", ErrEmpty, diff.Summary, leftOut)
	}
	for _, name := range s.Named() {
		if !paths.Exists(s.Path(name)) {
			return errors.New("there is no path " + omit.Label(s.Shown(name)) + ". Check it: paths start at " + s.policy.Project)
		}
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
			others = append(others, cmp.Or(s.request.Form, "HEAD")+" -- "+shellWord(dir))
		}
	}
	if len(others) == 0 {
		return cure
	}
	return cure + ".\nFor another worktree, use " + text.List(others, " or ", 5)
}
