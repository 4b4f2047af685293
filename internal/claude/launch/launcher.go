// Package launch provides processes of the Claude Code CLI: it finds the program, checks its
// version, starts it, and keeps a spare. No other package of the server knows the CLI's flags.
package launch

import (
	"context"
	"sync"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/fault"
	"claudecode-mcp/internal/proc"
)

// Launcher owns every CLI process of the server.
type Launcher struct {
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	spare   spare
	account accountFile

	mu      sync.Mutex
	version *versionCheck
}

// New starts nothing yet.
func New() *Launcher {
	l := &Launcher{}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// Close returns when every process has gone.
func (l *Launcher) Close() {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.running.Wait()
}

// track counts a process that is about to start, unless Close has begun to wait.
func (l *Launcher) track() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.life.Err(); err != nil {
		return err
	}
	l.running.Add(1)
	return nil
}

// Cold starts a CLI for one call, and returns once its version is known to be recent enough.
func (l *Launcher) Cold(ctx context.Context, plan Plan, options Options) (*wire.Conn, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	check := l.checkVersion(plan) // It overlaps the start, and is done long before the CLI is up.
	conn, err := l.open(plan, plan.coldArgs(options))
	if err != nil {
		return nil, err
	}
	if _, err := check.wait(ctx); err != nil {
		conn.Abort()
		return nil, err
	}
	return conn, nil
}

// Parked starts a CLI that waits for its claim.
func (l *Launcher) Parked(plan Plan) (*wire.Conn, error) { return l.open(plan, plan.spareArgs()) }

func (l *Launcher) open(plan Plan, args []string) (*wire.Conn, error) {
	if err := l.track(); err != nil {
		return nil, err
	}
	process, err := proc.Start(l.life, plan.command(args))
	if err != nil {
		l.running.Done()
		return nil, plan.startFailure(err)
	}
	conn := wire.Open(process)
	go func() {
		defer l.running.Done()
		removeScratch(conn.Wait())
	}()
	return conn, nil
}

func (p Plan) command(args []string) proc.Command {
	return proc.Command{Path: p.Path, Args: args, Dir: p.Dir, Env: p.env, Detaches: true, Busy: refreshingLogin}
}

func (p Plan) startFailure(err error) error {
	return fault.CLIFailed.Errorf("%s could not be started in %s: %v. Check that `claude --version` works there.",
		p.Path, p.Dir, err)
}
