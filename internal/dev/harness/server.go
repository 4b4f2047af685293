package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// Server is an MCP server in a process of its own, and our client of it.
type Server struct {
	*Client
	Greeting Response
	Cmd      *exec.Cmd
	// Stdin and Stdout are our ends of its pipes.
	Stdin, Stdout io.Closer

	exited chan struct{}
}

// StartServer starts cmd and opens the conversation.
func StartServer(cmd *exec.Cmd, protocol string) (*Server, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, theirs, err := os.Pipe() // Wait would close a StdoutPipe before its last line is read.
	if err != nil {
		return nil, err
	}
	cmd.Stdout = theirs
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return nil, err
	}
	s := &Server{Cmd: cmd, Stdin: stdin, Stdout: stdout, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended.
		close(s.exited)
	}()
	s.Client, s.Greeting, err = Connect(stdin, stdout, protocol)
	return s, err
}

// AwaitExit kills a server that does not exit by itself.
func (s *Server) AwaitExit() error {
	select {
	case <-s.exited:
		return nil
	case <-time.After(patience):
		return errors.Join(errors.New("the server does not exit"), s.Cmd.Process.Kill())
	}
}

// Stop ends the conversation as a client does, and reports what was wrong with it.
func (s *Server) Stop() error {
	s.Stdin.Close()
	if err := s.AwaitExit(); err != nil {
		return err
	}
	<-s.ended
	s.Stdout.Close()
	err := s.Breaches()
	if status := s.Cmd.ProcessState.ExitCode(); status > 0 {
		err = errors.Join(err, fmt.Errorf("the server exits with status %d", status))
	}
	if len(s.Strays) > 0 {
		err = errors.Join(err, fmt.Errorf("nothing asked for this line: %.300s", <-s.Strays))
	}
	return err
}
