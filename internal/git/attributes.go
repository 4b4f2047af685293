package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Attributes are what .gitattributes and the configuration say of a file.
type Attributes struct {
	Generated bool
	// Converted is set if git stores other content than is on disk, beyond its line endings.
	Converted bool
	// Unfiltered is set if that needs a filter which is not run.
	Unfiltered bool
	// ConvertsEndings is set if the line endings on disk say nothing of those that git would store.
	ConvertsEndings bool
}

// AttributesByName has the zero value for a name that was not asked for.
type AttributesByName map[string]Attributes

var attributeNames = []string{"linguist-generated", "filter", "ident", "working-tree-encoding", "text", "eol"}

// Attributes reads the attributes of files, by their names from Root.
func (r *Repo) Attributes(ctx context.Context, names []string) (AttributesByName, error) {
	if len(names) == 0 {
		return nil, nil
	}
	args := append([]string{"check-attr", "-z", "--stdin"}, attributeNames...)
	output, _, err := r.AtRoot().output(ctx, strings.Join(names, "\x00"), args...)
	if err != nil {
		return nil, err
	}
	autoCRLF := !slices.Contains([]string{"", "false"}, strings.ToLower(r.configured("core.autocrlf")))
	all := map[string]Attributes{}
	// For each attribute of each name there is a record of name, attribute and value.
	for records := range slices.Chunk(fields(output), 3*len(attributeNames)) {
		value := func(attribute string) string { return records[3*slices.Index(attributeNames, attribute)+2] }
		isSet := func(attribute string) bool { return value(attribute) != "unspecified" && value(attribute) != "unset" }
		all[records[0]] = Attributes{
			Generated:       value("linguist-generated") == "set" || value("linguist-generated") == "true",
			Converted:       isSet("filter") || isSet("ident") || isSet("working-tree-encoding"),
			Unfiltered:      r.skippedFilters[value("filter")],
			ConvertsEndings: isSet("text") || isSet("eol") || autoCRLF && value("text") != "unset",
		}
	}
	return all, nil
}

// IsEncrypting reports whether a filter is git-crypt's or transcrypt's, perhaps with the name of a key.
func IsEncrypting(filter string) bool {
	filter = strings.TrimPrefix(filter, "git-")
	return filter == "crypt" || strings.HasPrefix(filter, "crypt-")
}

// OwnAttributes is the file of attributes that the repository of a working tree keeps to itself.
func OwnAttributes(root string) string {
	return filepath.Join(readLayout(root).commonDir, "info", "attributes")
}
