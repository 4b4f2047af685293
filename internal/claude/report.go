package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/text"
)

// Usage is what a call spent, over all its turns.
type Usage struct {
	Model        string  `json:"model"`
	DurationMS   int64   `json:"duration_ms"`
	Turns        int     `json:"turns"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
	Warm         bool    `json:"warm"`
}

// report follows what Claude does, for the caller's progress and notes.
type report struct {
	gate     *gate
	progress func(string)

	usage   Usage
	actions []*action
	byID    map[string]*action
	remarks []string
}

// action is a tool use and what became of it.
type action struct {
	use            toolUse
	done, failed   bool
	deniedByTheCLI bool
}

var activities = map[string]string{
	"Read": "Reading", "Grep": "Searching for", "Glob": "Listing", "Edit": "Editing", "Write": "Writing",
	"NotebookEdit": "Editing", "Bash": "Running", "WebFetch": "Fetching", "WebSearch": "Searching the web for",
}

var streamActivities = map[string]string{"thinking": "Thinking", "text": "Writing"}

func (r *report) observe(e *Event) {
	switch {
	case e.Type == "stream_event":
		if activity, ok := streamActivities[e.Stream.Block.Type]; ok {
			r.progress(activity)
		}
	case e.APIError == "media_removed":
		r.remark("The API could not process an attached image or PDF. It was dropped, and Claude answered without it.")
	case e.Type == "assistant" || e.Type == "user":
		r.observeMessage(e)
	case e.Type == "result":
		r.observeResult(e)
	case e.Subtype == "init":
		r.usage.Model = e.Model
	case e.Subtype == "permission_denied":
		r.action(e.ToolUseID).deniedByTheCLI = true
	case e.Subtype == "compact_boundary":
		r.remark("The conversation outgrew the model's context, so the CLI replaced its start by a summary. Details may be lost.")
	case e.Subtype == "api_retry":
		cause := "API error"
		if e.Error == "rate_limit" {
			cause = "Rate limited"
		}
		delay := time.Duration(e.RetryDelayMS) * time.Millisecond
		r.progress(fmt.Sprintf("%s, retry %d of %d in %.0f s", cause, e.Attempt, e.MaxRetries, max(1, delay.Seconds())))
	}
}

func (r *report) observeMessage(e *Event) {
	if e.Type == "assistant" && e.Parent == "" && !e.IsAPIError {
		r.usage.Model = cmp.Or(e.Message.Model, r.usage.Model)
	}
	for _, b := range e.Message.Content {
		switch {
		case b.Type == "tool_use" && b.Name != AnswerTool:
			use := toolUse{Tool: b.Name, Input: b.Input}
			r.action(b.ID).use = use
			r.progress(strings.TrimSpace(cmp.Or(activities[b.Name], "Using "+b.Name) + " " + use.subject(r.gate.policy)))
		case b.Type == "tool_result":
			action := r.action(b.ToolUseID)
			action.done, action.failed = true, b.IsError
		}
	}
}

// observeResult allows for the CLI adding up cost and tokens over its turns, but not their number.
func (r *report) observeResult(e *Event) {
	r.usage.Turns += e.Turns
	r.usage.CostUSD, r.usage.InputTokens, r.usage.OutputTokens = e.CostUSD, 0, 0
	for _, tokens := range e.ModelUsage {
		r.usage.InputTokens += tokens.Input + tokens.CacheRead + tokens.CacheCreation
		r.usage.OutputTokens += tokens.Output
	}
	for _, denial := range e.Denials {
		r.action(denial.ToolUseID).deniedByTheCLI = true
	}
}

func (r *report) action(id string) *action {
	if r.byID[id] == nil {
		r.byID[id] = &action{}
		r.actions = append(r.actions, r.byID[id])
	}
	return r.byID[id]
}

func (r *report) remark(note string) { r.remarks = appendNew(r.remarks, note) }

func (r *report) notes() []string {
	var denied, changed, unfinished []string
	for _, a := range r.actions {
		if a.use.Tool == "" || a.done && !a.failed && !slices.Contains(writingTools, a.use.Tool) {
			continue
		}
		subject := a.use.subject(r.gate.policy)
		// Judged again, since the CLI refuses a tool that it lacks without asking the gate.
		switch why := r.gate.judge(a.use); {
		case a.done && !a.failed:
			changed = appendNew(changed, subject)
		case why != nil:
			denied = appendNew(denied, fmt.Sprintf("%s %s (%v)", a.use.Tool, subject, why))
		case a.deniedByTheCLI:
			denied = appendNew(denied, fmt.Sprintf("%s %s (by the Claude settings)", a.use.Tool, subject))
		case !a.done && slices.Contains(writingTools, a.use.Tool):
			unfinished = appendNew(unfinished, subject)
		}
	}
	var notes []string
	if len(denied) > 0 {
		notes = append(notes, "Denied: "+text.List(denied, "; ", 30))
	}
	if len(changed) > 0 {
		notes = append(notes, "Changed: "+strings.Join(changed, ", "))
	}
	if len(unfinished) > 0 {
		notes = append(notes, "Perhaps changed, as the call ended during the edit: "+strings.Join(unfinished, ", "))
	}
	return append(notes, r.remarks...)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
