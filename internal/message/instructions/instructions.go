// Package instructions finds the CLAUDE.md files and rules that Claude is to follow.
//
// The CLI would load a project's only together with its hooks, and those of a subfolder only when
// Claude reads a file there, not when we attach one. So it is told to load none but an
// organisation's, and this package loads the same files by the same rules, each once.
package instructions

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

const heading = "The user's and the project's instructions follow. Keep to them."

// Loader serves one call.
type Loader struct {
	policy *access.Policy
	// root is the top of the project's repository.
	root string
	off  bool
	// review is the call's diff, or nil. The instructions that a range changes come from its old side.
	review *diff.Diff
	// replaced is that of review, and replacedRules are the rules among its paths.
	replaced      map[string]git.Version
	replacedRules []string
	// excludes are the globs of claudeMdExcludes, without those of settings that review changes.
	excludes []string

	mu sync.Mutex
	// ctx is that of the method which holds mu.
	ctx context.Context
	// seen holds the real path of each file, and entered each folder, that has been looked at.
	seen    map[string]bool
	entered map[string]bool
	// waiting are the rules for which no file has come yet.
	waiting []rule
	// fresh is what has not been handed out yet, and size all that has been loaded.
	fresh   strings.Builder
	size    int
	skipped []string
	changed omit.List
}

// rule is limited to some files below base.
type rule struct {
	file
	base string
}

// New reads nothing yet. review may be nil.
func New(policy *access.Policy, review *diff.Diff) *Loader {
	l := &Loader{policy: policy, review: review, seen: map[string]bool{}, entered: map[string]bool{}}
	if len(policy.Lineage) > 0 {
		l.root = policy.Lineage[0]
	}
	if review != nil {
		l.replaced = review.Replaced
		l.replacedRules = replacedRules(review.Replaced)
	}
	for settings, globs := range policy.ExcludedInstructions {
		if _, isReplaced := l.replaced[settings]; !isReplaced {
			l.excludes = append(l.excludes, globs...)
		}
	}
	l.off = text.IsOn(policy.Getenv("CLAUDE_CODE_DISABLE_CLAUDE_MDS"))
	return l
}

// Start returns the instructions for a call that sends these files.
func (l *Loader) Start(ctx context.Context, files []string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.off {
		return ""
	}
	l.ctx = ctx
	l.load(filepath.Join(paths.ClaudeDir(), "CLAUDE.md"), anywhere)
	l.loadRules(filepath.Join(paths.ClaudeDir(), "rules"), l.policy.Project, anywhere)
	l.loadAbove()
	for _, dir := range l.policy.Lineage {
		l.enter(dir, l.root)
	}
	for _, file := range files {
		l.touch(file)
	}
	return l.handOut()
}

// For returns the instructions for one more file, without those that have been returned before.
func (l *Loader) For(ctx context.Context, file string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.off {
		return ""
	}
	l.ctx = ctx
	l.touch(file)
	return l.handOut()
}

// Notes tell the caller which files were left out or changed.
func (l *Loader) Notes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var notes []string
	if len(l.skipped) > 0 {
		notes = append(notes, "Project instructions left out: "+text.List(l.skipped, "; ", 20))
	}
	if len(l.changed) > 0 {
		notes = append(notes, l.changed.String())
	}
	return notes
}

func (l *Loader) handOut() string {
	defer l.fresh.Reset()
	if l.fresh.Len() == 0 {
		return ""
	}
	return heading + l.fresh.String()
}

// loadAbove takes the folders above the repository. Each may import only from itself.
func (l *Loader) loadAbove() {
	if l.root == "" {
		return
	}
	// A worktree may lie inside the main checkout, whose files are then another branch's.
	main := git.MainCheckout(l.root)
	for _, dir := range paths.Ancestors(l.root) {
		if paths.Holds(main, dir) {
			l.load(filepath.Join(dir, "CLAUDE.local.md"), dir)
		} else {
			l.enter(dir, dir)
		}
	}
}

// enter loads a folder's own files. Neither a link nor an import may lead out of limit.
func (l *Loader) enter(dir, limit string) {
	if l.entered[dir] {
		return
	}
	l.entered[dir] = true
	plain := l.load(filepath.Join(dir, "CLAUDE.md"), limit)
	dotClaude := filepath.Join(dir, ".claude")
	inDotClaude := false
	if dotClaude != paths.ClaudeDir() {
		inDotClaude = l.load(filepath.Join(dotClaude, "CLAUDE.md"), limit)
	}
	if !plain && !inDotClaude {
		l.load(filepath.Join(dir, "AGENTS.md"), limit)
	}
	l.loadRules(filepath.Join(dotClaude, "rules"), dir, limit)
	l.loadDeletedRules(filepath.Join(dotClaude, "rules"), dir, limit)
	l.load(filepath.Join(dir, "CLAUDE.local.md"), limit)
	isAboveRepository := dir != l.root && paths.Holds(dir, l.root)
	if l.review != nil && !isAboveRepository {
		l.loadReviewRules(dir, limit)
	}
}

// touch loads what applies to a file of the project, or of another worktree of it.
func (l *Loader) touch(path string) {
	twin := l.policy.InProject(path)
	inside, ok := paths.Within(l.policy.Project, twin)
	if !ok {
		return
	}
	// Below its top, another worktree has instructions of its own.
	top := filepath.Clean(strings.TrimSuffix(path, filepath.FromSlash(inside)))
	limit := l.root
	if twin != path {
		limit = top
	}
	for _, dir := range paths.Ancestors(path) {
		if dir != top && paths.Holds(top, dir) {
			l.enter(dir, limit)
		}
	}
	l.waiting = slices.DeleteFunc(l.waiting, func(r rule) bool {
		if !r.appliesTo(path) && !r.appliesTo(twin) {
			return false
		}
		l.add(r.file, fmt.Sprintf(" (for %s)", strings.Join(r.globs, ", ")), 0)
		return true
	})
}

// appliesTo lets the last glob that matches decide, as in a .gitignore.
func (r rule) appliesTo(path string) bool {
	name, inside := paths.Within(r.base, path)
	if !inside {
		return false
	}
	applies := false
	for _, written := range r.globs {
		written, isException := strings.CutPrefix(strings.ToLower(written), "!")
		pattern, err := glob.Parse(strings.TrimSuffix(strings.TrimSuffix(written, "/**"), "/"))
		if err == nil && pattern.Covers(strings.ToLower(name)) {
			applies = !isException
		}
	}
	return applies
}
