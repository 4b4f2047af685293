package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/dev/fake"
)

// scenario is the state of one script.
type scenario struct {
	Tier
	work   string
	fake   fake.Dir
	api    *API
	logins *loginServer
	// scripts is the scenarios' folder, and variables are those with which this one starts.
	scripts   string
	variables []string

	protocol string
	server   *Server
	// mustBeWarm is set until the first call after a warm-up has shown that it used the spare.
	mustBeWarm bool
	background map[string]*Request
	// last is the latest request that was sent or awaited, and response the latest response.
	last     *Request
	response Response
	// recording names the one that this scenario makes.
	recording string
}

type scenarioKey struct{}

// command is a line of a script. negated is set if the line starts with "!".
type command func(s *scenario, ts *testscript.TestScript, negated bool, args []string)

func newScenario(tier Tier, work string) *scenario {
	s := &scenario{
		Tier: tier, work: work, fake: fake.Dir(filepath.Join(work, "home", ".fakeclaude")),
		protocol: mcp.ProtocolVersion20251125, background: map[string]*Request{},
	}
	if tier.Real && !tier.Live {
		s.api = StartAPI()
	}
	return s
}

func commands() map[string]func(*testscript.TestScript, bool, []string) {
	all := map[string]func(*testscript.TestScript, bool, []string){}
	for name, spec := range map[string]struct {
		run       command
		minArgs   int
		negatable bool
	}{
		"only":     {func(*scenario, *testscript.TestScript, bool, []string) {}, 1, false},
		"model":    {(*scenario).model, 1, false},
		"use":      {(*scenario).use, 2, true},
		"billing":  {(*scenario).billing, 0, false},
		"login":    {(*scenario).login, 0, false},
		"client":   {(*scenario).client, 2, false},
		"recorded": {(*scenario).recorded, 1, false},
		"fake":     {(*scenario).scriptFake, 1, false},
		"protocol": {func(s *scenario, _ *testscript.TestScript, _ bool, args []string) { s.protocol = args[0] }, 1, false},
		"start":    {(*scenario).start, 0, false},
		"call":     {(*scenario).call, 1, true},
		"request":  {(*scenario).request, 1, true},
		"await":    {(*scenario).await, 1, true},
		"cancel":   {(*scenario).cancel, 1, false},
		"send":     {(*scenario).send, 1, false},
		"receive":  {(*scenario).receive, 0, false},
		"end":      {(*scenario).end, 1, false},
		"status":   {(*scenario).status, 2, false},
		"terminal": {(*scenario).terminal, 1, true},
		"shell":    {(*scenario).shell, 2, false},
		"manual":   {(*scenario).manual, 2, false},
		"ticket":   {(*scenario).ticket, 0, false},
		"recipe":   {(*scenario).recipe, 1, true},
		"gone":     {(*scenario).gone, 0, false},
		"match":    {(*scenario).match, 2, true},
		"equal":    {(*scenario).equal, 2, false},
		"until":    {(*scenario).until, 2, false},
		"save":     {(*scenario).save, 2, false},
		"under":    {(*scenario).under, 2, false},
		"write":    {(*scenario).write, 2, false},
		"fill":     {(*scenario).fill, 3, false},
		"pdf":      {(*scenario).pdf, 1, false},
		"image":    {(*scenario).image, 1, false},
		"commit":   {(*scenario).commit, 0, false},
	} {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if len(args) < spec.minArgs || negated && !spec.negatable {
				ts.Fatalf("wrong use of %s; see docs/testing.md", name)
			}
			s, _ := ts.Value(scenarioKey{}).(*scenario)
			spec.run(s, ts, negated, args)
		}
	}
	return all
}

// value reads a file for "@name", and fills in $WORK, which testscript leaves alone inside quotes.
func (s *scenario) value(ts *testscript.TestScript, word string) string {
	if name, ok := strings.CutPrefix(word, "@"); ok {
		word = ts.ReadFile(name)
	}
	return strings.ReplaceAll(word, "$WORK", s.work)
}

// finish holds every scenario to the promises that need no line of their own.
func (s *scenario) finish() error {
	var err error
	if s.server != nil {
		err = s.server.Stop()
	}
	err = errors.Join(err, s.awaitNoClaude(), s.checkRecording(), s.checkRules())
	if s.logins != nil {
		s.logins.stop()
	}
	if s.api != nil {
		s.api.Stop()
	}
	if err != nil {
		return fmt.Errorf("%w\nserver log:\n%s", err, s.log())
	}
	return nil
}

// checkRules fails if the API refused a request, or would have refused what the fake was sent.
func (s *scenario) checkRules() error {
	var refused []string
	if s.api != nil {
		refused = s.api.TakeRefused()
	}
	runs, err := s.fake.Runs()
	for _, run := range runs {
		sent, parseErr := readStdin(run)
		err = errors.Join(err, parseErr)
		if refusal := sent.asRequest().refusal(); refusal != nil {
			refused = append(refused, refusal.Message)
		}
	}
	if len(refused) > 0 {
		return fmt.Errorf("the API refuses: %q", refused)
	}
	return err
}

func (s *scenario) logFile() string { return filepath.Join(s.work, "server.log") }

func (s *scenario) log() string {
	log, _ := os.ReadFile(s.logFile()) // There is none before the first start.
	return string(log)
}
