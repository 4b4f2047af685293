package harness

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/dev/fake"
)

// model [options] says TEXT... | calls TOOL JSON... | fails STATUS TYPE MESSAGE | hangs [TEXT]
func (s *scenario) model(ts *testscript.TestScript, _ bool, args []string) {
	reply := Reply{Header: http.Header{}}
	flags := flag.NewFlagSet("model", flag.ContinueOnError)
	flags.StringVar(&reply.Stop, "stop", "", "")
	flags.StringVar(&reply.Model, "as", "", "")
	flags.DurationVar(&reply.Latency, "latency", 0, "")
	flags.IntVar(&reply.InputTokens, "input-tokens", 0, "")
	flags.BoolVar(&reply.Always, "always", false, "")
	together := flags.Int("together", 1, "")
	flags.Func("text", "", func(text string) error {
		reply.Blocks = append(reply.Blocks, Block{Text: s.value(ts, text)})
		return nil
	})
	flags.Func("header", "", func(header string) error {
		name, value, _ := strings.Cut(header, ":")
		reply.Header.Set(name, value)
		return nil
	})
	flags.Func("if", "", func(pattern string) (err error) {
		reply.If, err = regexp.Compile(pattern)
		return err
	})
	flags.Func("found", "", func(pattern string) (err error) {
		reply.Found, err = regexp.Compile(pattern)
		return err
	})
	ts.Check(flags.Parse(args))
	s.fillReply(ts, &reply, flags.Arg(0), flags.Args()[1:])

	switch {
	case s.Live: // The real model answers.
	case s.Real:
		if *together > 1 {
			reply.together = &sync.WaitGroup{}
			reply.together.Add(*together)
		}
		s.api.Add(slices.Repeat([]Reply{reply}, *together)...)
	case s.recording == "":
		ts.Check(s.fake.AddTurn(plainTurn(ts, reply)))
	}
}

func (s *scenario) fillReply(ts *testscript.TestScript, reply *Reply, verb string, args []string) {
	switch {
	case verb == "says" || verb == "hangs":
		for _, text := range args {
			reply.Blocks = append(reply.Blocks, Block{Text: s.value(ts, text)})
		}
		reply.Hang = verb == "hangs"
	case verb == "calls" && len(args)%2 == 0:
		for ; len(args) > 0; args = args[2:] {
			reply.Blocks = append(reply.Blocks, Block{args[0], s.value(ts, args[1])})
		}
	case verb == "fails" && len(args) == 3:
		var err error
		reply.Status, err = strconv.Atoi(args[0])
		ts.Check(err)
		reply.ErrorType, reply.Message = args[1], args[2]
	default:
		ts.Fatalf("wrong use of model; see docs/testing.md")
	}
}

// plainTurn is what the fake can do without a recording of its own.
func plainTurn(ts *testscript.TestScript, reply Reply) fake.Turn {
	turn := fake.Turn{Always: reply.Always, Hang: reply.Hang}
	if reply.Hang && reply.Blocks == nil {
		return turn
	}
	for _, block := range reply.Blocks {
		switch block.Tool {
		case "":
			turn.Answer = block.Text
		case claude.AnswerTool:
			turn.JSON = json.RawMessage(block.Text)
		default:
			turn.Uses = append(turn.Uses, fake.Use{Tool: block.Tool, Input: json.RawMessage(block.Text)})
		}
	}
	isPlain := len(reply.Blocks) == max(1, len(turn.Uses))
	if !isPlain || reply.Stop != "" || reply.Hang {
		ts.Fatalf("the fake cannot make this up: put `recorded NAME` first, or say `only real`")
	}
	return turn
}

// use TOOL JSON makes a call in which the model uses one tool. With "!", that use must fail.
func (s *scenario) use(ts *testscript.TestScript, negated bool, args []string) {
	s.running(ts)
	s.model(ts, false, []string{"calls", args[0], args[1]})
	s.call(ts, false, []string{"claude_prompt", "prompt=Hi"})
	result := s.subject(ts, "results")
	want := "ok: "
	if negated {
		want = "error: "
	}
	if !strings.HasPrefix(result, want) {
		ts.Fatalf("the result is %q, want %q", result, want)
	}
}

// fake setup | turn [key | key=text | key:=json]...
func (s *scenario) scriptFake(ts *testscript.TestScript, _ bool, args []string) {
	decoder := json.NewDecoder(bytes.NewReader(s.object(ts, args[1:])))
	decoder.DisallowUnknownFields()
	var setup fake.Setup
	var turn fake.Turn
	switch {
	case s.Real:
		ts.Fatalf("this scenario scripts the fake, so it must say `only fake`")
	case args[0] == "setup":
		ts.Check(decoder.Decode(&setup))
		ts.Check(s.fake.SetSetup(setup))
	case args[0] == "turn":
		ts.Check(decoder.Decode(&turn))
		ts.Check(s.fake.AddTurn(turn))
	default:
		ts.Fatalf("wrong use of fake; see docs/testing.md")
	}
}

// billing has the stand-in report usage as the API would.
func (s *scenario) billing(*testscript.TestScript, bool, []string) {
	if !s.Live {
		s.api.StartBilling()
	}
}
