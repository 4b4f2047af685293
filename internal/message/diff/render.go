package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// Legend explains a diff to the model.
const Legend = `In a diff, "# " starts a file, and numbers are the new version's lines.`

func render(s subject, found inventory, files []File) *Diff {
	diff := &Diff{
		Request: s.request, Dir: s.Repo.Dir, Rev: s.To, Files: files,
		DiffersOnDisk: found.differsOnDisk, Replaced: found.replaced,
		Summary: summary(s, found, files), Sequel: sequel(s, found, files), Checkout: checkoutRemark(s, found),
	}
	if s.Staged {
		diff.Rev = Staged
	}
	diff.Text, diff.patches = writeText(s, found, files)
	for _, f := range files {
		if f.isClosed && !f.isInFolder() {
			diff.Unlisted.Add(f.Name, f.leftOut)
		}
		if f.leftOut == nil {
			diff.Unlisted.AddChanges(f.Name, f.cleaner)
		}
	}
	return diff
}

// writeText also returns where each patch stands.
func writeText(s subject, found inventory, files []File) (string, map[patchID][2]int) {
	var out strings.Builder
	fmt.Fprintf(&out, "Diff of %s.%s\n", s.compared(), caveats(s, found))
	if len(found.commits) > 0 {
		out.WriteString("Commits:\n")
		writeCommits(&out, found.commits, "")
	}
	writeTable(&out, files)
	if s.request.Room.CanFetch {
		writeInvitation(&out, s.request, files)
	}
	patches := map[patchID][2]int{}
	for _, f := range files {
		if f.leftOut == nil {
			out.WriteString(f.heading())
			patches[f.id] = [2]int{out.Len(), out.Len() + len(f.hunks)}
			out.Write(f.hunks)
		}
	}
	return out.String(), patches
}

// writeInvitation asks Claude to fetch what was held back. Discouraging that would find fewer bugs.
func writeInvitation(out *strings.Builder, request Request, files []File) {
	missing := unsent(files)
	which := "that had no room"
	anyInFolder := slices.ContainsFunc(missing, File.isInFolder)
	if anyInFolder {
		which += " or lies in a listed folder"
	}
	if anyInFolder || slices.ContainsFunc(files, File.lacksRoom) {
		essential := "source"
		if essentialKind(files) != source {
			essential = "tests and documents"
		}
		fmt.Fprintf(out, "To get a patch %s, use the git tool: action diff, rev %q, and the file or its folder as path. "+
			"Do so for all %s.\n", which, request.WrittenForm(), essential)
	}
	if slices.ContainsFunc(missing, func(f File) bool { return errors.Is(f.leftOut, omit.NeedsFilter) }) {
		out.WriteString("Read the files that need a filter.\n")
	}
}

// heading stands above a patch. It says only what the patch does not.
func (f File) heading() string {
	remarks := f.remarks()
	if kind := map[string]string{"A": "new", "D": "deleted", "R": "was " + omit.Label(f.oldName)}[f.status()]; kind != "" {
		remarks = slices.Insert(remarks, 0, kind)
	}
	return "# " + omit.Label(f.Name) + inBrackets(remarks) + "\n"
}

func inBrackets(remarks []string) string {
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

func (f File) status() string {
	switch {
	case !f.New.Exists():
		return "D"
	case !f.Old.Exists():
		return "A"
	case f.IsRename():
		return "R"
	}
	return "M"
}

var modeNames = map[string]string{
	git.PlainMode: "plain file", git.ExecutableMode: "executable", git.LinkMode: "link", git.SubmoduleMode: "submodule",
}

func (f File) remarks() []string {
	var remarks []string
	if f.label != "" {
		remarks = append(remarks, f.label)
	}
	if f.isUntracked && f.status() == "M" {
		remarks = append(remarks, "no longer tracked")
	} else if f.isUntracked {
		remarks = append(remarks, "untracked")
	}
	if oldMode := cmp.Or(f.Old.Mode, git.PlainMode); f.New.Exists() && f.New.Mode != oldMode {
		remarks = append(remarks, "now "+modeNames[f.New.Mode])
	}
	return append(remarks, f.resaved...)
}
