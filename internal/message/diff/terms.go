package diff

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/text"
)

// This file keeps a pull request from setting the terms of its own review.

// replacedVersions is the value of Diff.Replaced.
func replacedVersions(s subject, changes []git.Change) map[string]git.Version {
	if s.To == "" || git.IsNothing(s.From) { // A first commit has no earlier terms.
		return nil
	}
	replaced := map[string]git.Version{}
	for _, change := range changes {
		replaced[s.Path(change.New.Name)] = git.Version{}
	}
	for _, change := range changes {
		replaced[s.Path(change.Old.Name)] = change.Old
	}
	return replaced
}

// earlierPolicy has the deny rules and the attributes that held before the change. It is nil if those are the same.
func earlierPolicy(ctx context.Context, s subject, replaced map[string]git.Version) (*access.Policy, error) {
	contents := map[string][]byte{}
	for path, old := range replaced {
		if filepath.Base(path) != access.AttributesFile && !slices.Contains(s.policy.Sources, path) {
			continue
		}
		contents[path] = nil
		if !old.Exists() {
			continue
		}
		err := s.Repo.Blob(ctx, old.Blob)(func(blob io.Reader) error {
			contents[path], _ = text.ReadAll(blob, maxComparedBytes) // What is no text has no rules.
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(contents) == 0 {
		return nil, nil
	}
	return s.policy.Earlier(contents), nil
}
