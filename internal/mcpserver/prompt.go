package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"claudecode-mcp/internal/schema"
	"claudecode-mcp/internal/text"
)

// reviewCommand is a slash command in most clients. It has no checklist, which would cost more and find no more.
var reviewCommand = mcp.NewPrompt("review",
	mcp.WithPromptDescription("Have Claude review your changes"),
	mcp.WithArgument("diff",
		mcp.ArgumentDescription("Such as staged, HEAD^! or main...other. Default: auto, your own changes")))

// ReviewPrompt is the question of every search for bugs. The figures in the manual are for these words.
const ReviewPrompt = "Review my branch"

const reviewRequest = `Have Claude review a change: call claude_prompt_structured with the prompt "` + ReviewPrompt +
	`", the schema ` + schema.FindingsRef + ` and the diff %s. If you know what the change is for, say so in context. ` +
	`Then tell me Claude's findings, and anything that the notes say was left out.`

func review(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	diff := strings.TrimSpace(request.Params.Arguments["diff"])
	if diff == "$1" { // opencode asks for the prompt with placeholders, and fills them in later.
		return promptResult(`"$ARGUMENTS", or "auto" if that is empty`), nil
	}
	return promptResult(text.Quote(cmp.Or(diff, "auto"))), nil
}

func promptResult(diff string) *mcp.GetPromptResult {
	message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(fmt.Sprintf(reviewRequest, diff)))
	return mcp.NewGetPromptResult(reviewCommand.Description, []mcp.PromptMessage{message})
}
