package fake

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"claudecode-mcp/internal/text"
)

// A plain answer is played from a recording in which the model said one of these.
const (
	answerPlaceholder = `"{{answer}}"`
	jsonPlaceholder   = `{"{{json}}":0}`
)

// Recordings hold the real CLI's stdout, with ids, times and paths normalised.
//
//go:embed recordings/*.jsonl
var Recordings embed.FS

// event is as much of a line, in either direction, as the fake needs.
type event struct {
	Type        string `json:"type"`
	ShouldQuery *bool  `json:"shouldQuery"`
	RequestID   string `json:"request_id"`
	Request     struct {
		Subtype    string               `json:"subtype"`
		Model      string               `json:"model"`
		JSONSchema json.RawMessage      `json:"jsonSchema"`
		Hooks      map[string][]matcher `json:"hooks"`
		Servers    []string             `json:"sdkMcpServers"`
		Input      hookInput            `json:"input"`
	} `json:"request"`
	Response struct {
		Subtype   string          `json:"subtype"`
		RequestID string          `json:"request_id"`
		Body      json.RawMessage `json:"response"`
	} `json:"response"`
	Message struct {
		Model   string `json:"model"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`
	// prompt is the last text of a user message.
	prompt string
}

// parseInput also takes a user message whose content is a plain string.
func parseInput(line []byte) (e event, err error) {
	if err = json.Unmarshal(line, &e); err != nil {
		var plain struct {
			Message struct {
				Content string `json:"content"`
			} `json:"message"`
		}
		err = json.Unmarshal(line, &plain)
		e.prompt = plain.Message.Content
		return e, err
	}
	for _, block := range e.Message.Content {
		e.prompt = block.Text
	}
	return e, nil
}

// recorded is one line of a recording.
type recorded struct {
	event
	line string
}

// load reads a recording, and fills in this run's paths and the given pairs of old and new text.
func load(name string, replacements ...string) ([]recorded, error) {
	content, err := Recordings.ReadFile("recordings/" + name + ".jsonl")
	if strings.HasSuffix(name, ".jsonl") {
		content, err = os.ReadFile(name)
	}
	cwd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	fill := strings.NewReplacer(append(replacements, "$PROJECT", strings.Trim(text.Quote(cwd), `"`), "$HOME", strings.Trim(text.Quote(home), `"`))...)
	var lines []recorded
	for line := range strings.Lines(string(content)) {
		r := recorded{line: fill.Replace(line)}
		_ = json.Unmarshal([]byte(line), &r.event) // Some events use our names for other types.
		lines = append(lines, r)
	}
	return lines, err
}

// reply picks the recording for a turn. A plain one comes from the model that was asked for.
func (t Turn) reply(prompt, model string, structured bool) ([]recorded, error) {
	if t.Replay != "" {
		return load(t.Replay)
	}
	var replacements []string
	if model != "" {
		replacements = []string{text.Quote(recordedModel()), text.Quote(model)}
	}
	if t.JSON != nil || structured && t.Answer == "" {
		answer := cmp.Or(string(t.JSON), "{}")
		return load("structured", append(replacements, text.Quote(jsonPlaceholder), text.Quote(answer), jsonPlaceholder, answer)...)
	}
	replacements = append(replacements, answerPlaceholder, text.Quote(cmp.Or(t.Answer, "You said: "+prompt)))
	if structured {
		return load("unstructured", replacements...)
	}
	return load("answer", replacements...)
}

func recordedModel() string {
	lines, _ := load("answer") // It is embedded.
	for _, line := range lines {
		if line.Message.Model != "" {
			return line.Message.Model
		}
	}
	return ""
}

// initialization is the real CLI's response to initialize.
func initialization() json.RawMessage {
	lines, _ := load("answer") // It is embedded.
	for _, line := range lines {
		if line.Type == "control_response" {
			return line.Response.Body
		}
	}
	return json.RawMessage("{}")
}

func recordedVersion() string {
	var fields struct {
		Version string `json:"claude_code_version"`
	}
	_ = json.Unmarshal(initialization(), &fields) // It was recorded as JSON.
	return fields.Version
}

const initStart = `{"type":"system","subtype":"init"`

// withOwnTools adds the tools of this run to a recording's first event. The real CLI lacks some.
func (c *cli) withOwnTools(line string) string {
	if !strings.HasPrefix(line, initStart) {
		return line
	}
	for _, tool := range c.tools {
		if tool != c.setup.Lacks && !strings.Contains(line, text.Quote(tool)) {
			line = strings.Replace(line, `"tools":["`, `"tools":[`+text.Quote(tool)+`,"`, 1)
		}
	}
	if c.setup.Lacks != "" {
		line = strings.Replace(line, ","+text.Quote(c.setup.Lacks), "", 1)
	}
	return line
}

func (c *cli) printInit() {
	lines, _ := load("answer") // It is embedded.
	for _, line := range lines {
		if strings.HasPrefix(line.line, initStart) {
			fmt.Print(c.withOwnTools(line.line))
		}
	}
}
