package claude

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"claudecode-mcp/internal/fault"
)

// refusal is the CLI's no to a control request.
type refusal struct {
	subtype string
	error
}

func (r refusal) Unwrap() error { return r.error }

// handshake sets the CLI up for a request. A spare is also claimed, and told what a cold start
// has in its arguments.
func (s *Session) handshake(ctx context.Context, request Request, l launch, warm bool) error {
	instructions, skipped := projectInstructions(request.Policy)
	if len(skipped) > 0 {
		s.report.remark("Project instructions left out: " + strings.Join(skipped, "; "))
	}
	initialize := control{Subtype: "initialize", Hooks: json.RawMessage(gateHook), AppendSystemPrompt: instructions}
	if request.SystemPrompt != "" {
		initialize.SystemPrompt = []string{request.SystemPrompt}
	}
	if warm || !schemaFitsArgv(request.Schema) {
		initialize.JSONSchema = request.Schema
	}
	controls := []control{initialize}
	if warm {
		controls = append(controls, control{Subtype: "claim_session", Cwd: l.dir})
	}
	if warm && request.Model != "" {
		controls = append(controls, control{Subtype: "set_model", Model: request.Model})
	}
	if request.Effort != "" {
		effort := &effortSettings{Level: request.Effort}
		effort.Env.Level = request.Effort
		controls = append(controls, control{Subtype: "apply_flag_settings", Settings: effort})
	}

	s.report.usage.Warm = warm
	pending := map[string]bool{}
	for _, c := range controls {
		pending[c.Subtype] = true
		s.process.send(c)
	}
	for len(pending) > 0 {
		e, err := s.next(ctx)
		if err != nil {
			return err
		}
		if err := s.checkResponse(e); err != nil {
			return err
		}
		delete(pending, e.Response.RequestID)
	}
	return nil
}

func (s *Session) checkResponse(e *Event) error {
	response := e.Response
	switch {
	case e.Type == "result" && e.IsError: // The CLI could not start, say for a broken .claude.json.
		return s.failure(e, omens{})
	case response.Subtype == "error":
		return refusal{response.RequestID, fault.CLIFailed.Errorf(
			"the CLI refused the request %q: %s. Run `claudecode-mcp doctor`.", response.RequestID, response.Error)}
	case response.RequestID != "initialize":
	case response.Body.HooksApplied != nil && !*response.Body.HooksApplied:
		return errors.New("the CLI did not take the hook through which the server checks each tool use")
	default:
		s.account = response.Body.Account
	}
	return nil
}
