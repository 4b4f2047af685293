package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/text/jsontree"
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

// json lists the spellings of Claude's last structured answer: as the model wrote it, and then mended.
// The CLI's own copy rounds numbers and drops keys, so it counts only if nothing was streamed.
func (a *answer) json(result wire.Result) []json.RawMessage {
	theirs := result.StructuredOutput
	if len(a.rawInput) > 0 && a.holdsUse(a.rawID) {
		return []json.RawMessage{a.rawInput, mended(a.rawInput, theirs)}
	}
	if len(theirs) > 0 && string(theirs) != "null" {
		return []json.RawMessage{theirs}
	}
	return nil
}

// mended returns written, with each top-level string parsed as JSON that the CLI has parsed in theirs.
func mended(written, theirs json.RawMessage) json.RawMessage {
	var parsed map[string]json.RawMessage
	answer, err := hujson.Parse(written)
	object, isObject := answer.Value.(*hujson.Object)
	if err != nil || !isObject || json.Unmarshal(theirs, &parsed) != nil {
		return written
	}
	for i, member := range object.Members {
		value, _ := member.Value.Value.(hujson.Literal)
		their := parsed[jsontree.Name(member)]
		if value.Kind() == '"' && len(their) > 0 && their[0] != '"' && json.Valid([]byte(value.String())) {
			object.Members[i].Value.Value = hujson.Literal(value.String())
		}
	}
	return answer.Pack()
}

func (a *answer) holdsUse(id string) bool {
	for _, reply := range a.replies {
		if slices.ContainsFunc(reply.Uses, func(use wire.ToolUse) bool { return use.ID == id }) {
			return true
		}
	}
	return false
}
