package ask

import (
	"fmt"
	"slices"
	"strings"

	"claudecode-mcp/internal/change"
	"claudecode-mcp/internal/text"
)

func (s *supervisor) remark(note string) { s.remarks = appendNew(s.remarks, note) }

// notes tell the caller what Claude was denied and what it changed.
func (s *supervisor) notes(askedModel string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var denied, changed, unfinished []string
	for _, a := range s.actions {
		if a.verdict == nil { // The call ended before it could run.
			continue
		}
		succeeded := a.done && !a.failed
		switch {
		case succeeded && a.verdict.Writes:
			changed = appendNew(changed, a.verdict.Subject)
		case !succeeded && a.verdict.Denial != nil:
			denied = appendNew(denied, fmt.Sprintf("%s %s (%v)", a.use.Tool, a.verdict.Subject, a.verdict.Denial))
		case !a.done && a.verdict.Writes:
			unfinished = appendNew(unfinished, a.verdict.Subject)
		}
	}

	notes := s.instructions.Notes()
	if len(denied) > 0 {
		notes = append(notes, "Denied: "+text.List(denied, "; ", 30))
	}
	if len(s.withheld) > 0 {
		names := slices.Compact(slices.Sorted(slices.Values(s.withheld)))
		notes = append(notes, "Withheld from Claude's searches: "+text.List(names, ", ", 10))
	}
	if len(changed) > 0 {
		notes = append(notes, "Changed: "+strings.Join(changed, ", ")+s.changes.lines())
	}
	if len(unfinished) > 0 {
		notes = append(notes, "Perhaps changed, as the call ended during the edit: "+strings.Join(unfinished, ", "))
	}
	for _, expected := range []string{askedModel, s.startedWith} {
		if isOtherModel(expected, s.answeredBy) {
			notes = append(notes, fmt.Sprintf("The answer is from %s, and not from %s.", s.answeredBy, expected))
			break
		}
	}
	return append(notes, s.remarks...)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// neverOpened names those of the files that Claude has neither read nor asked git for.
func (s *supervisor) neverOpened(files []change.File) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	read := map[string]bool{}
	for _, a := range s.actions {
		if a.done && !a.failed {
			read[a.verdict.File] = true
		}
	}
	var names []string
	for _, file := range files {
		wasRead := read[file.Path] && file.OnDisk
		if !wasRead && !s.history.Opened(file) {
			names = append(names, file.Name)
		}
	}
	return names
}

// isOtherModel allows for aliases, and for a provider's spelling of a name.
func isOtherModel(expected, answered string) bool {
	namesNoModel := slices.Contains([]string{"default", "best", "opusplan"}, expected) || strings.HasPrefix(expected, "arn:")
	plain := strings.NewReplacer("[1m]", "", "@", "-", "-latest", "")
	expected = plain.Replace(strings.ToLower(expected))
	answered = plain.Replace(strings.ToLower(answered))
	return !namesNoModel && !strings.Contains(answered, expected) && !strings.Contains(expected, answered)
}
