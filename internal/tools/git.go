package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

const (
	// maxPatchBytes is the largest patch of one file through which Claude can page.
	maxPatchBytes = 4 << 20
	// maxRemarkBytes stays below the size at which the CLI cuts a hook's remark to a preview.
	maxRemarkBytes = 8000
	// instructionsPath stands for Set.instructions in show.
	instructionsPath = ":instructions"
)

type gitArgs struct {
	Action  string `json:"action"`
	Rev     string `json:"rev"`
	Path    string `json:"path"`
	Pattern string `json:"pattern"`
	Offset  count  `json:"offset"`

	// lines is the range that Path had.
	lines excerpt.Range
}

func (s *Set) git(ctx context.Context, args gitArgs) (_ string, err error) {
	args.Rev = strings.TrimSpace(args.Rev)
	args.Path, args.lines, err = excerpt.CutRange(args.Path)
	if err != nil {
		return "", err
	}
	if args.Pattern != "" && args.Action != "log" {
		return "", errors.New("only log takes a pattern. To search files, use grep with rev")
	}
	switch args.Action {
	case "log":
		return s.log(ctx, args)
	case "diff":
		return s.diff(ctx, args)
	case "show":
		return s.show(ctx, args)
	case "blame":
		return s.blame(ctx, args)
	}
	return "", errors.New("action is log, diff, show or blame")
}

// PathIn is the absolute path that a use of the git tool names, or "".
func (s *Set) PathIn(input json.RawMessage) string {
	var args gitArgs
	if json.Unmarshal(input, &args) != nil || args.Path == "" {
		return ""
	}
	path, _, _ := excerpt.CutRange(args.Path) // Run reports a wrong range.
	return paths.From(s.policy.Project, path)
}

// pathspecs keep a leading colon of path from being read as git's magic.
func pathspecs(path string) []string {
	if path == "" {
		return nil
	}
	if strings.HasPrefix(path, ":") {
		path = "./" + path
	}
	return []string{paths.ExpandHome(path)}
}

func (s *Set) diff(ctx context.Context, args gitArgs) (string, error) {
	form, narrowing, err := diff.Split(args.Rev)
	if err != nil {
		return "", err
	}
	if !args.lines.IsWhole() {
		return "", errors.New("diff takes no range of lines. Name the file alone")
	}
	room := diff.Room{Limit: maxPatchBytes, CanFetch: true}
	narrowing = append(narrowing, pathspecs(args.Path)...)
	request := diff.Request{Form: form, Pathspecs: narrowing, Room: room}
	if s.review != nil && (form == "" || form == s.review.Request.WrittenForm()) {
		request = s.review.More(narrowing, room)
	}
	made, err := diff.Make(ctx, s.policy, request)
	if err != nil {
		return "", err
	}
	if over := made.OverLimit(); len(over) > 0 {
		return "", fmt.Errorf("the patch of %s has over %s. Use show with a range of lines",
			over[0].Name, text.Size(maxPatchBytes))
	}
	output, start, end := page(made.Text, args.Offset)
	s.seen.AddPage(made, start, end)
	if start > 0 {
		return output, nil
	}
	return fmt.Sprintf("%s\n%s%s", diff.Legend, output, made.Unlisted), nil
}

// page returns whole[start:end], which ends with a line if it can, and how to go on.
func page(whole string, offset count) (output string, start, end int) {
	start = min(int(offset), len(whole))
	end = start + maxOutputBytes
	if start == len(whole) {
		return "[That is past the end.]", start, start
	}
	if end >= len(whole) {
		return whole[start:], start, len(whole)
	}
	if lineEnd := strings.LastIndexByte(whole[start:end], '\n'); lineEnd >= 0 {
		end = start + lineEnd + 1
	}
	for !utf8.RuneStart(whole[end]) {
		end--
	}
	return whole[start:end] + moreAt(end), start, end
}

// Remark returns instructions as they can stand beside a tool's result. Long ones are kept for show.
func (s *Set) Remark(instructions string) string {
	if len(instructions) <= maxRemarkBytes {
		return instructions
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	start := len(s.instructions)
	s.instructions += instructions + "\n"
	return fmt.Sprintf("This file comes with %s of the project's instructions. Read them now with the git tool: "+
		"action show, path %s, offset %d.", text.Size(len(instructions)), instructionsPath, start)
}

func (s *Set) showInstructions(offset count) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	output, _, _ := page(s.instructions, offset)
	return cmp.Or(output, "Nothing.")
}
