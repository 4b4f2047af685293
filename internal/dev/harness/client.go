package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/claude"
)

// patience bounds every wait, so that a fault fails a test and does not hang it.
var patience = time.Minute

// Client is an MCP client that also watches for breaches of the protocol.
type Client struct {
	// Strays gets the lines that answer no request of ours.
	Strays chan string

	in      io.WriteCloser
	version string
	ended   chan struct{}
	writing sync.Mutex

	mu       sync.Mutex
	lastID   int
	requests map[string]*Request
	breaches []error
}

// Request is one that has been sent.
type Request struct {
	// Line is the request as it was written.
	Line string

	client    *Client
	id        string
	answered  chan struct{}
	response  Response
	progress  []string
	cancelled bool
}

// Response is a JSON-RPC response, with the fields of a tool's result.
type Response struct {
	Line   string          `json:"-"`
	ID     json.RawMessage `json:"id"`
	Error  json.RawMessage `json:"error"`
	Result struct {
		IsError bool `json:"isError"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		Meta struct {
			Run *claude.Usage `json:"claudecode-mcp/run"`
		} `json:"_meta"`
	} `json:"result"`
}

// Text is content[i], or "".
func (r Response) Text(i int) string {
	if i >= len(r.Result.Content) {
		return ""
	}
	return r.Result.Content[i].Text
}

// Failed reports whether it is an error of the protocol or of the tool.
func (r Response) Failed() bool { return r.Error != nil || r.Result.IsError }

// Params are those of any request that we send.
type Params struct {
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	RequestID json.RawMessage `json:"requestId,omitempty"`

	Version      string              `json:"protocolVersion,omitempty"`
	Capabilities *struct{}           `json:"capabilities,omitempty"`
	Info         *mcp.Implementation `json:"clientInfo,omitempty"`

	Meta struct {
		ProgressToken json.RawMessage     `json:"progressToken,omitempty"`
		Version       string              `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
		Capabilities  *struct{}           `json:"io.modelcontextprotocol/clientCapabilities,omitempty"`
		Info          *mcp.Implementation `json:"io.modelcontextprotocol/clientInfo,omitempty"`
	} `json:"_meta,omitzero"`
}

var clientInfo = &mcp.Implementation{Name: "harness", Version: "1"}

// Connect opens a conversation in a version of the protocol, and returns the server's greeting.
func Connect(in io.WriteCloser, out io.Reader, version string) (*Client, Response, error) {
	c := &Client{Strays: make(chan string, 100), in: in, version: version, ended: make(chan struct{}), requests: map[string]*Request{}}
	go c.read(out)
	if c.modern() {
		greeting, err := c.Send("server/discover", Params{}).Await()
		return c, greeting, err
	}
	greeting, err := c.Send("initialize", Params{Version: version, Capabilities: &struct{}{}, Info: clientInfo}).Await()
	c.write(nil, "notifications/initialized", Params{})
	return c, greeting, err
}

func (c *Client) modern() bool { return c.version >= mcp.ProtocolVersion20260728 }

// Call sends tools/call.
func (c *Client) Call(tool string, arguments json.RawMessage) *Request {
	return c.Send("tools/call", Params{Name: tool, Arguments: arguments})
}

// Send does not wait for the response. A tool call asks for progress.
func (c *Client) Send(method string, params Params) *Request {
	c.mu.Lock()
	c.lastID++
	r := &Request{client: c, id: strconv.Itoa(c.lastID), answered: make(chan struct{})}
	c.requests[r.id] = r
	c.mu.Unlock()
	if method == "tools/call" {
		params.Meta.ProgressToken = json.RawMessage(r.id)
	}
	if c.modern() {
		params.Meta.Version, params.Meta.Capabilities, params.Meta.Info = c.version, &struct{}{}, clientInfo
	}
	r.Line = c.write(json.RawMessage(r.id), method, params)
	return r
}

func (c *Client) write(id json.RawMessage, method string, params Params) string {
	line, err := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  Params          `json:"params"`
	}{"2.0", id, method, params})
	if err != nil {
		panic(err) // The test's own arguments are not JSON.
	}
	c.WriteLine(strings.NewReader(string(line)))
	return string(line)
}

// WriteLine sends anything. If the server has gone, that shows when a response is awaited.
func (c *Client) WriteLine(content io.Reader) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = io.Copy(c.in, io.MultiReader(content, strings.NewReader("\n")))
}

func (c *Client) read(out io.Reader) {
	defer close(c.ended)
	for reader := bufio.NewReaderSize(out, 1<<16); ; {
		line, err := reader.ReadString('\n')
		if err != nil {
			return
		}
		c.mu.Lock()
		if err := c.receive(strings.TrimSpace(line)); err != nil {
			c.breaches = append(c.breaches, fmt.Errorf("%w: %.300s", err, line))
		}
		c.mu.Unlock()
	}
}

func (c *Client) receive(line string) error {
	var message struct {
		Response
		Version string `json:"jsonrpc"`
		Params  struct {
			Token    json.RawMessage `json:"progressToken"`
			Progress int             `json:"progress"`
			Message  string          `json:"message"`
		} `json:"params"`
	}
	if c.version == "2025-03-26" && strings.HasPrefix(line, "[") && json.Valid([]byte(line)) {
		c.Strays <- line
		return nil
	}
	if json.Unmarshal([]byte(line), &message) != nil || message.Version != "2.0" || string(message.ID) == "null" {
		return errors.New("stdout holds a line that is not JSON-RPC")
	}
	switch r := c.requests[string(message.ID)+string(message.Params.Token)]; {
	case r == nil && message.Params.Token != nil:
		return errors.New("progress comes after the response")
	case r == nil:
		c.Strays <- line
	case message.Params.Token != nil:
		r.progress = append(r.progress, message.Params.Message)
		if message.Params.Progress != len(r.progress) {
			return errors.New("progress is out of order")
		}
	case r.cancelled:
		return errors.New("a cancelled call gets a response")
	default:
		r.response, r.response.Line = message.Response, line
		delete(c.requests, r.id)
		close(r.answered)
	}
	return nil
}

// Breaches are those seen so far.
func (c *Client) Breaches() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(c.breaches...)
}

// Await waits for the response.
func (r *Request) Await() (Response, error) {
	select {
	case <-r.answered:
	case <-r.client.ended:
	case <-time.After(patience):
	}
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	if r.response.Line == "" {
		return Response{}, fmt.Errorf("no response to %.200s", r.Line)
	}
	return r.response, nil
}

// Cancel returns once the server has seen the cancellation. A response after that is a breach.
func (r *Request) Cancel() error {
	r.client.write(nil, "notifications/cancelled", Params{RequestID: json.RawMessage(r.id)})
	_, err := r.client.Send("tools/list", Params{}).Await()
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	r.cancelled = true
	return err
}

// Progress lists the messages so far.
func (r *Request) Progress() []string {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	return append([]string{}, r.progress...)
}
