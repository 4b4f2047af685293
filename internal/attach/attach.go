// Package attach turns a call's context, files and diff into the parts of a message.
//
// It keeps two promises. Nothing that was asked for is missing without a word: a file that was
// named fails the call, and one that was merely found in a folder, a glob or a diff is listed as
// left out. And nothing is sent that the access policy rules out.
package attach

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
	"claudecode-mcp/internal/wire"
)

// Request names what goes into the message, in its order.
type Request struct {
	Context string
	Files   []string
	Diff    string
	Prompt  string
	// Reserved is how much of the call's text goes elsewhere, as its system prompt does.
	Reserved int
}

// Message is what Claude gets, and what the caller should know about it.
type Message struct {
	Parts []wire.Part
	Notes []string
}

// gatherer collects the blocks of one message.
type gatherer struct {
	policy *access.Policy
	blocks []block
	budget budget
	// sent holds the real path and range of each file that has a block.
	sent    map[sentKey]bool
	omitted omissions
	notes   []string

	// These serve one file after another.
	dir     *os.Root
	dirPath string
	reader  *bufio.Reader
	scratch []byte
}

type sentKey struct {
	real  string
	lines lineRange
}

// Gather reads what the request names. One error lists every entry that is wrong.
func Gather(ctx context.Context, policy *access.Policy, request Request) (Message, error) {
	if err := request.CheckSize(); err != nil {
		return Message{}, err
	}
	g := &gatherer{policy: policy, sent: map[sentKey]bool{}, reader: bufio.NewReader(nil)}
	defer g.leave()
	g.budget.open("the prompt and context")
	g.budget.chargeText("", request.inlineSize())
	if request.Context != "" {
		g.blocks = append(g.blocks, block{kind: "context", body: []byte(request.Context)})
	}

	var problems []string
	for _, entry := range request.Files {
		g.budget.open(entry)
		if err := g.addEntry(ctx, entry); err != nil {
			problems = append(problems, fmt.Sprintf("files entry %q: %s", text.Clip(entry, 300), g.advise(err)))
		}
	}
	if request.Diff != "" {
		g.budget.open("the diff")
		if err := g.addDiff(ctx, request.Diff); err != nil {
			problems = append(problems, fmt.Sprintf("diff %q: %s", text.Clip(request.Diff, 300), g.advise(err)))
		}
	}
	switch {
	case ctx.Err() != nil:
		return Message{}, context.Cause(ctx)
	case len(problems) > 0:
		return Message{}, fault.InvalidArgument.Errorf("%s", strings.Join(problems, "\n"))
	case g.budget.exceeded():
		return Message{}, g.budget.refusal()
	}

	if omitted := g.omitted.describe(g.sent); omitted != "" {
		g.notes = append(g.notes, omitted)
		g.blocks = append(g.blocks, block{kind: "note", body: []byte(omitted)})
	}
	return Message{append(render(g.blocks), wire.Part{Text: request.Prompt}), g.notes}, nil
}

// advise adds the cure to a cause.
func (g *gatherer) advise(err error) string {
	cure := ""
	switch {
	case errors.Is(err, access.ErrOutside) && g.policy.Project == "":
		return "the server has no project, since it was started in the root or the home folder. " +
			"The user can set one with --dir=FOLDER in the client's configuration, or allow a folder with --add-dir. Or pass text in `context`."
	case errors.Is(err, access.ErrOutside):
		cure = fmt.Sprintf(" (%s). The user can allow its folder with --add-dir. Or pass its text in `context`", g.policy.Project)
	case errors.Is(err, access.ErrDenied):
		cure = ". Leave it out"
	case errors.Is(err, text.ErrBinary), errors.Is(err, text.ErrEncoding):
		cure = ". Save it as UTF-8, or leave it out"
	case paths.Missing(err):
		return fmt.Sprintf("there is no such file. Check the name; a relative one starts at the project (%s), and a range is written path:10-40.", g.policy.Project)
	case errors.Is(err, os.ErrPermission):
		return "the server lacks the permission to read it. Change its mode, or leave it out."
	}
	return err.Error() + cure + "."
}
