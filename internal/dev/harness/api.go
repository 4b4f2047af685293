package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"time"

	"claudecode-mcp/internal/text"
)

// API stands in for the Messages API on loopback. It sees all that the model would.
type API struct {
	*httptest.Server
	client clientModel

	mu       sync.Mutex
	replies  []Reply
	requests []APIRequest
	// cache is nil unless usage is reported as the API would.
	cache cache
	// refused holds what the stand-in has refused of its own accord.
	refused []string
}

// Reply is the model's next message, or a failure if Status is set.
type Reply struct {
	Blocks []Block
	// Stop is the stop reason, if it is not the usual one. "cut" breaks off the stream.
	Stop string
	// Model answers in the place of the one that was asked.
	Model string
	// InputTokens is what the API reports, if it is not to be a handful.
	InputTokens int

	Status    int
	ErrorType string
	Message   string
	Header    http.Header

	// If limits the reply to the requests that match. Others get "ok".
	If *regexp.Regexp
	// Found is looked for in the request. Its first group stands for $1 in the blocks.
	Found *regexp.Regexp

	// together, if set, holds back the copies of a reply until each has been asked for.
	together *sync.WaitGroup

	// Latency is the time until the response begins.
	Latency time.Duration

	Hang bool
	// Always keeps the reply from being used up.
	Always bool
}

// Block is text, or a call of Tool with Text as its input.
type Block struct{ Tool, Text string }

// APIRequest is one that the CLI made.
type APIRequest struct {
	Header  http.Header `json:"-"`
	Body    []byte      `json:"-"`
	Path    string      `json:"-"`
	Bill    Bill        `json:"-"`
	Arrived time.Time   `json:"-"`

	Model    string       `json:"model"`
	System   content      `json:"system"`
	Messages []apiMessage `json:"messages"`
	Tools    []apiTool    `json:"tools"`
}

type apiMessage struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

type apiTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
	Mark        *mark           `json:"cache_control"`
}

// content is a list of blocks, for which the API also takes a plain string.
type content []contentBlock

type contentBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ToolID  string          `json:"tool_use_id"`
	IsError bool            `json:"is_error"`
	Content content         `json:"content"`
	Input   json.RawMessage `json:"input"`
	Mark    *mark           `json:"cache_control"`
	Source  struct {
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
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
	for _, path := range []string{"/v1/messages", "/model/", "/projects/"} { // Anthropic's, Bedrock's and Vertex's.
		mux.HandleFunc("POST "+path, api.serve)
	}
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

// StartBilling empties the cache, and from now on reports usage as the API would.
func (a *API) StartBilling() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cache = cache{}
}

// TakeRefused lists the rules that requests have broken since it was last called.
func (a *API) TakeRefused() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	refused := a.refused
	a.refused = nil
	return refused
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil { // The CLI was stopped.
		return
	}
	request := APIRequest{Header: r.Header, Body: body, Path: r.URL.Path, Arrived: time.Now()}
	if err := json.Unmarshal(body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, number := a.take(&request)
	if reply.together != nil {
		reply.together.Done()
		reply.together.Wait()
	}
	if reply.Status != 0 {
		maps.Copy(w.Header(), reply.Header)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":%s,"message":%s}}`, text.Quote(reply.ErrorType), text.Quote(reply.Message))
		return
	}
	time.Sleep(reply.Latency)
	a.beginResponse(request)
	stream(w, request, number, reply.filledFrom(body))
	if reply.Hang {
		<-r.Context().Done()
	}
}

func (r Reply) filledFrom(body []byte) Reply {
	if r.Found == nil {
		return r
	}
	r.Blocks = slices.Clone(r.Blocks)
	for i, block := range r.Blocks {
		r.Blocks[i].Text = string(r.Found.Expand(nil, []byte(block.Text), body, r.Found.FindSubmatchIndex(body)))
	}
	return r
}

// take bills a request and picks its reply. One that breaks a rule uses up none.
func (a *API) take(request *APIRequest) (reply Reply, number int) {
	refusal := request.refusal()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.cache != nil && refusal == nil {
		request.Bill = a.cache.bill(request.prefixes())
	}
	a.requests = append(a.requests, *request)
	if refusal != nil {
		a.refused = append(a.refused, refusal.Message)
		return *refusal, len(a.requests)
	}
	if len(a.replies) == 0 || a.replies[0].If != nil && !a.replies[0].If.Match(request.Body) {
		return Reply{Blocks: []Block{{Text: "ok"}}}, len(a.requests)
	}
	reply = a.replies[0]
	if !reply.Always {
		a.replies = a.replies[1:]
	}
	return reply, len(a.requests)
}

func (a *API) beginResponse(request APIRequest) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.cache != nil {
		a.cache.write(request.prefixes())
	}
}
