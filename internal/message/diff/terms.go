package diff

import (
	"context"
	"errors"
	"io"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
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

// earlierPolicy has the deny rules that the Claude settings had before the change.
func earlierPolicy(ctx context.Context, s subject, replaced map[string]git.Version) (*access.Policy, error) {
	policy := s.policy
	for _, source := range s.policy.Sources {
		old, isReplaced := replaced[source]
		if target, err := paths.Real(source); err == nil && !isReplaced {
			old, isReplaced = replaced[target]
		}
		if !isReplaced {
			continue
		}
		var content []byte
		if old.Exists() {
			err := s.Repo.Blob(ctx, old.Blob)(func(blob io.Reader) error {
				content, _ = text.ReadAll(blob, maxComparedBytes) // What is no text has no rules.
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		policy = policy.WithSettings(source, content)
	}
	return policy, nil
}

// closesItself reports whether a file is closed only by a deny rule that the change adds.
func closesItself(s subject, e entry, refusal error, earlier *access.Policy) bool {
	if earlier == s.policy || !errors.Is(refusal, access.ErrDenied) {
		return false
	}
	s.policy = earlier
	return !admit(s, e)[0].isClosed
}
