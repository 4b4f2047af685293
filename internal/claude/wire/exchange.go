package wire

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"claudecode-mcp/internal/fault"
)

// optionalLimit is how long optional requests are waited for, once all others have their answer.
const optionalLimit = 2 * time.Second

// Refusal is the error of a control request that the CLI has not accepted.
type Refusal struct {
	Request string
	error
}

func (r Refusal) Unwrap() error { return r.error }

// sent is a request that has no answer yet.
type sent struct {
	Request
	id string
}

func isRequired(request sent) bool { return !request.isOptional }

// Exchange sends requests, and waits until the CLI has accepted those that are required or the limit
// has passed. Events that come meanwhile go to handle.
func (c *Conn) Exchange(ctx context.Context, limit time.Duration, handle func(Event) error, requests ...Request) error {
	waiting, giveUp := context.WithTimeout(ctx, limit)
	defer giveUp()
	var pending []sent
	for _, request := range requests {
		id, line := c.encodeRequest(request.body)
		c.send(line)
		pending = append(pending, sent{request, id})
	}
	for len(pending) > 0 {
		required := slices.IndexFunc(pending, isRequired)
		if required < 0 {
			time.AfterFunc(optionalLimit, giveUp)
		}
		event, err := c.Next(waiting)
		isOverdue := err != nil && waiting.Err() != nil && ctx.Err() == nil
		if isOverdue && required < 0 {
			return nil
		}
		if isOverdue {
			return fault.CLIFailed.Errorf("the CLI did not answer the request %q within %v. "+
				"Check that `claude -p hello` works in the project. %s", pending[required].body.Subtype, limit, UseTested)
		}
		if err != nil {
			return err
		}
		answer, _ := event.(response)
		if i := slices.IndexFunc(pending, func(request sent) bool { return request.id == answer.RequestID }); i >= 0 {
			err = pending[i].receive(answer)
			pending = slices.Delete(pending, i, i+1)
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
	problem := ""
	if answer.Subtype == "error" {
		problem = "was refused: " + answer.Error
	} else if r.into != nil && json.Unmarshal(answer.Body, r.into) != nil {
		problem = "got a response that cannot be read"
	}
	if problem == "" || r.isOptional {
		return nil
	}
	subtype := r.body.Subtype
	return Refusal{subtype, fault.CLIFailed.Errorf("the request %q to the CLI %s. %s", subtype, problem, UseTested)}
}
