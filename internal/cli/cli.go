// Package cli is the command line: it reads the arguments and wires up the command that they name.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"claudecode-mcp/internal/config"
)

// exitStatus ends a command that has said what is wrong.
type exitStatus int

const (
	failed         exitStatus = 1
	misused        exitStatus = 2
	nothingChanged exitStatus = 3
	incomplete     exitStatus = 4
	found          exitStatus = 5
	interrupted    exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// invocation is a command line that has been read.
type invocation struct {
	settings *config.Settings
	// words are those after the command's name. The last afterDashes of them have followed a "--".
	words       []string
	afterDashes int

	showVersion bool
	asJSON      bool
	printOnly   bool
	dryRun      bool
	diff        string
	schemaFile  string
	prePush     bool
	failOn      string
	contextFile string
	flags       *flag.FlagSet
}

// Main runs the program and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A write to a closed stdout must fail, not kill us while a CLI still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	name, err := run(ctx, os.Args[1:])
	stop()
	os.Exit(int(report(name, err)))
}

func report(name string, err error) exitStatus {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	if errors.Is(err, context.Canceled) {
		return interrupted
	}
	status, message := failed, "claudecode-mcp: "+err.Error()
	if _, ok := errors.AsType[usageError](err); ok {
		status = misused
		message += fmt.Sprintf(". See %s --help.", strings.TrimSpace("claudecode-mcp "+name))
	}
	printNote(message)
	return status
}

// run also returns the name of the command, if there is one of that name.
func run(ctx context.Context, args []string) (string, error) {
	config.DropProjectDotenv()
	var in invocation
	settings, words, err := config.Parse(args, in.declareFlags)
	if len(words) > 0 && words[0] == "help" {
		words, err = words[1:], flag.ErrHelp
	}
	name := ""
	if len(words) > 0 {
		name, words = words[0], words[1:]
	}
	command, known := commands[name]
	if !known {
		return "", usagef("there is no command %.60q", name)
	}
	if errors.Is(err, flag.ErrHelp) {
		return name, printHelp(name)
	}
	if errors.Is(err, config.ErrBadVariable) && name == "uninstall" { // It uses no setting.
		err = nil
	}
	if err != nil {
		return name, usageError{err}
	}
	if in.showVersion {
		_, err := fmt.Println("claudecode-mcp", version())
		return name, err
	}
	if err := in.checkFlags(command); err != nil {
		return name, err
	}
	in.settings, in.words = settings, words
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		in.afterDashes = min(len(words), len(args)-dashes-1)
	}
	return name, command.run(ctx, in)
}

func (in *invocation) declareFlags(flags *flag.FlagSet) {
	in.flags = flags
	flags.BoolVar(&in.showVersion, "version", false, "")
	flags.BoolVar(&in.asJSON, "json", false, "")
	flags.BoolVar(&in.printOnly, "print", false, "")
	flags.BoolVar(&in.dryRun, "dry-run", false, "")
	flags.BoolVar(&in.prePush, "pre-push", false, "")
	flags.Func("fail-on", "", setOnce(&in.failOn))
	flags.Func("context", "", setOnce(&in.contextFile))
	flags.Func("diff", "", setOnce(&in.diff))
	flags.Func("schema", "", setOnce(&in.schemaFile))
}

// setOnce refuses an empty value, as from a variable that is not set, since the call would go on without it.
func setOnce(target *string) func(string) error {
	return func(value string) error {
		if *target != "" || strings.TrimSpace(value) == "" {
			return errors.New("give it once, with a value")
		}
		*target = value
		return nil
	}
}

// checkFlags refuses a flag that belongs to another command.
func (in *invocation) checkFlags(command command) (err error) {
	in.flags.Visit(func(given *flag.Flag) {
		isSetting := slices.ContainsFunc(config.Options, func(option config.Option) bool { return option.Name == given.Name })
		if !isSetting && !slices.Contains(command.flags, given.Name) {
			err = usagef("--%s does not go with this command", given.Name)
		}
	})
	return err
}
