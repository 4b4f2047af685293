package diff

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/omit"
)

// mergeSuffix is what an automatic merge adds to a file whose name a folder has taken.
var mergeSuffix = regexp.MustCompile(`~[0-9a-f]{40,64}$`)

// file is an entry that the policy has admitted.
type file struct {
	entry
	git.Attributes
	// name and oldName are as they are shown.
	name, oldName      string
	oldPlace, newPlace access.Place
	// isNamed is set if a pathspec names exactly this file.
	isNamed bool
	kind    kind
	stamp   stamp
	// notShown tells why its patch is left out.
	notShown error
	comparison
}

// judge returns the files that may be listed, sorted, and notes the others as closed.
func judge(ctx context.Context, s subject, found inventory) (files []*file, closed omit.List, err error) {
	var names []string
	for _, e := range found.entries {
		names = append(names, e.New.Name)
	}
	attributes, err := s.Repo.Attributes(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	entries, err := withDiskBlobs(ctx, s, found.entries, attributes)
	if err != nil {
		return nil, nil, err
	}
	named := s.Named()
	for _, e := range pairMoves(entries) {
		f, refusal := admit(s, e)
		if refusal != nil {
			closed.Add(s.Shown(e.New.Name), refusal)
		}
		if f == nil {
			continue
		}
		f.Attributes = attributes[f.New.Name]
		f.Generated = f.Generated && !found.changesAttributes
		f.isNamed = slices.Contains(named, f.New.Name) || slices.Contains(named, f.Old.Name)
		f.kind = f.foremostKind()
		f.notShown = cmp.Or(f.obstacle, whyNotShown(f, found))
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(strings.Compare(a.label, b.label), strings.Compare(a.name, b.name))
	})
	return files, closed, nil
}

// admit judges both names of an entry. It returns a file and a refusal if only the old one is open.
func admit(s subject, e entry) (*file, error) {
	if !e.New.Exists() || !s.Covers(e.New.Name) { // What has left the scope's folder is as good as deleted.
		e.New = git.Version{Name: e.Old.Name}
	}
	oldPlace, refusal := admitVersion(s, e.Old)
	if refusal := cmp.Or(refusal, admitFormerNames(s, e.Old.Name)); refusal != nil {
		return nil, refusal
	}
	if !s.Covers(e.Old.Name) {
		e.Old = git.Version{Name: e.New.Name}
	}
	newPlace, refusal := admitVersion(s, e.New)
	if refusal != nil && !e.IsRename() {
		return nil, refusal
	}
	if refusal != nil {
		e.New = git.Version{Name: e.Old.Name}
		e.obstacle = omit.MovedAway
		newPlace = oldPlace
	}
	f := &file{entry: e, name: s.Shown(e.New.Name), oldName: s.Shown(e.Old.Name), oldPlace: oldPlace, newPlace: newPlace}
	if e.members != nil {
		f.name += "/"
	}
	f.stamp = stampOf(s.Path(e.New.Name))
	return f, refusal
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
	return s.policy.Admit(s.Path(mergeSuffix.ReplaceAllString(version.Name, "")), access.Server)
}

func isFileOnDisk(version git.Version) bool {
	return version.OnlyOnDisk() && version.Mode != git.LinkMode && version.Mode != git.SubmoduleMode
}

// whyNotShown goes by what is known without reading the file.
func whyNotShown(f *file, found inventory) error {
	switch {
	case f.Unfiltered && isFileOnDisk(f.New): // What is on disk may be the plain text of an encrypted file.
		return omit.NeedsFilter
	case f.IsRename() && f.Old.Blob == f.New.Blob && f.Old.Mode == f.New.Mode:
		return omit.Renamed
	case omit.IsMedia(f.name):
		return omit.Media
	case f.isNamed:
		return nil
	case found.onBase[f.New] && (!f.IsRename() || found.onBase[git.Version{Name: f.Old.Name}]):
		return omit.AlreadyThere
	case !f.New.Exists() && f.kind != source:
		return omit.Deleted
	case f.kind == lockFile: // A short patch is shown.
		return nil
	}
	return omit.Bulk(f.name, f.Attributes)
}

// isOpen reports whether a file lies in the scope's folder, and the policy lets it be sent.
func (s subject) isOpen(name string) bool {
	_, refusal := s.policy.Admit(s.Path(name), access.Server)
	return s.Covers(name) && refusal == nil
}
