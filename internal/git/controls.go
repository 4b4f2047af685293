package git

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
)

var (
	includeKey = regexp.MustCompile(`(?s)^include(?:if\..*)?\.path$`)
	hookKey    = regexp.MustCompile(`(?s)^hook\..*\.command$`)
	// plainWord and quotedWord find the words of a shell command. inVariable is a start such as "$PWD/".
	plainWord  = regexp.MustCompile("[^\\s;&|<>()=\"'`]+")
	quotedWord = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	inVariable = regexp.MustCompile(`^(?:\$\w+|\$\{\w+\}|\$\(.*\))?/`)
)

var hookNames = strings.Fields(`
	applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
	pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc post-index-change reference-transaction`)

// Controls lists the files and folders through which the user's own git runs programs: its folder,
// its hooks and what they link to, and the files that its configuration includes. Some may not exist.
func (r *Repo) Controls() []string {
	hooks := filepath.Join(r.commonDir, "hooks")
	if configured := r.configured("core.hookspath"); configured != "" {
		hooks = paths.From(r.Root, paths.ExpandHome(configured))
	}
	controls := []string{r.gitDir, r.commonDir}
	if !paths.Holds(hooks, r.Root) { // Otherwise all would be a hook.
		controls = append(controls, hooks)
	}
	for _, name := range hookNames {
		controls = append(controls, filepath.Join(hooks, name))
	}
	for _, s := range r.config {
		if includeKey.MatchString(s.key) {
			controls = append(controls, paths.From(filepath.Dir(s.file), paths.ExpandHome(s.value)))
		}
		if hookKey.MatchString(s.key) {
			controls = append(controls, r.filesIn(s.value)...)
		}
	}
	return controls
}

// filesIn takes each word of a hook's command that is no folder for a script, as in "sh tools/lint.sh src".
func (r *Repo) filesIn(command string) []string {
	var files []string
	for _, word := range append(plainWord.FindAllString(command, -1), quotedWord.FindAllString(command, -1)...) {
		word = paths.ExpandHome(strings.Trim(word, `"'`))
		files = append(files, paths.From(r.Root, word), paths.From(r.Root, inVariable.ReplaceAllString(word, "")))
	}
	return slices.DeleteFunc(files, paths.IsDir)
}
