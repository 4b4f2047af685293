package claude

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/wire"
)

// AnswerTool is the tool through which Claude gives a structured answer.
const AnswerTool = "StructuredOutput"

// answer rebuilds what Claude wrote in one turn. The CLI's own result holds only the last block.
type answer struct {
	replies []wire.Reply
	size    int

	// draft is the text of the block that is being streamed, and streaming that block's tool use.
	draft     strings.Builder
	streaming string
	// rawInput is the last call of AnswerTool as the model wrote it, and rawID that call's id.
	rawID    string
	rawInput []byte
}

func (a *answer) observe(event wire.Event) {
	switch event := event.(type) {
	case wire.BlockStart:
		a.draft.Reset()
		a.streaming = event.ToolID
		a.noteUse(event.ToolName, event.ToolID)
	case wire.Delta:
		a.draft.WriteString(event.Text)
		if a.streaming == a.rawID {
			a.rawInput = append(a.rawInput, event.JSON...)
		}
	case wire.Reply:
		a.add(event)
	case wire.Retraction:
		a.replies = slices.DeleteFunc(a.replies, func(reply wire.Reply) bool {
			wholeMessage := event.MessageID != "" && event.MessageID == reply.MessageID
			return wholeMessage || slices.Contains(event.Replies, reply.ID)
		})
	case wire.DraftRejected:
		a.replies = a.replies[:a.finalStart()]
	}
}

func (a *answer) add(reply wire.Reply) {
	if reply.Subagent {
		return
	}
	a.draft.Reset()
	a.replies = append(a.replies, reply)
	a.size += len(reply.Text)
	for _, use := range reply.Uses {
		a.noteUse(use.Name, use.ID) // It may not have been streamed.
	}
}

func (a *answer) noteUse(tool, id string) {
	if tool == AnswerTool && id != a.rawID {
		a.rawID = id
		a.rawInput = nil
	}
}

func (a *answer) tooLarge() bool {
	return max(a.size+a.draft.Len(), len(a.rawInput)) > wire.MaxAnswerBytes
}

// finalStart is the index of the first reply after the last message that used a tool.
func (a *answer) finalStart() int {
	start := 0
	toolMessage := ""
	for i, reply := range a.replies {
		if len(reply.Uses) > 0 {
			toolMessage = reply.MessageID
			start = i + 1
		} else if toolMessage != "" && reply.MessageID == toolMessage {
			start = i + 1
		}
	}
	return start
}

// final is the text since the last tool use.
func (a *answer) final() string {
	var final strings.Builder
	for _, reply := range a.replies[a.finalStart():] {
		final.WriteString(reply.Text)
	}
	return final.String()
}

// earlier is the text before the last tool use, with a blank line where a tool was used.
func (a *answer) earlier() string {
	var earlier strings.Builder
	for _, reply := range a.replies[:a.finalStart()] {
		earlier.WriteString(reply.Text)
		if len(reply.Uses) > 0 && !strings.HasSuffix(earlier.String(), "\n\n") {
			earlier.WriteString("\n\n")
		}
	}
	return strings.TrimSpace(earlier.String())
}

// roundable finds a number that JavaScript may change.
var roundable = regexp.MustCompile(`[\d.]{16}|\d[eE][+-]?\d{3}`)

// json lists the spellings of Claude's last structured answer: the model's own, then the CLI's,
// which may have mended a stringified value. The CLI's never stands in with a rounded number.
func (a *answer) json(result wire.Result) []json.RawMessage {
	var spellings []json.RawMessage
	if len(a.rawInput) > 0 && a.holdsUse(a.rawID) {
		spellings = append(spellings, a.rawInput)
		if roundable.Match(a.rawInput) {
			return spellings
		}
	}
	if parsed := result.StructuredOutput; len(parsed) > 0 && string(parsed) != "null" {
		spellings = append(spellings, parsed)
	}
	return spellings
}

func (a *answer) holdsUse(id string) bool {
	for _, reply := range a.replies {
		if slices.ContainsFunc(reply.Uses, func(use wire.ToolUse) bool { return use.ID == id }) {
			return true
		}
	}
	return false
}
