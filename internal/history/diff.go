package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/change"
	"claudecode-mcp/internal/text"
)

// maxPatchBytes is the largest patch of one file through which Claude can page.
const maxPatchBytes = 32 << 20

var patchLine = regexp.MustCompile(`(?ms)^# .*^(\d+[+ ]|-)`)

func (q query) diff(ctx context.Context) (string, error) {
	form, pathspecs, err := change.Split(q.Rev)
	if err != nil {
		return "", err
	}
	if q.lines.Tail > 0 {
		return "", errors.New("a diff takes a range of the new side's lines, as in path:10-40")
	}
	request := change.Request{Form: form, Pathspecs: append(pathspecs, q.pathspecs()...), Room: maxOutputBytes, Limit: maxPatchBytes}
	diff, err := change.Make(ctx, q.policy, request)
	if err != nil {
		return "", err
	}
	output := diff.Text
	if len(diff.Files) == 1 {
		q.Path = diff.Files[0].Name
		output = q.page(output)
		if patchLine.MatchString(output) {
			q.opened.Store(opening{diff.Files[0].Path, ""}, true)
		}
	} else if len(output) > maxOutputBytes {
		output = text.Head(output, maxOutputBytes) + "\n[Cut. For more, name one file in path.]\n"
	}
	if slices.ContainsFunc(diff.Files, func(file change.File) bool { return file.TooLarge }) {
		output += "[For a patch that is not shown, name its file in path.]\n"
	}
	return fmt.Sprintf("%s\n%s%s", change.Legend, output, diff.Unlisted), nil
}

// page keeps, of the diff of one file, the range of lines that was asked for, as far as it fits.
func (q query) page(diff string) string {
	head, patch, found := strings.Cut(diff, "\n# ")
	if !found {
		return diff
	}
	name, patch, _ := strings.Cut(patch, "\n")
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n# %s\n", head, name)
	// A line without a number, such as a removed one, goes with the next that has one.
	var pending strings.Builder
	written := 0
	for line := range strings.Lines(patch) {
		pending.WriteString(line)
		digits := line[:len(line)-len(strings.TrimLeft(line, "0123456789"))]
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue
		}
		piece := pending.String()
		pending.Reset()
		if number < q.lines.First {
			continue
		}
		if number > cmp.Or(q.lines.Last, number) {
			return out.String()
		}
		if written > 0 && out.Len()+len(piece) > maxOutputBytes {
			return out.String() + q.more(number)
		}
		written++
		out.WriteString(fitted(piece))
	}
	return out.String() + fitted(pending.String())
}

func fitted(piece string) string {
	if len(piece) <= maxOutputBytes/2 {
		return piece
	}
	left := text.Size(len(piece) - maxOutputBytes/2)
	return text.Head(piece, maxOutputBytes/2) + "\n[" + left + " are cut here. For removed lines, use show at the old rev.]\n"
}
