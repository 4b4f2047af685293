package harness

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"claudecode-mcp/internal/text"

	"github.com/rogpeppe/go-internal/testscript"
)

// clientTask is in the prompt of a real MCP client. Claude Code and opencode use the same API as our
// CLI does, and this tells their requests apart.
const clientTask = "CLIENT-TASK"

// clientModel is the model of a real MCP client. It makes the scripted calls, one a turn.
type clientModel struct {
	mu       sync.Mutex
	calls    []Block
	turns    int
	lastTool string
	// waits counts its calls with a ticket. Each adds the ticket to the chat once more.
	waits int
	// latest is the body of its last request that offered tools.
	latest string
}

// client TOOL INPUT
func (s *scenario) client(ts *testscript.TestScript, _ bool, args []string) {
	m := &s.api.client
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = append(m.calls, Block{args[0], s.value(ts, args[1])})
}

func (m *clientModel) seen() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// before serves a client's requests, in the dialect of their path, and hands on all others.
func (m *clientModel) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A request that is cut off fails further on.
		r.Body = io.NopCloser(bytes.NewReader(body))
		dialect := map[string]func(http.ResponseWriter, Block, int){
			"messages": messagesReply, "responses": responsesReply, "streamGenerateContent": geminiReply,
		}[r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]]
		if dialect == nil || !bytes.Contains(body, []byte(clientTask)) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		block, turn := m.next(string(body))
		dialect(w, block, turn)
	})
}

// next gives no call to a request without our tools, such as one for the chat's title.
func (m *clientModel) next(body string) (Block, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns++
	done := Block{Text: "Done."}
	if !strings.Contains(body, "claude_prompt") {
		return done, m.turns
	}
	m.latest = body
	// As a model does, it follows each still_running with the prompt that this names.
	if tickets := ticketPrompt.FindAllString(body, -1); len(tickets) > 2*m.waits {
		m.waits++
		return Block{m.lastTool, fmt.Sprintf(`{"prompt":%q}`, tickets[0])}, m.turns
	}
	if len(m.calls) == 0 {
		return done, m.turns
	}
	block := m.calls[0]
	m.calls = m.calls[1:]
	m.lastTool = block.Tool
	return block, m.turns
}

func messagesReply(w http.ResponseWriter, b Block, turn int) {
	stream(w, APIRequest{Model: "claude-sonnet-5-5"}, turn, Reply{Blocks: []Block{b}})
}

// responsesReply speaks OpenAI's Responses API. Codex's own tool takes JavaScript, and one named
// "namespace.name" takes JSON.
func responsesReply(w http.ResponseWriter, b Block, turn int) {
	item := fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, text.Quote(b.Text))
	if b.Tool != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":%s,"input":%s}`, turn, text.Quote(b.Tool), text.Quote(b.Text))
	}
	if namespace, name, isFunction := strings.Cut(b.Tool, "."); isFunction {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","namespace":%q,"name":%q,"arguments":%s}`, turn, namespace, name, text.Quote(b.Text))
	}
	fmt.Fprintf(w, "data: {\"type\":\"response.output_item.done\",\"item\":%s}\n\n", item)
	fmt.Fprintf(w, "data: {\"type\":\"response.completed\",\"response\":{\"id\":\"resp_%d\"}}\n\n", turn)
}

func geminiReply(w http.ResponseWriter, b Block, _ int) {
	part := fmt.Sprintf(`{"text":%s}`, text.Quote(b.Text))
	if b.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%s,"args":%s}}`, text.Quote(b.Tool), b.Text)
	}
	fmt.Fprintf(w, "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[%s]},\"finishReason\":\"STOP\"}]}\n\n", part)
}
