package fake

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"
)

// exitStatus ends the fake without a message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// cli is one run of the fake.
type cli struct {
	dir Dir
	// run is this run's own folder.
	run   Dir
	setup Setup
	stdin *bufio.Reader
	// record gets each line of stdin, and read counts them.
	record io.Writer
	read   int
	ids    int

	hooks      map[string][]matcher
	servers    []string
	structured bool
	parked     bool
	linger     bool
	// model is the one that was asked for, if any.
	model string
	tools []string
	// rest is what a recording holds after the last result that was played.
	rest []recorded
}

// Main runs the fake and returns its exit status.
func Main() int {
	err := run(os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return 1
	}
	return 0
}

func run(args []string) error {
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("FAKECLAUDE_DIR"), filepath.Join(home, ".fakeclaude"))
	c := &cli{dir: Dir(dir), stdin: bufio.NewReader(os.Stdin)}
	alive, err := c.recordRun()
	if err != nil {
		return err
	}
	defer alive.Close()
	if slices.Equal(args, []string{"child"}) {
		beChild()
	}
	setups, err := readAll[Setup](c.dir.path("setup.json"))
	if err != nil {
		return err
	}
	if len(setups) > 0 {
		c.setup = setups[0]
	}
	if c.setup.Banner != "" {
		fmt.Println(c.setup.Banner)
	}
	return c.start(args)
}

func (c *cli) start(args []string) error {
	flags, err := parseFlags(args, c.setup.Lacks)
	if err != nil {
		return err
	}
	if flags.has("--version", "-v") {
		fmt.Println(cmp.Or(c.setup.Version, recordedVersion()), "(Claude Code)")
		return nil
	}
	streams := flags["--input-format"] == "stream-json" && flags["--output-format"] == "stream-json"
	if !streams || !flags.has("-p", "--print") || !flags.has("--verbose") {
		return errors.New("fakeclaude needs -p --verbose --input-format=stream-json --output-format=stream-json")
	}
	c.structured = flags.has("--json-schema")
	c.model = flags["--model"]
	c.tools = strings.FieldsFunc(flags["--tools"], func(r rune) bool { return r == ',' })
	c.parked = flags.has("--await-claim")
	if c.parked && c.setup.SpareDies {
		return exitStatus(1)
	}
	err = c.serve()
	if !errors.Is(err, io.EOF) {
		return err
	}
	if c.linger {
		hang()
	}
	return nil
}

func (c *cli) serve() error {
	for {
		e, err := c.next()
		if err != nil {
			return err
		}
		switch e.Type {
		case "control_request":
			c.respond(e)
		case "user":
			if e.ShouldQuery != nil && !*e.ShouldQuery {
				c.printInit()
			} else if err := c.takeTurn(e.prompt); err != nil {
				return err
			}
		}
	}
}

func (c *cli) next() (event, error) {
	if c.setup.DeafAfter != nil && c.read >= *c.setup.DeafAfter {
		hang()
	}
	c.read++
	line, err := c.stdin.ReadBytes('\n')
	if err != nil {
		return event{}, err
	}
	if _, err := c.record.Write(line); err != nil {
		return event{}, err
	}
	return parseInput(line)
}

func (c *cli) respond(e event) {
	subtype := e.Request.Subtype
	if subtype == c.setup.Ignores {
		return
	}
	claimedTwice := subtype == "claim_session" && !c.parked
	if subtype == c.setup.Refuses || claimedTwice {
		fmt.Printf(`{"type":"control_response","response":{"subtype":"error","request_id":%s,"error":"refused by fakeclaude"}}`+"\n", text.Quote(e.RequestID))
		return
	}
	body := json.RawMessage("{}")
	switch subtype {
	case "initialize":
		body = initialization()
		c.hooks = e.Request.Hooks
		c.servers = e.Request.Servers
		c.structured = c.structured || e.Request.JSONSchema != nil
	case "list_permission_rules":
		body = json.RawMessage(`{"state":{"rules":[]}}`)
	case "get_settings":
		body = json.RawMessage(`{"sources":[]}`)
	case "set_model":
		c.model = e.Request.Model
	case "claim_session":
		c.parked = false
	}
	if scripted := c.setup.Responses[subtype]; scripted != nil {
		body = scripted
	}
	fmt.Printf(`{"type":"control_response","response":{"subtype":"success","request_id":%s,"response":%s}}`+"\n", text.Quote(e.RequestID), body)
}

func (c *cli) takeTurn(prompt string) error {
	if c.parked {
		return errors.New("not_claimed: a spare got a prompt before claim_session")
	}
	if _, err := c.callHook(hookInput{Event: "UserPromptSubmit"}); err != nil {
		return err
	}
	for len(c.rest) == 0 {
		turn, err := c.dir.takeTurn(prompt)
		if err != nil {
			return err
		}
		if err := c.act(turn, prompt); err != nil {
			return err
		}
	}
	return c.play()
}

// act does all of a turn but print its reply, which it leaves in c.rest.
func (c *cli) act(turn Turn, prompt string) (err error) {
	c.linger = turn.Linger
	if err := turn.misbehave(); err != nil {
		return err
	}
	for _, use := range turn.Uses {
		if err := c.use(use); err != nil {
			return err
		}
	}
	if len(turn.Uses) == 0 {
		c.rest, err = turn.reply(prompt, c.model, c.structured)
	}
	return err
}

// play prints the recording up to its next result.
func (c *cli) play() error {
	for len(c.rest) > 0 {
		line := c.rest[0]
		c.rest = c.rest[1:]
		if line.Type == "control_request" {
			if err := c.replayHook(line.Request.Input); err != nil {
				return err
			}
		} else if line.Type != "control_response" {
			fmt.Print(c.withOwnTools(line.line))
		}
		if line.Type == "result" {
			break
		}
	}
	return nil
}

func (c *cli) replayHook(input hookInput) error {
	if input.Tool == "" { // The hook for the prompt has been called.
		return nil
	}
	output, err := c.callHook(input)
	if output.Decision == "deny" {
		return fmt.Errorf("the recording cannot go on, as a hook has denied %s: %s", input.Tool, output.Reason)
	}
	return err
}
