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

	"claudecode-mcp/internal/text"
)

// exitStatus ends the fake without a message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// cli is one run of the fake.
type cli struct {
	dir   Dir
	setup Setup
	stdin *bufio.Reader
	// record gets each line of stdin, and read counts them.
	record io.Writer
	read   int

	structured, parked, linger bool
	// rest is what a recording holds after the last result that was played.
	rest []recorded
}

// Main runs the fake and returns its exit status.
func Main() int {
	err := run(os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return 1
	}
	return 0
}

func run(args []string) error {
	home, _ := os.UserHomeDir()
	c := &cli{dir: Dir(cmp.Or(os.Getenv("FAKECLAUDE_DIR"), filepath.Join(home, ".fakeclaude"))), stdin: bufio.NewReader(os.Stdin)}
	record, alive, err := c.dir.record()
	if err != nil {
		return err
	}
	defer alive.Close()
	if c.record = record; slices.Equal(args, []string{"child"}) {
		beChild()
	}
	setups, err := readAll[Setup](c.dir.path("setup.json"))
	if err != nil {
		return err
	}
	if c.setup = append(setups, Setup{})[0]; c.setup.Banner != "" {
		fmt.Println(c.setup.Banner)
	}
	flags, err := parseFlags(args, c.setup.Lacks)
	has := func(name string) bool { _, ok := flags[name]; return ok }
	c.structured, c.parked = has("--json-schema"), has("--await-claim")
	switch {
	case err != nil:
		return err
	case has("--version") || has("-v"):
		fmt.Println(cmp.Or(c.setup.Version, recordedVersion()), "(Claude Code)")
		return nil
	case !has("-p") && !has("--print") || !has("--verbose") || flags["--input-format"] != "stream-json" || flags["--output-format"] != "stream-json":
		return errors.New("fakeclaude needs -p --verbose --input-format=stream-json --output-format=stream-json")
	case c.parked && c.setup.SpareDies:
		return exitStatus(1)
	}
	return c.serve()
}

func (c *cli) serve() error {
	for {
		e, err := c.next()
		switch {
		case errors.Is(err, io.EOF) && c.linger:
			hang()
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case e.Type == "control_request":
			c.respond(e)
		case e.Type == "user" && c.parked:
			return errors.New("not_claimed: a spare got a prompt before claim_session")
		case e.Type == "user":
			if err := c.takeTurn(e.prompt); err != nil {
				return err
			}
		}
	}
}

func (c *cli) next() (e event, err error) {
	if c.setup.DeafAfter != nil && c.read >= *c.setup.DeafAfter {
		hang()
	}
	c.read++
	line, err := c.stdin.ReadBytes('\n')
	if err != nil {
		return e, err
	}
	if _, err := c.record.Write(line); err != nil {
		return e, err
	}
	return parseInput(line)
}

func (c *cli) respond(e event) {
	subtype, body := e.Request.Subtype, json.RawMessage("{}")
	switch {
	case subtype == c.setup.Ignores:
		return
	case subtype == c.setup.Refuses || subtype == "claim_session" && !c.parked:
		fmt.Printf(`{"type":"control_response","response":{"subtype":"error","request_id":%s,"error":"refused by fakeclaude"}}`+"\n", text.Quote(e.RequestID))
		return
	case subtype == "initialize":
		body, c.structured = initialization(), c.structured || e.Request.JSONSchema != nil
	case subtype == "claim_session":
		c.parked = false
	}
	fmt.Printf(`{"type":"control_response","response":{"subtype":"success","request_id":%s,"response":%s}}`+"\n", text.Quote(e.RequestID), body)
}

func (c *cli) takeTurn(prompt string) error {
	if len(c.rest) == 0 {
		turn, err := c.dir.takeTurn(prompt)
		if err == nil {
			err = turn.misbehave()
		}
		if err == nil {
			c.rest, err = turn.reply(prompt, c.structured)
		}
		if c.linger = turn.Linger; err != nil {
			return err
		}
	}
	return c.play()
}

// play prints the recording up to its next result.
func (c *cli) play() error {
	for len(c.rest) > 0 {
		line := c.rest[0]
		if c.rest = c.rest[1:]; line.Type != "control_response" {
			fmt.Print(line.line)
		}
		if line.Type == "result" {
			break
		}
		for waiting := line.Type == "control_request"; waiting; {
			e, err := c.next()
			if err != nil {
				return err
			}
			waiting = e.Response.RequestID != line.RequestID
		}
	}
	return nil
}
