package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"

	"claudecode-mcp/internal/text"
)

// API stands in for the Messages API on loopback. It sees all that the model would.
type API struct {
	*httptest.Server
	client clientModel

	mu       sync.Mutex
	replies  []Reply
	requests []APIRequest
}

// Reply is the model's next message, or a failure if Status is set.
type Reply struct {
	Blocks []Block
	// Stop is the stop reason, if it is not the usual one. "cut" breaks off the stream.
	Stop string
	// InputTokens is what the API reports, if it is not to be a handful.
	InputTokens int

	Status    int
	ErrorType string
	Message   string
	Header    http.Header

	// Found is looked for in the request. Its first group stands for $1 in the blocks.
	Found *regexp.Regexp

	// together, if set, holds back the copies of a reply until each has been asked for.
	together *sync.WaitGroup

	Hang bool
	// Always keeps the reply from being used up.
	Always bool
}

// Block is text, or a call of Tool with Text as its input.
type Block struct{ Tool, Text string }

// APIRequest is one that the CLI made.
type APIRequest struct {
	Header http.Header `json:"-"`
	Body   []byte      `json:"-"`

	Model    string  `json:"model"`
	System   content `json:"system"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name   string                     `json:"name"`
		Schema map[string]json.RawMessage `json:"input_schema"`
	} `json:"tools"`
}

// content is a list of blocks, for which the API also takes a plain string.
type content []contentBlock

type contentBlock struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	ToolID  string  `json:"tool_use_id"`
	IsError bool    `json:"is_error"`
	Content content `json:"content"`
	Source  struct {
		MediaType string `json:"media_type"`
	} `json:"source"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]contentBlock)(c))
}

// StartAPI answers "ok" until it is given replies.
func StartAPI() *API {
	api := &API{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", api.serve)
	api.Server = httptest.NewServer(api.client.before(mux))
	return api
}

// Env points the real CLI at the stand-in, with a made-up key.
func (a *API) Env() []string {
	return []string{"ANTHROPIC_BASE_URL=" + a.URL, "ANTHROPIC_API_KEY=sk-ant-made-up-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// Add queues replies.
func (a *API) Add(replies ...Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.replies = append(a.replies, replies...)
}

// Reset forgets the requests and the replies, and returns the replies that were left.
func (a *API) Reset() []Reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	left := a.replies
	a.replies, a.requests = nil, nil
	return left
}

// Requests lists those since the last Reset.
func (a *API) Requests() []APIRequest {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

// Stop does not wait for replies that hang.
func (a *API) Stop() {
	a.CloseClientConnections()
	a.Close()
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	request := APIRequest{Header: r.Header, Body: body}
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	reply, number := a.take(request)
	if reply.together != nil {
		reply.together.Done()
		reply.together.Wait()
	}
	if reply.Found != nil {
		reply.Blocks = slices.Clone(reply.Blocks)
		for i, block := range reply.Blocks {
			reply.Blocks[i].Text = string(reply.Found.Expand(nil, []byte(block.Text), body, reply.Found.FindSubmatchIndex(body)))
		}
	}
	if err = cmp.Or(err, request.check()); err != nil {
		reply = Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Message: err.Error()}
	}
	switch {
	case reply.Hang:
		stream(w, request.Model, number, reply)
		<-r.Context().Done()
	case reply.Status == 0:
		stream(w, request.Model, number, reply)
	default:
		maps.Copy(w.Header(), reply.Header)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":%s,"message":%s}}`, text.Quote(reply.ErrorType), text.Quote(reply.Message))
	}
}

func (a *API) take(request APIRequest) (reply Reply, number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests = append(a.requests, request)
	if len(a.replies) == 0 {
		return Reply{Blocks: []Block{{Text: "ok"}}}, len(a.requests)
	}
	if reply = a.replies[0]; !reply.Always {
		a.replies = a.replies[1:]
	}
	return reply, len(a.requests)
}

// check refuses what the real API is reported to refuse in a tool's schema.
func (r APIRequest) check() error {
	for _, tool := range r.Tools {
		if string(tool.Schema["type"]) != `"object"` || tool.Schema["oneOf"] != nil || tool.Schema["anyOf"] != nil || tool.Schema["allOf"] != nil {
			return fmt.Errorf("tool %s: input_schema must be an object, with no oneOf, allOf or anyOf at the top level", tool.Name)
		}
	}
	return nil
}
