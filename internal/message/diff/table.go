package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/text"
)

// The table has maxBulkRows for each reason, and maxNoRoomRows of the files that Claude is to fetch.
const (
	maxBulkRows   = 30
	maxNoRoomRows = 200
)

// row is a file that is not shown, or all those of one folder.
type row struct {
	reason omit.Reason
	files  []File
}

func tableRows(files []File) []*row {
	var rows []*row
	byFolder := map[folder]*row{}
	for _, f := range files {
		if !f.isInFolder() {
			if f.leftOut != nil && !f.isClosed {
				rows = append(rows, &row{omit.ReasonFor(f.leftOut), []File{f}})
			}
			continue
		}
		if byFolder[f.folder] == nil {
			byFolder[f.folder] = &row{reason: f.folder.reason}
			rows = append(rows, byFolder[f.folder])
		}
		byFolder[f.folder].files = append(byFolder[f.folder].files, f)
	}
	return rows
}

// writeTable lists the files that are not shown, by their reason.
func writeTable(out *strings.Builder, files []File) {
	byReason := map[omit.Reason][]*row{}
	for _, r := range tableRows(files) {
		byReason[r.reason] = append(byReason[r.reason], r)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		rows := byReason[reason]
		if reason == omit.AlreadySent {
			fmt.Fprintf(out, "Not shown (%s): %s\n", reason, text.Count(len(rows), "file"))
			continue
		}
		limit := maxBulkRows
		if reason == omit.NoRoom {
			limit = maxNoRoomRows
		}
		fmt.Fprintf(out, "Not shown (%s):\n", reason)
		slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(a.files[0].kind, b.files[0].kind) })
		for _, r := range rows[:min(limit, len(rows))] {
			out.WriteString(r.line() + "\n")
		}
		if len(rows) > limit {
			fmt.Fprintf(out, "and %d more\n", len(rows)-limit)
		}
	}
}

// title is the name of the file, or that of the folder with its size.
func (r *row) title() string {
	if name := r.files[0].folder.name; name != "" {
		return fmt.Sprintf("%s (%s)", name, text.Count(len(r.files), "file"))
	}
	return r.files[0].Name
}

func (r *row) line() string {
	f := r.files[0]
	line := omit.Label(r.title())
	if f.isInFolder() {
		return line
	}
	if f.IsRename() {
		line = omit.Label(f.oldName) + " => " + line
	}
	if f.added > 0 {
		line += fmt.Sprint(" +", f.added)
	}
	if f.removed > 0 {
		line += fmt.Sprint(" -", f.removed)
	}
	return f.status() + " " + line + inBrackets(f.remarks())
}
