package change

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/omit"
	"claudecode-mcp/internal/text"
)

const (
	maxCommits = 40
	// maxMessageBytes bounds the message of one commit, and maxLogBytes those that have a body.
	maxMessageBytes = 4 << 10
	maxLogBytes     = 12 << 10
	// maxBulkRows bounds the table's rows for each reason.
	maxBulkRows = 100
)

// Legend explains a diff to the model.
const Legend = `In a diff, "# " starts a file, and each line of the new version starts with its number.`

// WriteLog indents the messages, so that none can pass for a part of a diff. Once they have taken
// room bytes, the rest give only their subject.
func WriteLog(out *strings.Builder, commits []git.Commit, room int, heading func(git.Commit) string) {
	for _, commit := range commits {
		message := strings.ToValidUTF8(strings.ReplaceAll(commit.Message, "\r", ""), "\uFFFD")
		subject, body, _ := strings.Cut(message, "\n")
		fmt.Fprintf(out, "%s %s\n", heading(commit), text.Clip(subject, 300))
		body = strings.TrimSpace(body)
		if limit := min(maxMessageBytes, max(0, room)); len(body) > limit {
			body = text.Head(body, limit) + "…"
		}
		room -= len(body)
		for line := range strings.SplitSeq(body, "\n") {
			if strings.TrimSpace(line) != "" {
				fmt.Fprintf(out, "  %s\n", line)
			}
		}
	}
}

func (d *differ) writeHead(out *strings.Builder) {
	fmt.Fprintf(out, "Diff of %s.\n", d.compared())
	if len(d.commits) > 0 {
		out.WriteString("Commits:\n")
		WriteLog(out, d.commits[:min(len(d.commits), maxCommits)], maxLogBytes, func(commit git.Commit) string { return commit.ID })
	}
	if len(d.commits) > maxCommits {
		out.WriteString("and earlier ones\n")
	}
	out.WriteString("Files:\n")
}

// fit leaves out the largest patches until the diff fits its room.
func (d *differ) fit(head int) {
	// The rows of what is left out are bounded, and mostly take far less than this.
	size := head + len(d.bulkRows())
	var candidates []*file
	for _, f := range d.shown() {
		size += f.size()
		if !f.named {
			candidates = append(candidates, f)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *file) int { return b.size() - a.size() })
	for i, f := range candidates {
		if size <= d.request.Room {
			return
		}
		size -= f.size()
		f.leaveOut(omit.TooLarge)
		if i < maxBulkRows {
			size += len(f.row())
		}
	}
}

func (d *differ) shown() []*file {
	return slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return f.notShown != nil })
}

func (d *differ) render() string {
	var out strings.Builder
	d.writeHead(&out)
	if d.request.canFetch() {
		d.fit(out.Len())
	}
	shown := d.shown()
	for _, f := range shown {
		out.WriteString(f.row())
	}
	out.WriteString(d.bulkRows())
	for _, f := range shown {
		if len(f.patch) > 0 {
			out.WriteString(f.heading())
			out.Write(f.patch)
		}
	}
	return out.String()
}

func (f *file) heading() string { return "# " + omit.Label(f.name) + "\n" }

func (f *file) size() int { return len(f.row()) + len(f.heading()) + len(f.patch) }

func (f *file) row() string {
	name := omit.Label(f.name)
	if f.Status == 'R' {
		name = omit.Label(f.oldName) + " => " + name
	}
	status := f.Status
	if status == untracked {
		status = 'A'
	}
	return row(status, name, f.added, f.removed, f.remarks())
}

func row(status byte, name string, added, removed int, remarks []string) string {
	words := []string{string(status), name}
	if added > 0 {
		words = append(words, fmt.Sprint("+", added))
	}
	if removed > 0 {
		words = append(words, fmt.Sprint("-", removed))
	}
	if len(remarks) > 0 {
		words = append(words, "("+strings.Join(remarks, "; ")+")")
	}
	return strings.Join(words, " ") + "\n"
}

var modeNames = map[string]string{"100644": "plain file", "100755": "executable", git.LinkMode: "link", git.SubmoduleMode: "submodule"}

func (f *file) remarks() []string {
	var remarks []string
	if f.Status == untracked {
		remarks = append(remarks, "untracked")
	}
	if oldMode := cmp.Or(f.Old.Mode, "100644"); f.New.Mode != "" && f.New.Mode != oldMode {
		remarks = append(remarks, "now "+modeNames[f.New.Mode])
	}
	if f.changesLineEndings() {
		remarks = append(remarks, "line endings changed")
	}
	if f.resaved {
		remarks = append(remarks, "line endings or encoding changed, which the patch leaves out")
	}
	if f.notShown != nil {
		remarks = append(remarks, notShown(f.notShown))
	}
	return remarks
}

func notShown(why error) string { return "not shown: " + string(omit.ReasonFor(why)) }

// bulkRows lists what is not shown, by reason. Where the files are many, folders stand for them.
func (d *differ) bulkRows() string {
	byReason := map[omit.Reason]map[string]*file{}
	var renamed []*file
	for _, f := range d.files {
		if f.notShown == nil {
			continue
		}
		if errors.Is(f.notShown, omit.Renamed) {
			renamed = append(renamed, f)
			continue
		}
		reason := omit.ReasonFor(f.notShown)
		if byReason[reason] == nil {
			byReason[reason] = map[string]*file{}
		}
		byReason[reason][f.name] = f
	}

	var out strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		files := byReason[reason]
		for _, group := range omit.ByFolder(slices.Sorted(maps.Keys(files)), maxBulkRows) {
			out.WriteString(groupRow(group, files))
		}
	}
	out.WriteString(renameRows(renamed))
	for _, folder := range slices.Sorted(maps.Keys(d.newFolders)) {
		name := fmt.Sprintf("%s (%s)", omit.Label(folder+"/**"), text.Count(d.newFolders[folder], "file"))
		out.WriteString(row('A', name, 0, 0, []string{notShown(omit.NewFolder)}))
	}
	return out.String()
}

func groupRow(group omit.Group, files map[string]*file) string {
	first := files[group.Names[0]]
	if len(group.Names) == 1 {
		return first.row()
	}
	status, added, removed := first.row()[0], 0, 0
	for _, name := range group.Names {
		added += files[name].added
		removed += files[name].removed
		if files[name].Status != first.Status {
			status = 'M'
		}
	}
	return row(status, group.String(), added, removed, []string{notShown(first.notShown)})
}

// renameRows has one row for all the files that moved from one folder to another.
func renameRows(renamed []*file) string {
	var moves []string
	moved := map[string][]*file{}
	for _, f := range renamed {
		from, to := withoutCommonEnd(f.oldName, f.name)
		move := omit.Label(from+"**") + " => " + omit.Label(to+"**")
		if moved[move] == nil {
			moves = append(moves, move)
		}
		moved[move] = append(moved[move], f)
	}
	var out strings.Builder
	for _, move := range moves[:min(len(moves), maxBulkRows)] {
		if files := moved[move]; len(files) == 1 {
			out.WriteString(files[0].row())
		} else {
			out.WriteString(row('R', fmt.Sprintf("%s (%d files)", move, len(files)), 0, 0, []string{notShown(omit.Renamed)}))
		}
	}
	if len(moves) > maxBulkRows {
		fmt.Fprintf(&out, "R and %d more (%s)\n", len(moves)-maxBulkRows, notShown(omit.Renamed))
	}
	return out.String()
}

// withoutCommonEnd gives "a/" and "b/c/" for a/x/y.go and b/c/x/y.go.
func withoutCommonEnd(a, b string) (string, string) {
	first, second := strings.SplitAfter(a, "/"), strings.SplitAfter(b, "/")
	for len(first) > 0 && len(second) > 0 && first[len(first)-1] == second[len(second)-1] {
		first = first[:len(first)-1]
		second = second[:len(second)-1]
	}
	return strings.Join(first, ""), strings.Join(second, "")
}
