package diff

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// Legend explains a diff to the model.
const Legend = `In a diff, "# " starts a file, and numbers are the new version's lines.`

const (
	// Of the files that are not shown, the table has maxBulkRows for each reason, and maxNoRoomRows
	// of those that Claude is to fetch.
	maxBulkRows   = 30
	maxNoRoomRows = 200
)

func render(s subject, found inventory, files []*file, closed omit.List) *Diff {
	diff := &Diff{Summary: summary(s, found, files), Checkout: checkoutRemark(s, found), Unlisted: closed}
	diff.Text = writeText(s, found, files)
	diff.Sequel = sequel(s, found)
	diff.DiffersOnDisk = map[string]bool{}
	for _, name := range slices.Concat(found.uncommitted, found.otherInHead) {
		diff.DiffersOnDisk[s.Path(name)] = true
	}
	for _, f := range files {
		if f.notShown != nil {
			diff.NotShown.Add(f.title(), f.notShown)
		} else {
			diff.Unlisted.AddChanges(f.name, f.Cleaner)
		}
		path := s.Path(f.New.Name)
		diff.Files = append(diff.Files, File{
			Name: f.name, Path: path, Blob: f.New.Blob, OnDisk: !diff.DiffersOnDisk[path], Patch: f.Patch,
			stamp: f.stamp, canBeNamed: errors.Is(f.notShown, omit.NoRoom) || f.members != nil,
			IsUnsent:    f.isUnsentSource(),
			IsOverLimit: f.lacksRoom() && s.request.Room.claimOf(f).isDue,
		})
	}
	return diff
}

func (f *file) lacksRoom() bool {
	return errors.Is(f.notShown, omit.NoRoom) || errors.Is(f.notShown, omit.TooLarge)
}

// isUnsentSource is false for what a review can do without: bulk, and what has gone or merely moved.
func (f *file) isUnsentSource() bool {
	if f.notShown == nil || f.kind != source || !f.New.Exists() {
		return false
	}
	switch omit.ReasonFor(f.notShown) {
	case omit.Generated, omit.Minified, omit.Renamed, omit.AlreadyThere, omit.OneSide:
		return false
	case omit.Binary, omit.Media:
		return isCode(f.name)
	}
	isFolderOfUnknownFiles := f.members == nil && paths.IsDir(f.newPlace.Path)
	return !isFolderOfUnknownFiles
}

// writeText also sets the Start of each patch.
func writeText(s subject, found inventory, files []*file) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Diff of %s.%s\n", s.compared(), caveats(s, found))
	if len(found.commits) > 0 {
		out.WriteString("Commits:\n")
		writeCommits(&out, found.commits, "")
	}
	writeTable(&out, files)
	if s.request.Room.CanFetch && slices.ContainsFunc(files, (*file).lacksRoom) {
		fmt.Fprintf(&out, "To get a patch that had no room, use the git tool: action diff, rev %q, and the file or its "+
			"folder as path. Do so for all source.\n", cmp.Or(s.request.Form, "HEAD"))
	}
	for _, f := range files {
		if f.notShown == nil {
			out.WriteString(f.heading())
			f.Start = out.Len()
			out.Write(f.hunks)
		}
	}
	return out.String()
}

// writeTable lists the files that are not shown, by their reason.
func writeTable(out *strings.Builder, files []*file) {
	byReason := map[omit.Reason][]*file{}
	for _, f := range files {
		if f.notShown != nil {
			reason := omit.ReasonFor(f.notShown)
			byReason[reason] = append(byReason[reason], f)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		listed := byReason[reason]
		limit := maxBulkRows
		if reason == omit.NoRoom {
			limit = maxNoRoomRows
		}
		fmt.Fprintf(out, "Not shown (%s):\n", reason)
		slices.SortStableFunc(listed, func(a, b *file) int { return int(a.kind - b.kind) })
		for _, f := range listed[:min(limit, len(listed))] {
			out.WriteString(f.row())
		}
		if len(listed) > limit {
			fmt.Fprintf(out, "and %d more\n", len(listed)-limit)
		}
	}
}

// title is the name of the file, or that of a folder with its size.
func (f *file) title() string {
	if f.members == nil {
		return f.name
	}
	return fmt.Sprintf("%s (%s)", f.name, text.Count(len(f.members), "file"))
}

// heading stands above a patch. It says only what the patch does not.
func (f *file) heading() string {
	remarks := f.remarks()
	if kind := map[string]string{"A": "new", "D": "deleted", "R": "was " + omit.Label(f.oldName)}[f.status()]; kind != "" {
		remarks = slices.Insert(remarks, 0, kind)
	}
	return "# " + omit.Label(f.name) + inBrackets(remarks) + "\n"
}

// row stands in the table.
func (f *file) row() string {
	row := omit.Label(f.title())
	if f.IsRename() {
		row = omit.Label(f.oldName) + " => " + row
	}
	if f.added > 0 {
		row += fmt.Sprint(" +", f.added)
	}
	if f.removed > 0 {
		row += fmt.Sprint(" -", f.removed)
	}
	return f.status() + " " + row + inBrackets(f.remarks()) + "\n"
}

func inBrackets(remarks []string) string {
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

func (f *file) status() string {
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

func (f *file) remarks() []string {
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
