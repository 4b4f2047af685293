// Package cli is the command line: it reads the arguments and wires up the command that they name.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"claudecode-mcp/internal/ask"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/doctor"
	"claudecode-mcp/internal/install"
	"claudecode-mcp/internal/mcpserver"
)

// usageError is a mistake in the command line, which ends with status 2.
type usageError struct{ error }

// errReported ends with status 1 a command that has said what is wrong.
var errReported = errors.New("reported")

// Main runs the program and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A write to a closed stdout must fail, not kill us while a CLI still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := run(ctx, os.Args[1:])
	stop()

	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		os.Exit(0)
	case misused:
		fmt.Fprintf(os.Stderr, "claudecode-mcp: %v. See claudecode-mcp --help.\n", err)
		os.Exit(2)
	case errors.Is(err, context.Canceled):
		os.Exit(130)
	case !errors.Is(err, errReported):
		fmt.Fprintf(os.Stderr, "claudecode-mcp: %v\n", err)
	}
	os.Exit(1)
}

func run(ctx context.Context, args []string) error {
	config.DropProjectDotenv()
	var showVersion, asJSON, printOnly bool
	settings, words, err := config.Parse(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&showVersion, "version", false, "")
		flags.BoolVar(&asJSON, "json", false, "")
		flags.BoolVar(&printOnly, "print", false, "")
	})
	command := ""
	if len(words) > 0 {
		command, words = words[0], words[1:]
	}
	switch {
	case errors.Is(err, flag.ErrHelp) || command == "help":
		_, err := fmt.Print(usage())
		return err
	case err != nil:
		return usageError{err}
	case showVersion:
		_, err := fmt.Println("claudecode-mcp", version())
		return err
	case asJSON && command != "call", printOnly && command != "install":
		return usageError{errors.New("--json goes with call, and --print with install")}
	case command == "":
		serve(ctx, settings)
		return nil
	case command == "call":
		return call(ctx, settings, words, asJSON)
	case command == "doctor" && len(words) == 0:
		service := newService(settings)
		defer service.Close()
		if !doctor.Run(ctx, os.Stdout, service, settings, version()) {
			return errReported
		}
		return nil
	case command == "install":
		client, ok := install.Find(strings.Join(words, " "))
		if !ok {
			return usageError{fmt.Errorf("install takes one client: %s", install.Names())}
		}
		return client.Install(os.Stdout, os.Stderr, settings, printOnly)
	}
	return usageError{fmt.Errorf("there is no command %q", strings.Join(append([]string{command}, words...), " "))}
}

func serve(ctx context.Context, settings *config.Settings) {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "claudecode-mcp is waiting for an MCP client on stdin. To try it by hand, see claudecode-mcp --help.")
	}
	service := newService(settings)
	defer service.Close()
	mcpserver.New(service, settings, version()).Serve(ctx, os.Stdin, os.Stdout)
}

func newService(settings *config.Settings) *ask.Service {
	handler := slog.DiscardHandler
	if settings.Debug {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})
	}
	return ask.NewService(settings, slog.New(handler))
}
