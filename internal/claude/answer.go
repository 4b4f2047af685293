package claude

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

const maxAnswerBytes = 16 << 20

// answer rebuilds what Claude wrote in one turn. The CLI's own result holds only the last block.
type answer struct {
	pieces []piece
	size   int

	// The block that is being streamed.
	draft  strings.Builder
	toolID string
	// rawInput is the last call of AnswerTool as the model wrote it, and rawID that call's id.
	rawID    string
	rawInput []byte
}

// piece is a block of text or, if tool is set, the id and place of a tool use.
type piece struct {
	event, message string
	text           string
	tool           string
}

func (a *answer) observe(e *Event) {
	if len(e.Supersedes)+len(e.Retracted) > 0 || e.RefusedMessageID != "" {
		a.pieces = slices.DeleteFunc(a.pieces, func(p piece) bool {
			return slices.Contains(e.Supersedes, p.event) || slices.Contains(e.Retracted, p.event) ||
				p.message == e.RefusedMessageID && p.message != ""
		})
	}
	switch {
	case e.Parent != "":
	case e.Type == "stream_event":
		a.observeStream(e)
	case e.Type == "assistant" && !e.IsAPIError:
		a.observeMessage(e)
	case e.Type == "user" && e.IsSynthetic && strings.HasPrefix(textOf(e), "Stop hook feedback"):
		a.pieces = a.pieces[:a.finalStart()]
	}
}

func (a *answer) observeStream(e *Event) {
	if e.Stream.Type == "content_block_start" {
		a.draft.Reset()
		if a.toolID = e.Stream.Block.ID; e.Stream.Block.Name == AnswerTool {
			a.rawID, a.rawInput = a.toolID, nil
		}
	}
	a.draft.WriteString(e.Stream.Delta.Text)
	if a.toolID == a.rawID {
		a.rawInput = append(a.rawInput, e.Stream.Delta.PartialJSON...)
	}
}

func (a *answer) observeMessage(e *Event) {
	a.draft.Reset()
	for _, b := range e.Message.Content {
		if b.Type == "text" || b.Type == "tool_use" {
			a.pieces = append(a.pieces, piece{e.UUID, e.Message.ID, b.Text, b.ID})
			a.size += len(b.Text)
		}
		if b.Name == AnswerTool && b.ID != a.rawID { // It was not streamed.
			a.rawID, a.rawInput = b.ID, nil
		}
	}
}

func (a *answer) tooLarge() bool {
	return max(a.size+a.draft.Len(), len(a.rawInput)) > maxAnswerBytes
}

// finalStart is the index of the first piece after the last message that used a tool.
func (a *answer) finalStart() int {
	start := 0
	for i, p := range a.pieces {
		if p.tool != "" || i == start && i > 0 && p.message == a.pieces[i-1].message {
			start = i + 1
		}
	}
	return start
}

// final is the text since the last tool use.
func (a *answer) final() string {
	var final strings.Builder
	for _, p := range a.pieces[a.finalStart():] {
		final.WriteString(p.text)
	}
	return final.String()
}

// earlier is the text before the last tool use, with a blank line for each use.
func (a *answer) earlier() string {
	var earlier strings.Builder
	for i, p := range a.pieces[:a.finalStart()] {
		earlier.WriteString(p.text)
		if p.tool != "" && i > 0 && a.pieces[i-1].tool == "" {
			earlier.WriteString("\n\n")
		}
	}
	return strings.TrimSpace(earlier.String())
}

// roundable finds a number that JavaScript may change.
var roundable = regexp.MustCompile(`[\d.]{16}|\d[eE][+-]?\d{3}`)

// json lists the spellings of Claude's last structured answer: the model's own, then the CLI's,
// which may have mended a stringified value. The CLI's never stands in with a rounded number.
func (a *answer) json(result *Event) []json.RawMessage {
	var spellings []json.RawMessage
	if len(a.rawInput) > 0 && slices.ContainsFunc(a.pieces, func(p piece) bool { return p.tool == a.rawID }) {
		spellings = append(spellings, a.rawInput)
	}
	if parsed := result.StructuredOutput; len(parsed) > 0 && string(parsed) != "null" && (spellings == nil || !roundable.Match(a.rawInput)) {
		spellings = append(spellings, parsed)
	}
	return spellings
}

func textOf(e *Event) string {
	var all strings.Builder
	for _, b := range e.Message.Content {
		all.WriteString(b.Text)
	}
	return all.String()
}
