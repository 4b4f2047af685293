package instructions

import (
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// This file has what is special to a call with a diff.

const reviewRules = "REVIEW.md"

func (l *Loader) loadReviewRules(dir, limit string) {
	path := filepath.Join(dir, reviewRules)
	// A disk that ignores case would also find a review that somebody has saved as review.md.
	if name := filepath.Base(l.locate(path)); name == reviewRules || !strings.EqualFold(name, reviewRules) {
		l.load(path, limit)
	}
}

// replacedRules lists, in order, the paths that lie in any folder of rules.
func replacedRules(replaced map[string]git.Version) []string {
	var rules []string
	for path := range replaced {
		if strings.Contains(filepath.ToSlash(path), "/.claude/rules/") {
			rules = append(rules, path)
		}
	}
	slices.Sort(rules)
	return rules
}

// loadDeletedRules loads the rules below dir that the range has deleted from the disk.
func (l *Loader) loadDeletedRules(dir, base, limit string) {
	for _, path := range l.replacedRules {
		if strings.HasPrefix(path, dir+string(filepath.Separator)) && !paths.Exists(path) {
			l.loadRule(path, base, limit)
		}
	}
}

// locate returns the real path, or "" if there is no such file, or was none before the range.
func (l *Loader) locate(path string) string {
	if _, isReplaced := l.replaced[path]; !isReplaced {
		if !paths.Exists(path) { // Most are missing, and this is quick to tell.
			return ""
		}
		path, _ = paths.Real(path)
	}
	if old, isReplaced := l.replaced[path]; isReplaced && !old.Exists() {
		return ""
	}
	return path
}

// content is what a file has on disk, or had before the range.
func (l *Loader) content(place access.Place, resolved string) ([]byte, error) {
	old, isReplaced := l.replaced[resolved]
	if isReplaced {
		repo, err := l.policy.Repo(l.ctx, l.review.Dir)
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		place = place.From(repo.Blob(l.ctx, old.Blob))
	}
	var start []byte
	if old.Mode == git.LinkMode { // The blob of a link is its target's name, which is as good as an import.
		start = []byte("@")
	}
	content, _, err := place.AppendText(l.ctx, start, maxBytes)
	return content, err
}
