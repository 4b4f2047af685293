package harness

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"claudecode-mcp/internal/text"
)

// deltaRunes is small enough that a long answer arrives in many pieces.
const deltaRunes = 1000

// stream writes a reply as server-sent events. One that hangs stops in its last block.
func stream(w http.ResponseWriter, request APIRequest, number int, reply Reply) {
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "text/event-stream")
	defer http.NewResponseController(w).Flush()
	send := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(format, args...))
	}
	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":{%s,"output_tokens":1}}`,
		number, text.Quote(cmp.Or(reply.Model, request.Model)), inputUsage(request.Bill, reply))
	stop := "end_turn"
	for i, block := range reply.Blocks {
		start, delta := `{"type":"text","text":""}`, `"text_delta","text"`
		if block.Tool != "" {
			start = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%03d_%03d","name":%s,"input":{}}`, number, i, text.Quote(block.Tool))
			delta, stop = `"input_json_delta","partial_json"`, "tool_use"
		}
		send("content_block_start", `,"index":%d,"content_block":%s`, i, start)
		for piece := range slices.Chunk([]rune(block.Text), deltaRunes) {
			send("content_block_delta", `,"index":%d,"delta":{"type":%s:%s}`, i, delta, text.Quote(string(piece)))
		}
		if !reply.Hang || i < len(reply.Blocks)-1 {
			send("content_block_stop", `,"index":%d`, i)
		}
	}
	if reply.Stop == "cut" {
		send("error", `,"error":{"type":"overloaded_error","message":"Overloaded"}`)
	} else if !reply.Hang {
		send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":5}`, cmp.Or(reply.Stop, stop))
		send("message_stop", "")
	}
}

// inputUsage is a fixed handful for a request that has no bill, so that recordings stay the same.
func inputUsage(bill Bill, reply Reply) string {
	if bill.Written == nil {
		return fmt.Sprintf(`"input_tokens":%d,"cache_read_input_tokens":20`, cmp.Or(reply.InputTokens, 10))
	}
	short, long := bill.Written["5m"], bill.Written["1h"]
	return fmt.Sprintf(`"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d}`, bill.Plain, bill.Read, short+long, short, long)
}
