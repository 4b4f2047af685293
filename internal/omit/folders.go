package omit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/text"
)

// Group is one file, or several files of a list that lie in one folder.
type Group struct {
	// Folder is "" for the top, and otherwise ends with a slash.
	Folder string
	Names  []string
	// opened is set if it holds only the files that lie directly in Folder.
	opened bool
}

func (g Group) String() string {
	if len(g.Names) == 1 {
		return Label(g.Names[0])
	}
	glob := "**"
	if g.opened {
		glob = "*"
	}
	return fmt.Sprintf("%s (%s)", Label(g.Folder+glob), text.Count(len(g.Names), "file"))
}

// ByFolder puts sorted names into at most limit groups, each as narrow as that allows.
func ByFolder(names []string, limit int) []Group {
	if len(names) == 0 {
		return nil
	}
	groups := []Group{{Names: names}}
	for splitAny := true; splitAny; {
		splitAny = false
		for i, group := range slices.Backward(slices.Clone(groups)) {
			parts := group.split()
			if parts != nil && len(groups)-1+len(parts) <= limit {
				groups = slices.Replace(groups, i, i+1, parts...)
				splitAny = true
			}
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.Names[0], b.Names[0]) })
	return groups
}

// split goes one level down. It returns nil for a single file.
func (g Group) split() []Group {
	if len(g.Names) == 1 {
		return nil
	}
	var parts []Group
	direct := Group{Folder: g.Folder, opened: true}
	for _, name := range g.Names {
		subfolder, _, isBelow := strings.Cut(name[len(g.Folder):], "/")
		folder := g.Folder + subfolder + "/"
		switch last := len(parts) - 1; {
		case g.opened:
			parts = append(parts, Group{Names: []string{name}})
		case !isBelow:
			direct.Names = append(direct.Names, name)
		case last >= 0 && parts[last].Folder == folder:
			parts[last].Names = append(parts[last].Names, name)
		default:
			parts = append(parts, Group{Folder: folder, Names: []string{name}})
		}
	}
	if direct.Names != nil {
		parts = append(parts, direct)
	}
	return parts
}

const maxLabelBytes = 1000

// Label quotes a name that would otherwise break its line or its list.
func Label(name string) string {
	if len(name) > maxLabelBytes {
		name = text.Head(name, maxLabelBytes) + "…"
	}
	quoted := strconv.Quote(name)
	if quoted != `"`+name+`"` || strings.Contains(name, ",") {
		return quoted
	}
	return name
}
