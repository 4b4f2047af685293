package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/mcpserver"
	"claudecode-mcp/internal/message/diff"
)

// oneCall is a call from the shell.
type oneCall struct {
	invocation
	tool      mcpserver.Tool
	arguments json.RawMessage
	byPerson  bool
	review    *diff.Review
}

// make runs the call and shows its result. It returns the error with which the command is to end.
func (c oneCall) make(ctx context.Context) (call.Result, error) {
	result, screen := c.run(ctx)
	if ctx.Err() != nil {
		return call.Result{}, ctx.Err()
	}
	if err := c.show(result, screen); err != nil {
		return result, err
	}
	if result.Failure != nil {
		return result, failed
	}
	return result, nil
}

func (c oneCall) run(ctx context.Context) (call.Result, *screen) {
	c.settings.Warm = 0 // No second call will come.
	c.settings.ReplyWithin = 0
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		c.settings.Access.GitIndex, _ = filepath.Abs(index)
	}
	service := newService(c.settings)
	defer service.Close()
	screen := &screen{showsProgress: isTerminal(os.Stderr) && !c.settings.Debug}
	defer screen.clear()

	request, err := c.tool.Parse(c.arguments)
	if err != nil {
		return call.Result{Failure: fault.From(err)}, screen
	}
	request.Material.ByPerson = c.byPerson
	request.Material.Review = c.review
	request.DryRun = c.dryRun
	request.Progress = screen.progress
	if !screen.showsProgress {
		request.Warn = printNote
	}
	if c.byPerson && isTerminal(os.Stdout) && request.Schema == nil && !c.asJSON {
		request.Write = screen.write
	}
	return <-service.Start(ctx, request), screen
}

func (c oneCall) show(result call.Result, screen *screen) error {
	if c.asJSON {
		encoded, err := mcpserver.Encode(result)
		if err != nil {
			return err
		}
		return printAnswer(escapeControls(string(encoded)))
	}
	if result.Failure != nil {
		printNote(result.Failure.Error())
	} else if !screen.hasShown(result.Answer) {
		if err := printAnswer(result.Answer); err != nil {
			return err
		}
	}
	c.showNotes(result)
	return nil
}

func (c oneCall) showNotes(result call.Result) {
	for _, note := range result.Notes {
		printNote(note)
	}
	if spent := result.Usage; spent != nil && c.byPerson && isTerminal(os.Stderr) {
		seconds := float64(spent.DurationMS) / 1000
		fmt.Fprintf(os.Stderr, "%s, %.1f s, $%.3f at list price\n", spent.Model, seconds, spent.CostUSD)
	}
}
