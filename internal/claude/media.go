package claude

import (
	"cmp"
	"encoding/base64"
	"strings"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/text"
)

const (
	usualRequestBytes = 32e6
	// overheadBytes allows for the CLI's system prompt and tools.
	overheadBytes = 100e3
)

// requestBytes are the limits of the providers that take less.
var requestBytes = map[string]int{"bedrock": 20e6, "vertex": 30e6}

// checkSize refuses what the provider would. Images do not count, since the CLI shrinks them.
func (s *Session) checkSize(parts []wire.Part) error {
	size := int(overheadBytes)
	for _, part := range parts {
		size += len(part.Text)
		if !part.IsImage() {
			size += base64.StdEncoding.EncodedLen(len(part.Data))
		}
	}
	limit := cmp.Or(requestBytes[s.account.Provider], usualRequestBytes)
	if size <= limit {
		return nil
	}
	return fault.TooLarge.Errorf("with its PDFs encoded the request has %d MB, and this provider takes %d MB. "+
		"%s Send a smaller PDF, or fewer.",
		size/1e6, limit/1e6, s.request.Bulk)
}

// checkDropped fails a call whose attachment the API has refused. The CLI would go on without it.
func (s *Session) checkDropped(failure wire.APIFailure) error {
	if failure.Dropped == "" || len(s.messages) > 0 { // Later on, it is a file that Claude has read.
		return nil
	}
	var names []string
	for _, part := range s.turn.sent {
		if part.MediaType != "" && part.IsImage() == (failure.Dropped == "image") {
			names = append(names, part.Name)
		}
	}
	if len(names) > 1 {
		names[0] = "one of " + names[0]
	}
	cure := "Save it again as PNG or JPEG, or leave it out."
	if failure.Dropped != "image" {
		cure = "It takes no PDF that is damaged or encrypted, and 600 pages at most. " +
			"A model with a small context takes 100 pages in all. Send fewer pages, or use another model."
	}
	return fault.InvalidArgument.Errorf("the API refused %s, so Claude would have answered without it. %s",
		cmp.Or(strings.TrimSpace(text.List(names, ", ", 20)), "an attachment"), cure)
}
