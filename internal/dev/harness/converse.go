package harness

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"claudecode-mcp/internal/text"

	"github.com/rogpeppe/go-internal/testscript"
)

const warmUpPrompt = "harness warm-up"

var (
	assignedName = regexp.MustCompile(`(?:^|[ '])(\w+)=`)
	// userEnvironment is taken before testscript puts its own programs on PATH.
	userEnvironment = os.Environ()
)

// start [settings]
func (s *scenario) start(ts *testscript.TestScript, _ bool, args []string) {
	if s.server != nil {
		ts.Check(s.server.Stop())
	}
	if !s.Warm {
		args = append([]string{"--warm=0"}, args...)
	}
	log, err := os.OpenFile(s.logFile(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	ts.Check(err)
	defer log.Close()
	cmd := s.serverCommand(ts, args)
	cmd.Stderr = log
	s.server, err = StartServer(cmd, s.protocol)
	ts.Check(err)
	s.response = s.server.Greeting
	if s.Warm {
		s.warmUp(ts)
	}
}

// environment is the script's. testscript cannot list it, so the names come from the script's text.
// The user's own variables never pass through testscript, which would log them.
func (s *scenario) environment(ts *testscript.TestScript) []string {
	if s.Live {
		return append(slices.Clone(userEnvironment), "CLAUDECODE_MCP_CLAUDE="+s.Claude)
	}
	var env []string
	assignments := slices.Clone(s.variables)
	for line := range strings.Lines(ts.ReadFile(filepath.Join(s.scripts, ts.Name()+".txtar"))) {
		if words, ok := strings.CutPrefix(line, "env "); ok {
			assignments = append(assignments, words)
		}
	}
	for _, name := range assignedName.FindAllStringSubmatch(strings.Join(assignments, " "), -1) {
		env = append(env, name[1]+"="+ts.Getenv(name[1]))
	}
	return env
}

// warmUp makes a call that the script never sees, after which a spare waits.
func (s *scenario) warmUp(ts *testscript.TestScript) {
	var scripted []Reply
	if s.api != nil {
		scripted = s.api.Reset()
	}
	response, err := s.server.Call("claude_prompt", json.RawMessage(`{"prompt":"`+warmUpPrompt+`"}`)).Await()
	ts.Check(err)
	s.mustBeWarm = !response.Failed()
	if s.api != nil {
		s.api.Reset()
		s.api.Add(scripted...)
	}
}

func (s *scenario) running(ts *testscript.TestScript) *Server {
	if s.server == nil {
		s.start(ts, false, nil)
	}
	return s.server
}

// call [-times=N] [-wait] TOOL [name=text | name:=json]... [&name]
func (s *scenario) call(ts *testscript.TestScript, negated bool, args []string) {
	flags := flag.NewFlagSet("call", flag.ContinueOnError)
	times := flags.Int("times", 1, "")
	wait := flags.Bool("wait", false, "")
	ts.Check(flags.Parse(args))
	args = flags.Args()
	name, background := strings.CutPrefix(args[len(args)-1], "&")
	if background {
		args = args[:len(args)-1]
	}
	for range *times {
		s.last = s.running(ts).Call(args[0], s.object(ts, args[1:]))
	}
	for *wait && s.isStillRunning(ts) {
		s.last = s.server.Call(args[0], s.object(ts, args[1:]))
	}
	if background {
		s.background[name] = s.last
	} else {
		s.settle(ts, negated)
	}
}

// object makes JSON of name=text and name:=json words. A bare name is true.
func (s *scenario) object(ts *testscript.TestScript, words []string) json.RawMessage {
	members := make([]string, len(words))
	for i, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		name, raw := strings.CutSuffix(name, ":")
		value = s.value(ts, value)
		switch {
		case !hasValue:
			value = "true"
		case !raw:
			value = text.Quote(value)
		case !json.Valid([]byte(value)):
			ts.Fatalf("%s is not JSON", name)
		}
		members[i] = text.Quote(name) + ":" + value
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// request METHOD
func (s *scenario) request(ts *testscript.TestScript, negated bool, args []string) {
	s.last = s.running(ts).Send(args[0], Params{})
	s.settle(ts, negated)
}

// await NAME
func (s *scenario) await(ts *testscript.TestScript, negated bool, args []string) {
	s.last = s.named(ts, args[0])
	s.settle(ts, negated)
}

// cancel NAME
func (s *scenario) cancel(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(s.named(ts, args[0]).Cancel())
}

func (s *scenario) named(ts *testscript.TestScript, name string) *Request {
	if s.background[name] == nil {
		ts.Fatalf("no call was started with &%s", name)
	}
	return s.background[name]
}

func (s *scenario) settle(ts *testscript.TestScript, wantFailure bool) {
	var err error
	s.response, err = s.last.Await()
	ts.Check(err)
	ts.Logf("%.3000s", s.response.Line)
	if s.response.Failed() != wantFailure {
		ts.Fatalf("failed is %v, want %v\n%s", s.response.Failed(), wantFailure, s.log())
	}
	if run := s.response.Result.Meta.Run; run != nil && s.mustBeWarm {
		s.mustBeWarm = false
		if !run.Warm && len(s.background) == 0 {
			ts.Fatalf("the call did not use the spare; if that is meant, say `only cold`")
		}
	}
}

// send [TEXT | *COUNT TEXT]... writes one raw line. It streams, so the line may be huge.
func (s *scenario) send(ts *testscript.TestScript, _ bool, args []string) {
	var pieces []io.Reader
	count := 1
	for _, arg := range args {
		if _, err := fmt.Sscanf(arg, "*%d", &count); err == nil {
			continue
		}
		for batch := strings.Repeat(arg, min(count, 1<<16)); count > 0; count -= 1 << 16 {
			pieces = append(pieces, strings.NewReader(batch[:len(arg)*min(count, 1<<16)]))
		}
		count = 1
	}
	s.running(ts).WriteLine(io.MultiReader(pieces...))
}

// receive waits for the response to a raw line.
func (s *scenario) receive(ts *testscript.TestScript, _ bool, _ []string) {
	select {
	case line := <-s.running(ts).Strays:
		s.response = Response{Line: line}
		if !strings.HasPrefix(line, "[") {
			ts.Check(json.Unmarshal([]byte(line), &s.response))
		}
	case <-time.After(patience):
		ts.Fatalf("no response")
	}
}

// end stdin | stdout | SIGINT | SIGTERM | SIGHUP | SIGKILL, and wait for the server to exit.
func (s *scenario) end(ts *testscript.TestScript, _ bool, args []string) {
	server := s.running(ts)
	signals := map[string]os.Signal{"SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP, "SIGKILL": syscall.SIGKILL}
	switch signal := signals[args[0]]; {
	case args[0] == "stdin":
		ts.Check(server.Stdin.Close())
	case args[0] == "stdout":
		ts.Check(server.Stdout.Close())
	case signal != nil:
		ts.Check(server.Cmd.Process.Signal(signal))
	default:
		ts.Fatalf("cannot end the server by %s", args[0])
	}
	ts.Check(within(promisedExit, "the server to exit", func() { _ = server.AwaitExit() }))
}

var ticketPrompt = regexp.MustCompile(`wait:[A-Z2-7]{26}`)

// ticket sets $WAIT to the prompt that the last response asks for.
func (s *scenario) ticket(ts *testscript.TestScript, _ bool, _ []string) {
	prompt := ticketPrompt.FindString(s.response.Line)
	if prompt == "" {
		ts.Fatalf("the response has no ticket")
	}
	ts.Setenv("WAIT", prompt)
}

func (s *scenario) isStillRunning(ts *testscript.TestScript) bool {
	response, err := s.last.Await()
	ts.Check(err)
	return ticketPrompt.MatchString(response.Line)
}
