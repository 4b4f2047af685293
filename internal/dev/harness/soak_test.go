//go:build soak && linux

package harness_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/dev/fake"
	"claudecode-mcp/internal/dev/harness"
	"claudecode-mcp/internal/mcpserver"
)

const soakCalls = 10_000

// faults are chosen by a word in the prompt.
var faults = []fake.Turn{
	{When: "crash", Always: true, Child: true, Crash: 3},
	{When: "hang", Always: true, Child: true, Hang: true},
	{When: "noise", Always: true, Print: "not JSON", Stderr: "warning"},
	{When: "linger", Always: true, Linger: true},
}

// The server runs inside the test, so that its goroutines and heap can be counted.
func TestSoak(t *testing.T) {
	dir := fake.Dir(t.TempDir())
	t.Setenv("FAKECLAUDE_DIR", string(dir))
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
	settings, _, err := config.Parse([]string{"--claude", program(t, "claude"), "--pass-env=FAKECLAUDE_DIR", "--warm=100ms"}, nil)
	for _, turn := range faults {
		err = errors.Join(err, dir.AddTurn(turn))
	}
	serverIn, clientOut, inErr := os.Pipe()
	clientIn, serverOut, outErr := os.Pipe()
	if err := errors.Join(err, inErr, outErr); err != nil {
		t.Fatal(err)
	}
	service := call.NewService(settings, slog.New(slog.DiscardHandler))
	defer service.Close()
	go mcpserver.New(service, settings, "soak").Serve(t.Context(), serverIn, serverOut)
	client, _, err := harness.Connect(clientOut, clientIn, "2025-11-25")
	if err != nil {
		t.Fatal(err)
	}

	idle := goleak.IgnoreCurrent()
	round := func(from, to int) (descriptors int, heap uint64) {
		var calls errgroup.Group
		calls.SetLimit(16)
		for i := from; i < to; i++ {
			calls.Go(func() error { return soakCall(client, i) })
		}
		if err := errors.Join(calls.Wait(), client.Breaches()); err != nil {
			t.Fatal(err)
		}
		return settle(t, dir, idle)
	}
	descriptorsBefore, heapBefore := round(0, 200)
	descriptors, heap := round(200, 200+soakCalls)
	t.Logf("descriptors: %d, then %d; heap: %d KiB, then %d KiB", descriptorsBefore, descriptors, heapBefore>>10, heap>>10)
	if descriptors != descriptorsBefore || heap > heapBefore+2<<20 { // The client remembers what it cancelled.
		t.Error("the server has not ended where it began")
	}
}

func soakCall(client *harness.Client, number int) error {
	random := rand.New(rand.NewPCG(1, uint64(number)))
	word := "plain"
	if pick := random.IntN(25); pick < len(faults) {
		word = faults[pick].When
	}
	prompt := fmt.Sprint(word, " ", number)
	request := client.Call("claude_prompt", json.RawMessage(`{"prompt":"`+prompt+`"}`))
	if word == "hang" || random.IntN(20) == 0 {
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond) // To strike at any stage.
		return request.Cancel()
	}
	response, err := request.Await()
	right := response.Text(0) == "You said: "+prompt
	if word == "crash" {
		right = strings.Contains(response.Text(0), "exit status 3")
	}
	if err == nil && !right {
		err = fmt.Errorf("%q got %s", prompt, response.Line)
	}
	return err
}

// settle waits until no process and no goroutine of any call is left.
func settle(t *testing.T, dir fake.Dir, idle goleak.Option) (descriptors int, heap uint64) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); goleak.Find(idle) != nil; {
		if time.Now().After(deadline) {
			t.Fatal(goleak.Find(idle))
		}
	}
	runs, err := dir.Runs()
	for _, run := range runs {
		if environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", run.PID)); strings.Contains(string(environ), string(dir)) {
			t.Errorf("process %d is left: %v", run.PID, run.Args)
		}
	}
	open, readErr := os.ReadDir("/proc/self/fd")
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d processes have come and gone", len(runs))
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&memory)
	return len(open), memory.HeapAlloc
}
