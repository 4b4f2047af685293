package claude

import (
	"encoding/json"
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
	// rawInput is the last call of AnswerTool, as the model wrote it and as the CLI parsed it.
	rawID       string
	rawInput    []byte
	parsedID    string
	parsedInput json.RawMessage
}

// piece is a block of text or, if tool is set, the place of a tool use.
type piece struct {
	event, message string
	text           string
	tool           bool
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
			a.pieces = append(a.pieces, piece{e.UUID, e.Message.ID, b.Text, b.Type == "tool_use"})
			a.size += len(b.Text)
		}
		if b.Name == AnswerTool {
			a.parsedID, a.parsedInput = b.ID, b.Input
		}
	}
}

func (a *answer) tooLarge() bool {
	return max(a.size+a.draft.Len(), len(a.rawInput), len(a.parsedInput)) > maxAnswerBytes
}

// finalStart is the index of the first piece after the last message that used a tool.
func (a *answer) finalStart() int {
	start := 0
	for i, p := range a.pieces {
		if p.tool || i == start && i > 0 && p.message == a.pieces[i-1].message {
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
		if p.tool && i > 0 && !a.pieces[i-1].tool {
			earlier.WriteString("\n\n")
		}
	}
	return strings.TrimSpace(earlier.String())
}

// json lists the spellings of Claude's last structured answer, the most faithful first. The CLI's
// own has large integers rounded and numeric keys sorted, but may have mended a stringified value.
func (a *answer) json(result *Event) []json.RawMessage {
	var spellings []json.RawMessage
	if a.rawID == a.parsedID && json.Valid(a.rawInput) {
		spellings = append(spellings, a.rawInput)
	}
	for _, parsed := range []json.RawMessage{result.StructuredOutput, a.parsedInput} {
		if len(parsed) > 0 && string(parsed) != "null" {
			return append(spellings, parsed)
		}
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
