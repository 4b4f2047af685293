package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/cli/doctor"
	"claudecode-mcp/internal/cli/install"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/mcpserver"
)

// command has its help in the folder help, under its name.
type command struct {
	run func(context.Context, invocation) error
	// flags are the flags that the command takes beside the settings.
	flags []string
}

var commands = map[string]command{
	"":          {run: serve},
	"ask":       {run: askCommand, flags: []string{"diff", "schema", "json", "dry-run"}},
	"review":    {run: reviewCommand, flags: []string{"fail-on", "context", "pre-push", "json", "dry-run"}},
	"call":      {run: callCommand, flags: []string{"json"}},
	"doctor":    {run: doctorCommand},
	"install":   {run: installCommand, flags: []string{"print"}},
	"uninstall": {run: uninstallCommand},
}

func serve(ctx context.Context, in invocation) error {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "claudecode-mcp is waiting for an MCP client on stdin. "+
			"To try it by hand, see claudecode-mcp --help.")
	}
	service := newService(in.settings)
	defer service.Close()
	mcpserver.New(service, in.settings, version()).Serve(ctx, os.Stdin, os.Stdout)
	return nil
}

func doctorCommand(ctx context.Context, in invocation) error {
	if len(in.words) > 0 {
		return usagef("doctor takes only settings")
	}
	service := newService(in.settings)
	defer service.Close()
	if !doctor.Run(ctx, os.Stdout, service, in.settings, version()) {
		return failed
	}
	return nil
}

func installCommand(_ context.Context, in invocation) error {
	client, err := findClient("install", in.words)
	if err != nil {
		return err
	}
	return client.Install(os.Stdout, os.Stderr, in.settings, in.printOnly)
}

func uninstallCommand(_ context.Context, in invocation) error {
	client, err := findClient("uninstall", in.words)
	if err != nil {
		return err
	}
	return client.Uninstall(os.Stdout)
}

func findClient(command string, words []string) (install.Client, error) {
	client, ok := install.Find(strings.Join(words, " "))
	if !ok {
		return client, usagef("%s takes one client: %s", command, install.Names())
	}
	return client, nil
}

func newService(settings *config.Settings) *call.Service {
	handler := slog.DiscardHandler
	if settings.Debug {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	return call.NewService(settings, slog.New(handler))
}
