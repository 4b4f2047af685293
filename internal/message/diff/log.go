package diff

import (
	"fmt"
	"regexp"
	"strings"

	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/text"
)

const (
	maxCommits = 40
	// maxMessageBytes bounds the message of one commit, and maxLogBytes those of a diff together.
	maxMessageBytes = 4 << 10
	maxLogBytes     = 12 << 10
)

// credit is a line such as "Reviewed-by: Name <address>", which says nothing of the change.
var credit = regexp.MustCompile(`(?i)^[\w-]+-by: .*<.*@.*>$`)

// WriteLog indents the messages, so that none can pass for a part of a diff. Once they have taken
// room bytes, the rest give only their subject.
func WriteLog(out *strings.Builder, commits []git.Commit, room int, heading func(git.Commit) string) {
	for _, commit := range commits {
		message := strings.ToValidUTF8(strings.ReplaceAll(commit.Message, "\r", ""), "\uFFFD")
		subject, body, _ := strings.Cut(secret.Mask(message), "\n")
		fmt.Fprintf(out, "%s %s\n", heading(commit), text.Clip(subject, 300))
		body = strings.TrimSpace(body)
		if limit := min(maxMessageBytes, max(0, room)); len(body) > limit {
			body = text.Head(body, limit) + "…"
		}
		room -= len(body)
		for line := range strings.SplitSeq(body, "\n") {
			if strings.TrimSpace(line) != "" && !credit.MatchString(line) {
				fmt.Fprintf(out, "  %s\n", line)
			}
		}
	}
}

// writeCommits takes one commit more than maxCommits as the sign that there are earlier ones.
func writeCommits(out *strings.Builder, commits []git.Commit, indent string) {
	heading := func(commit git.Commit) string { return indent + commit.ID }
	WriteLog(out, commits[:min(len(commits), maxCommits)], maxLogBytes, heading)
	if len(commits) > maxCommits {
		out.WriteString(indent + "and earlier ones\n")
	}
}
