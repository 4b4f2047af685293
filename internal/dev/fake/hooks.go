package fake

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"
)

// Use is a tool use of the model's. The fake runs no tool, but asks the hooks as the real CLI does.
type Use struct {
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
	// Result is what the model is told if the use is admitted.
	Result string `json:"result,omitempty"`
}

// Outcome is what the model would be told of a use.
type Outcome struct {
	Denied bool   `json:"denied"`
	Text   string `json:"text"`
}

type matcher struct {
	CallbackIDs []string `json:"hookCallbackIds"`
	OnFailure   string   `json:"onFailure"`
}

type hookInput struct {
	Event string          `json:"hook_event_name"`
	Cwd   string          `json:"cwd"`
	ID    string          `json:"tool_use_id,omitempty"`
	Tool  string          `json:"tool_name,omitempty"`
	Input json.RawMessage `json:"tool_input,omitempty"`
}

type hookOutput struct {
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
	Context  string `json:"additionalContext"`
}

// callHook asks the callback that `initialize` has registered for an event, if there is one.
func (c *cli) callHook(input hookInput) (hookOutput, error) {
	matchers := c.hooks[input.Event]
	if len(matchers) == 0 || len(matchers[0].CallbackIDs) == 0 || c.setup.Bare {
		return hookOutput{}, nil
	}
	input.Cwd, _ = os.Getwd()
	encoded, err := text.JSON(input)
	if err != nil {
		return hookOutput{}, err
	}
	id := c.newID("hook")
	fmt.Printf(`{"type":"control_request","request_id":%q,"request":{"subtype":"hook_callback","callback_id":%q,"input":%s}}`+"\n",
		id, matchers[0].CallbackIDs[0], encoded)

	answer, err := c.awaitResponse(id)
	if err != nil {
		return hookOutput{}, err
	}
	var body struct {
		Output hookOutput `json:"hookSpecificOutput"`
	}
	failed := answer.Response.Subtype != "success" || json.Unmarshal(answer.Response.Body, &body) != nil
	if failed && matchers[0].OnFailure == "block" {
		return hookOutput{Decision: "deny", Reason: "The callback failed."}, nil
	}
	return body.Output, nil
}

func (c *cli) awaitResponse(id string) (event, error) {
	for {
		e, err := c.next()
		if err != nil || e.Response.RequestID == id {
			return e, err
		}
		if e.Type == "control_request" {
			c.respond(e)
		}
	}
}

func (c *cli) newID(kind string) string {
	c.ids++
	return fmt.Sprintf("%s_fake_%d", kind, c.ids)
}

// use prints the events of a tool use, and records its outcome.
func (c *cli) use(use Use) error {
	id := c.newID("toolu")
	fmt.Printf(`{"type":"assistant","message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`+"\n",
		c.newID("msg"), id, use.Tool, use.Input)
	outcome, err := c.outcome(id, use)
	if err != nil {
		return err
	}
	if err := c.run.write("outcomes.jsonl", os.O_APPEND, outcome); err != nil {
		return err
	}
	fmt.Printf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":%t,"content":%s}]}}`+"\n",
		id, outcome.Denied, text.Quote(outcome.Text))
	return nil
}

func (c *cli) outcome(id string, use Use) (Outcome, error) {
	input := hookInput{Event: "PreToolUse", ID: id, Tool: use.Tool, Input: use.Input}
	before, err := c.callHook(input)
	if err != nil || before.Decision == "deny" {
		return Outcome{Denied: true, Text: before.Reason}, err
	}
	outcome := Outcome{Text: use.Result}
	if server, ok := strings.CutPrefix(use.Tool, "mcp__"); ok {
		outcome, err = c.callServer(server, use.Input)
	}
	outcome.Text += before.Context
	return outcome, err
}

// callServer uses a tool, named as "server__tool", that `initialize` has offered.
func (c *cli) callServer(name string, input json.RawMessage) (Outcome, error) {
	server, tool, _ := strings.Cut(name, "__")
	if !slices.Contains(c.servers, server) {
		return Outcome{Denied: true, Text: "No such tool available"}, nil
	}
	id := c.newID("mcp")
	fmt.Printf(`{"type":"control_request","request_id":%q,"request":{"subtype":"mcp_message","server_name":%q,`+
		`"message":{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}}}`+"\n", id, server, tool, input)
	answer, err := c.awaitResponse(id)
	if err != nil {
		return Outcome{}, err
	}
	var body struct {
		Response struct {
			Result struct {
				IsError bool `json:"isError"`
				Content [1]struct {
					Text string `json:"text"`
				} `json:"content"`
			} `json:"result"`
		} `json:"mcp_response"`
	}
	err = json.Unmarshal(answer.Response.Body, &body)
	return Outcome{Denied: body.Response.Result.IsError, Text: body.Response.Result.Content[0].Text}, err
}
