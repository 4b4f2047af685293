package fake

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// misbehave does what a turn asks for before its reply.
func (t Turn) misbehave() error {
	delay, err := time.ParseDuration(cmp.Or(t.Delay, "0"))
	if t.IgnoreSignals {
		ignoreSignals()
	}
	if t.Child && err == nil {
		err = startChild()
	}
	if t.Stderr != "" {
		fmt.Fprintln(os.Stderr, t.Stderr)
	}
	if t.Print != "" {
		fmt.Println(t.Print)
	}
	for t.Flood && err == nil {
		_, err = os.Stdout.Write(bytes.Repeat([]byte("x"), 1<<20))
	}
	time.Sleep(delay)
	for t.Until != "" && !exists(t.Until) {
		time.Sleep(2 * time.Millisecond)
	}
	if t.Hang {
		hang()
	}
	if t.Crash != 0 {
		return exitStatus(t.Crash)
	}
	return err
}

// startChild returns once the child is on record. The child holds our stderr open, as real ones do.
func startChild() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self, "child")
	child.Args[0], child.Stderr, child.SysProcAttr = os.Args[0], os.Stderr, ownSession()
	ready, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	return err
}

func beChild() {
	ignoreSignals()
	fmt.Println()
	hang()
}

func ignoreSignals() { signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE) }

// hang gives up in the end, so that a test which fails to kill the fake leaves nothing for good.
func hang() {
	time.Sleep(10 * time.Minute)
	os.Exit(1)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
