package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"claudecode-mcp/internal/fault"
)

// Request is a control request. The functions in this file make them.
type Request struct {
	body requestBody
	// into, if set, receives the response.
	into any
}

// requestBody's subtype says which of its fields count.
type requestBody struct {
	Subtype string `json:"subtype"`

	SystemPrompt       []string            `json:"systemPrompt,omitempty"`
	AppendSystemPrompt string              `json:"appendSystemPrompt,omitempty"`
	JSONSchema         json.RawMessage     `json:"jsonSchema,omitempty"`
	Hooks              map[Hook][]matcher  `json:"hooks,omitempty"`
	Servers            []string            `json:"sdkMcpServers,omitempty"`
	Manifests          map[string]manifest `json:"sdkMcpServerManifests,omitempty"`

	Cwd      string        `json:"cwd,omitempty"`
	Model    string        `json:"model,omitempty"`
	Settings *flagSettings `json:"settings,omitempty"`

	CancelQueued bool `json:"cancel_queued,omitempty"`
}

// Setup is what `initialize` tells the CLI.
type Setup struct {
	SystemPrompt string
	// Instructions follow the system prompt.
	Instructions string
	Schema       json.RawMessage
	// Watched are the tools after which the CLI calls back.
	Watched []string
	Tool    *Tool
}

// Greeting is the response to `initialize`.
type Greeting struct {
	Account      Account `json:"account"`
	HooksApplied *bool   `json:"hooks_applied"`
}

// Account is the CLI's word on which credential it uses.
type Account struct {
	APIKeySource string `json:"apiKeySource"`
	TokenSource  string `json:"tokenSource"`
	Subscription string `json:"subscriptionType"`
	Provider     string `json:"apiProvider"`
}

// Initialize must come first, and counts only once.
func Initialize(setup Setup, into *Greeting) Request {
	body := requestBody{
		Subtype:            "initialize",
		AppendSystemPrompt: setup.Instructions,
		JSONSchema:         setup.Schema,
		Hooks:              matchers(setup.Watched),
	}
	if setup.SystemPrompt != "" {
		body.SystemPrompt = []string{setup.SystemPrompt}
	}
	if tool := setup.Tool; tool != nil {
		body.Servers = []string{tool.Server}
		body.Manifests = map[string]manifest{tool.Server: tool.manifest()}
	}
	return Request{body, into}
}

// The requests whose refusal callers tell apart.
const (
	ClaimRequest = "claim_session"
	ModelRequest = "set_model"
)

// Claim wakes a spare.
func Claim(dir string) Request { return Request{body: requestBody{Subtype: ClaimRequest, Cwd: dir}} }

// SetModel does for a spare what --model does for a new process.
func SetModel(model string) Request {
	return Request{body: requestBody{Subtype: ModelRequest, Model: model}}
}

// flagSettings are laid over the user's. A key that is given replaces the same key from before.
type flagSettings struct {
	CacheLifetime string            `json:"promptCacheTtl,omitempty"`
	Effort        string            `json:"effortLevel,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
}

func apply(settings flagSettings) Request {
	return Request{body: requestBody{Subtype: "apply_flag_settings", Settings: &settings}}
}

// SetEffort also beats CLAUDE_CODE_EFFORT_LEVEL in the user's settings, which --effort does not.
func SetEffort(level string) Request {
	return apply(flagSettings{Effort: level, Env: map[string]string{"CLAUDE_CODE_EFFORT_LEVEL": level}})
}

// SetCacheLifetime sets that of the CLI's own marks.
func SetCacheLifetime(lifetime string) Request { return apply(flagSettings{CacheLifetime: lifetime}) }

// Settings are those of all sources, merged.
type Settings struct {
	Effective struct {
		Env map[string]json.RawMessage `json:"env"`
	} `json:"effective"`
	// Sources has the strongest last.
	Sources []struct {
		Name     string `json:"source"`
		Settings struct {
			CacheLifetime string `json:"promptCacheTtl"`
		} `json:"settings"`
	} `json:"sources"`
	Applied struct {
		Model string `json:"model"`
	} `json:"applied"`
}

// GetSettings asks for them.
func GetSettings(into *Settings) Request { return Request{requestBody{Subtype: "get_settings"}, into} }

// UsersLifetime is that of cache marks, if any settings but our own have one.
func (s Settings) UsersLifetime() string {
	lifetime := ""
	for _, source := range s.Sources {
		if source.Name != "flagSettings" {
			lifetime = cmp.Or(source.Settings.CacheLifetime, lifetime)
		}
	}
	return lifetime
}

// Variable is one that the settings define.
func (s Settings) Variable(name string) (value string, set bool) {
	written, set := s.Effective.Env[name]
	return strings.Trim(string(written), `"`), set // It may be written as a number.
}

// Rules are the permission rules in force.
type Rules struct {
	State struct {
		Rules []struct {
			Verdict string `json:"behavior"`
			Source  string `json:"source"`
			Rule    string `json:"rule"`
		} `json:"rules"`
	} `json:"state"`
}

// ListRules asks for them.
func ListRules(into *Rules) Request {
	return Request{requestBody{Subtype: "list_permission_rules"}, into}
}

// Managed lists the organisation's rules with one verdict, such as "deny".
func (r Rules) Managed(verdict string) []string {
	var rules []string
	for _, rule := range r.State.Rules {
		if rule.Source == "policySettings" && rule.Verdict == verdict {
			rules = append(rules, rule.Rule)
		}
	}
	return rules
}

// HookStatus says whether hooks are called.
type HookStatus struct {
	// Bare is set in bare mode, in which none is.
	Bare *struct {
		ExitHint string `json:"exitHint"`
	} `json:"bareMode"`
}

// GetHookStatus asks for it.
func GetHookStatus(into *HookStatus) Request {
	return Request{requestBody{Subtype: "get_hooks_listing"}, into}
}

// Refusal is the CLI's no to a control request.
type Refusal struct {
	Request string
	error
}

func (r Refusal) Unwrap() error { return r.error }

// Exchange sends requests, and waits until the CLI has accepted all of them or the limit has passed.
// Events that come meanwhile go to handle.
func (c *Conn) Exchange(ctx context.Context, limit time.Duration, handle func(Event) error, requests ...Request) error {
	deadline, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	var pending []string
	sent := map[string]Request{}
	for _, request := range requests {
		id, line := c.encodeRequest(request.body)
		c.send(line)
		pending = append(pending, id)
		sent[id] = request
	}
	for len(pending) > 0 {
		event, err := c.Next(deadline)
		if err != nil && deadline.Err() != nil && ctx.Err() == nil {
			return fault.CLIFailed.Errorf("the CLI did not answer the request %q within %v. Check that `claude -p hello` works in the project.",
				sent[pending[0]].body.Subtype, limit)
		}
		if err != nil {
			return err
		}
		if answer, ok := event.(response); ok && slices.Contains(pending, answer.RequestID) {
			pending = slices.DeleteFunc(pending, func(id string) bool { return id == answer.RequestID })
			err = sent[answer.RequestID].receive(answer)
		} else {
			err = handle(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) encodeRequest(body requestBody) (id string, line func(io.Writer)) {
	id = body.Subtype + "-" + strconv.FormatInt(c.requests.Add(1), 10)
	return id, jsonLine(struct {
		Type      string      `json:"type"`
		RequestID string      `json:"request_id"`
		Request   requestBody `json:"request"`
	}{"control_request", id, body})
}

func (r Request) receive(answer response) error {
	subtype := r.body.Subtype
	if answer.Subtype == "error" {
		return Refusal{subtype, fault.CLIFailed.Errorf("the CLI refused the request %q: %s. Run `claudecode-mcp doctor`.", subtype, answer.Error)}
	}
	if r.into == nil {
		return nil
	}
	if err := json.Unmarshal(answer.Body, r.into); err != nil {
		return fmt.Errorf("the CLI's response to %q cannot be read: %w", subtype, err)
	}
	return nil
}
