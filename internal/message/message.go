// Package message turns a call's files, diff and context into the parts of a message.
//
// It keeps two promises. Nothing that was asked for is missing without a word: a file that was
// named fails the call, and one that was merely found in a folder, a glob or a diff is listed as
// left out. And nothing is sent that the access policy rules out.
package message

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// Request names what goes into the message, in its order.
type Request struct {
	Files   []string
	Diff    string
	Context string
	Prompt  string
	// Reserved is how much of the call's text goes elsewhere, as its system prompt does.
	Reserved int
	// ByPerson is set if a person has named the files, which may then lie anywhere.
	ByPerson bool
	// Review is that of diff.Request.
	Review *diff.Review
}

// Message is what Claude gets, and what the caller should know about it.
type Message struct {
	Parts []wire.Part
	// Reusable counts the parts at the start that a follow-up question would send again.
	Reusable int
	// Touched holds the path of each file that is sent or has changed.
	Touched []string
	// Diff is nil if there is none. Seen starts with the files that are sent whole.
	Diff *diff.Diff
	Seen *diff.Seen
	// Largest says where the bulk is.
	Largest string

	// omitted is what Claude is told in a note.
	omitted omit.List
}

// Notes say what was compared, and what Claude has neither been sent nor fetched so far.
func (m Message) Notes() []string {
	var notes []string
	omitted := m.omitted
	if m.Diff != nil {
		notes = append(notes, m.Diff.Summary)
		omitted = slices.Concat(omitted, m.Diff.NotShown(m.Seen))
	}
	if len(omitted) > 0 {
		notes = append(notes, omitted.String())
	}
	return notes
}

// gatherer collects the blocks of one message.
type gatherer struct {
	policy  *access.Policy
	request Request
	budget  budget
	// asker is whoever has named the files.
	asker      access.Asker
	exclusions []exclusion

	blocks []block
	// sent holds the real path and range of each file that has a block.
	sent    map[sentKey]bool
	omitted omit.List
	message Message
}

type sentKey struct {
	real  string
	lines excerpt.Range
}

// Gather reads what the request names. One error lists every entry that is wrong.
func Gather(ctx context.Context, policy *access.Policy, request Request) (Message, error) {
	g := &gatherer{policy: policy, request: request, sent: map[sentKey]bool{}, asker: access.Model}
	if request.ByPerson {
		g.asker = access.Person
	}
	g.message.Seen = diff.NewSeen()
	g.budget.open("the prompt and context")
	g.budget.chargeText("", request.inlineSize())

	problems := g.addFiles(ctx)
	diffErr := g.makeDiff(ctx) // It gets the room that the files leave.
	if diffErr != nil {
		problems = append(problems, fmt.Sprintf("diff %q: %s", text.Clip(request.Diff, 300), g.advise(diffErr, "")))
	}
	if ctx.Err() != nil {
		return Message{}, context.Cause(ctx)
	}
	if len(problems) > 0 {
		failure := &fault.Error{Kind: fault.InvalidArgument, Message: strings.Join(problems, "\n")}
		if len(problems) == 1 {
			failure.Cause = diffErr
		}
		return Message{}, failure
	}
	if g.budget.exceeded() {
		return Message{}, g.budget.refusal()
	}
	return g.finish(), nil
}

func (g *gatherer) makeDiff(ctx context.Context) error {
	if g.request.Diff == "" {
		return nil
	}
	form, pathspecs, err := diff.Split(g.request.Diff)
	if err != nil {
		return err
	}
	// Only a long context counts: a follow-up must get the same diff, to find it in the cache.
	taken := g.budget.text - g.request.inlineSize()%(64<<10)
	room := diff.Room{Limit: MaxTextBytes, CanFetch: g.policy.SeesProject(), Taken: int(taken)}
	request := diff.Request{Form: form, Pathspecs: pathspecs, Room: room, Review: g.request.Review}
	made, err := diff.Make(ctx, g.policy, request)
	if err != nil {
		return err
	}
	g.budget.chargeDiff(made)
	g.message.Diff = made
	g.message.Touched = append(g.message.Touched, made.Touched()...)
	for i, b := range g.blocks {
		if made.DiffersOnDisk[b.path] {
			g.blocks[i].attributes += ` version="on disk, which is not the diff's new side"`
		}
	}
	return nil
}

// finish orders the message from what stays the same in a follow-up to what does not.
func (g *gatherer) finish() Message {
	var remarks []string
	if branch := git.CheckedOut(g.policy.Project); branch != "" && g.policy.SeesProject() {
		remarks = append(remarks, fmt.Sprintf("On branch %.200q.", branch))
	}
	if made := g.message.Diff; made != nil {
		g.blocks = append(g.blocks, block{kind: "diff", body: []byte(made.Text)})
		g.omitted = append(g.omitted, made.Unlisted...)
		remarks = append(remarks, made.Checkout)
	}
	g.message.omitted = g.stillOmitted(g.omitted)
	if len(g.message.omitted) > 0 {
		g.blocks = append(g.blocks, block{kind: "note", body: []byte(g.message.omitted.String())})
	}
	// That note is for the caller alone, or a follow-up would miss the cache.
	context := secret.Mask(g.request.Context)
	g.message.omitted.AddChanges("the context", excerpt.Cleaner{Masked: context != g.request.Context})
	remark := strings.TrimSpace(strings.Join(remarks, "\n"))
	draft := draft{material: g.blocks, context: context, remark: remark, prompt: g.request.Prompt}
	g.message.Parts, g.message.Reusable = draft.render()
	g.message.Largest = g.budget.bulk()
	return g.message
}

// stillOmitted skips the files that another entry has sent after all.
func (g *gatherer) stillOmitted(list omit.List) omit.List {
	return slices.DeleteFunc(slices.Clone(list), func(entry omit.Entry) bool {
		return entry.LeftOut && g.sent[sentKey{real: paths.From(g.policy.Project, entry.Name)}]
	})
}

// advise adds the cure to a cause.
func (g *gatherer) advise(err error, entry string) string {
	instead := "Or pass its text in `context`."
	if omit.IsMedia(entry) {
		instead = "Or copy it into the project, and name the copy."
	}
	switch {
	case errors.Is(err, access.ErrOutside) && g.policy.Project == "" && g.request.ByPerson:
		return "this folder is no project. Run it in one, or give --dir=FOLDER."
	case errors.Is(err, access.ErrOutside) && g.policy.Project == "":
		return "the server has no project, since it was started in the root or the home folder. " +
			"The user can set one with --dir=FOLDER in the client's configuration, or allow a folder with --add-dir. " +
			"Text can go in `context`."
	case errors.Is(err, access.ErrOutside):
		return fmt.Sprintf("%v (%s). The user can allow its folder with --add-dir. %s", err, g.policy.Project, instead)
	case errors.Is(err, access.ErrSecret):
		return fmt.Sprintf("%v. Leave it out, or ask the user to start the server with --allow='%s'.", err, g.ruleFor(entry))
	case errors.Is(err, access.ErrDenied):
		return err.Error() + ". Leave it out."
	case errors.Is(err, text.ErrBinary):
		return err.Error() + ". Save it as UTF-8, name a range of lines without the NUL, or leave it out."
	case paths.Missing(err) && g.request.ByPerson:
		return "there is no such file. Check the name; a range is written path:10-40."
	case paths.Missing(err):
		return fmt.Sprintf("there is no such file. Check the name; "+
			"a relative one starts at the project (%s), and a range is written path:10-40.", g.policy.Project)
	case errors.Is(err, os.ErrPermission):
		return "the server lacks the permission to read it. Change its mode, or leave it out."
	}
	return err.Error() + "."
}

// ruleFor is the --allow rule that opens the secret which an entry names.
func (g *gatherer) ruleFor(entry string) access.Rule {
	name, _, _ := excerpt.CutRange(entry)
	place, _ := g.policy.Admit(paths.ExpandHome(name), g.asker)
	inside, _ := paths.Within(place.Root, place.Real)
	return access.Rule{Tool: "Read", Scope: inside}
}
