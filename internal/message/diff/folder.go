package diff

import (
	"path"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// maxNewFolder is the most files of an untracked folder that are shown unless it is named.
const maxNewFolder = 100

// folder is a way to print many records as one row. Their patches are held back.
type folder struct {
	// name is as it is shown, and pathspec is what makes a diff show the patches.
	name, pathspec string
	reason         omit.Reason
}

func (c *candidate) isInFolder() bool { return c.folder != folder{} }

// largeNewFolders gives the folder of each entry that lies in a large one of which git tracks nothing.
func largeNewFolders(s subject, entries []entry, files []git.File) map[string]folder {
	if len(entries) <= maxNewFolder || s.isNested {
		return nil
	}
	tracked := trackedFolders(files)
	members := map[string][]string{}
	for _, e := range entries {
		top := ""
		for dir := path.Dir(e.New.Name); e.isUntracked && !tracked[dir]; dir = path.Dir(dir) {
			top = dir
		}
		if top != "" && !e.IsRename() && !omit.IsMedia(e.New.Name) {
			members[top] = append(members[top], e.New.Name)
		}
	}
	folders := map[string]folder{}
	for top, names := range members {
		if len(names) <= maxNewFolder || s.NamesPathIn(top) {
			continue
		}
		large := folder{s.Shown(top) + "/", s.Shown(top), omit.NewFolder}
		for _, name := range names {
			folders[name] = large
		}
	}
	return folders
}

func trackedFolders(files []git.File) map[string]bool {
	tracked := map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file.Name); !file.Untracked && !tracked[dir]; dir = path.Dir(dir) {
			tracked[dir] = true
		}
	}
	return tracked
}
