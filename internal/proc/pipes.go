package proc

import (
	"errors"
	"fmt"
	"os"
)

// pipes are one side's ends of the three standard streams. The pipes of os/exec would make Wait
// depend on every child that has inherited them.
type pipes struct{ stdin, stdout, stderr *os.File }

func newPipes() (ours, theirs pipes, err error) {
	var errs [3]error
	theirs.stdin, ours.stdin, errs[0] = os.Pipe()
	ours.stdout, theirs.stdout, errs[1] = os.Pipe()
	ours.stderr, theirs.stderr, errs[2] = os.Pipe()
	if err := errors.Join(errs[:]...); err != nil {
		ours.close()
		theirs.close()
		return pipes{}, pipes{}, fmt.Errorf("making pipes: %w", err)
	}
	return ours, theirs, nil
}

func (p pipes) close() {
	p.stdin.Close()
	p.stdout.Close()
	p.stderr.Close()
}
