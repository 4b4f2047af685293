package diff

import (
	"cmp"
	"context"
	"regexp"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// mergeSuffix is what an automatic merge adds to a file whose name a folder has taken.
var mergeSuffix = regexp.MustCompile(`~[0-9a-f]{40,64}$`)

// candidate is an entry that the policy has judged.
type candidate struct {
	entry
	// Name and oldName are as they are shown.
	Name, oldName      string
	Path               string
	oldPlace, newPlace access.Place
	// isClosed is set if the obstacle is the policy's refusal. closesItself is set if the change has brought that about.
	isClosed, closesItself bool
	// isNamed is set if a pathspec names exactly this file.
	isNamed bool
	// isOnDisk is set if the file on disk is the new version.
	isOnDisk bool
	kind     kind
	folder   folder
	stamp    stamp
}

// judge takes the policy that held before the change, if that was another.
func judge(ctx context.Context, s subject, found inventory, earlier *access.Policy) []*candidate {
	before := s
	before.policy = earlier
	named := map[string]bool{}
	for _, name := range s.Named() {
		named[name] = true
	}
	var candidates []*candidate
	for _, e := range found.entries {
		if ctx.Err() != nil {
			break
		}
		for _, c := range admit(s, e) {
			c.isNamed = named[c.New.Name] || named[c.Old.Name]
			c.closesItself = c.isClosed && earlier != nil && !admit(before, e)[0].isClosed
			c.isOnDisk = !found.differsOnDisk[c.Path]
			c.folder = cmp.Or(found.folders[e.New.Name], c.folder)
			c.obstacle = cmp.Or(c.obstacle, whyNotShown(c, found))
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// admit judges both names of an entry. If only the old one is open, each gets a candidate.
func admit(s subject, e entry) []*candidate {
	if !e.New.Exists() || !s.Covers(e.New.Name) { // What has left the scope's folder is as good as deleted.
		e.New = git.Version{Name: e.Old.Name}
	}
	oldPlace, oldRefusal := admitVersion(s, e.Old)
	oldRefusal = cmp.Or(oldRefusal, admitFormerNames(s, e.Old.Name))
	if !s.Covers(e.Old.Name) {
		e.Old = git.Version{Name: e.New.Name}
	}
	newPlace, newRefusal := admitVersion(s, e.New)
	c := newCandidate(s, e, oldPlace, newPlace)
	if refusal := cmp.Or(oldRefusal, newRefusal); refusal != nil {
		c.obstacle = refusal
		c.isClosed = true
	}
	if oldRefusal != nil || newRefusal == nil || !e.IsRename() {
		return []*candidate{c}
	}
	e.New = git.Version{Name: e.Old.Name}
	e.obstacle = omit.MovedAway
	return []*candidate{c, newCandidate(s, e, oldPlace, oldPlace)}
}

func newCandidate(s subject, e entry, oldPlace, newPlace access.Place) *candidate {
	path := s.Path(e.New.Name)
	return &candidate{
		entry: e, Name: s.Shown(e.New.Name), oldName: s.Shown(e.Old.Name), Path: path,
		oldPlace: oldPlace, newPlace: newPlace,
		kind: min(kindOf(e.Old.Name), kindOf(e.New.Name)), folder: s.folder, stamp: stampOf(path),
	}
}

// admitFormerNames keeps a file closed into which an automatic merge has brought lines of a closed one.
func admitFormerNames(s subject, name string) error {
	for _, rename := range s.Merge.Renames {
		if rename.New.Name != name {
			continue
		}
		if _, err := admitVersion(s, rename.Old); err != nil {
			return err
		}
	}
	return nil
}

func admitVersion(s subject, version git.Version) (access.Place, error) {
	if isFileOnDisk(version) {
		place, err := s.policy.Admit(s.Path(version.Name), access.Model)
		if err == nil || access.IsClosed(err) {
			return place, err
		}
		return place, nil // The name may be listed. Reading the place will tell what is wrong.
	}
	return s.policy.AdmitStored(s.Path(mergeSuffix.ReplaceAllString(version.Name, "")), access.Model)
}

func isFileOnDisk(version git.Version) bool {
	return version.OnlyOnDisk() && version.Mode != git.LinkMode && version.Mode != git.SubmoduleMode
}

// whyNotShown goes by what is known without reading the file.
func whyNotShown(f *candidate, found inventory) error {
	switch {
	case f.Unfiltered && isFileOnDisk(f.New): // What is on disk may be the plain text of an encrypted file.
		return omit.NeedsFilter
	case omit.IsMedia(f.Name):
		return omit.Media
	case f.IsRename() && f.Old.Blob == f.New.Blob && f.Old.Mode == f.New.Mode:
		return omit.Renamed
	case f.isNamed:
		return nil
	case found.onBase[f.New] && (!f.IsRename() || found.onBase[git.Version{Name: f.Old.Name}]):
		return omit.AlreadyThere
	case !f.New.Exists() && f.kind != source:
		return omit.Deleted
	case f.kind == lockFile: // A short patch is shown.
		return nil
	}
	return omit.Bulk(f.Name, f.Attributes)
}

// isOpen reports whether a file lies in the scope's folder, and the policy lets it be sent.
func (s subject) isOpen(name string) bool {
	if !s.Covers(name) {
		return false
	}
	_, refusal := s.policy.AdmitStored(s.Path(name), access.Model)
	return refusal == nil
}
