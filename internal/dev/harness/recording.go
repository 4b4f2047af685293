package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/dev/fake"
)

// tap copies the real CLI's stdout to a file. The file is written first, and the CLI keeps the pid.
const tap = `#!/bin/bash
[ "$1" = -p ] || exec %[1]q "$@"
exec %[1]q "$@" > >(trap '' TERM; exec tee /dev/fd/3 3>&1 >%[2]q)
`

var (
	uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// varying are the fields that differ from run to run, each with the value that it gets.
	varying = map[*regexp.Regexp]string{
		regexp.MustCompile(`("\w*(?:_ms|pid)"):[\d.]+`):                   `$1:1000`,
		regexp.MustCompile(`("timestamp"):"[^"]*"`):                       `$1:"2000-01-01T00:00:00.000Z"`,
		regexp.MustCompile(`(\.claude/projects)/[\w-]+`):                  `$1/project`,
		regexp.MustCompile(`is only ~\d+ tokens`):                         `is only ~1 tokens`,
		regexp.MustCompile(`127\.0\.0\.1:\d+`):                            `127.0.0.1:1`,
		regexp.MustCompile(`("messaging_socket_path"):"[^"]*"`):           `$1:""`,
		regexp.MustCompile(`"agents":\[\{"name".*?\}\],("output_style")`): `"agents":[],$1`,
	}
)

// recorded NAME: the next call is played from this recording on the fake, and makes it on the real CLI.
func (s *scenario) recorded(ts *testscript.TestScript, _ bool, args []string) {
	if s.recording != "" {
		ts.Fatalf("a scenario makes one recording")
	}
	s.recording = args[0]
	switch {
	case !s.Real:
		ts.Check(s.fake.AddTurn(fake.Turn{Replay: s.recording}))
	case !s.Warm:
		program := filepath.Join(s.work, "bin", "claude")
		ts.Check(os.Remove(program))
		ts.Check(os.WriteFile(program, fmt.Appendf(nil, tap, s.Claude, s.tapFile()), 0o700))
	}
}

func (s *scenario) tapFile() string { return filepath.Join(s.work, "tap.jsonl") }

// checkRecording fails if the real CLI now differs in a field that the server reads.
func (s *scenario) checkRecording() error {
	if s.recording == "" || !s.Real || s.Warm || s.OtherVersion {
		return nil
	}
	raw, err := os.ReadFile(s.tapFile())
	if err != nil {
		return err
	}
	name, now := s.recording+".jsonl", s.normalise(string(raw))
	if s.RecordTo != "" {
		return os.WriteFile(filepath.Join(s.RecordTo, name), []byte(now), 0o644)
	}
	stored, err := fake.Recordings.ReadFile("recordings/" + name)
	want, got := events(string(stored)), events(now)
	for i := 0; i < max(len(want), len(got)) && err == nil; i++ {
		if i >= min(len(want), len(got)) {
			err = fmt.Errorf("it has %d events, and the real CLI prints %d", len(want), len(got))
		} else if !reflect.DeepEqual(want[i], got[i]) {
			err = fmt.Errorf("it has\n%+v\nwhere the real CLI prints\n%+v", want[i], got[i])
		}
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the recording %s is out of date; run `make record`", name), err)
	}
	return nil
}

func (s *scenario) normalise(output string) string {
	output = strings.NewReplacer(s.work+"/project", "$PROJECT", s.work+"/home", "$HOME", s.work, "$WORK").Replace(output)
	for field, value := range varying {
		output = field.ReplaceAllString(output, value)
	}
	return renumber(output)
}

func renumber(output string) string {
	ids := map[string]string{}
	return uuid.ReplaceAllStringFunc(output, func(id string) string {
		if ids[id] == "" {
			ids[id] = fmt.Sprintf("00000000-0000-0000-0000-%012d", len(ids)+1)
		}
		return ids[id]
	})
}

// events leaves out the lines that the server does not read, which come in no fixed order. The ids,
// which are numbered in that order, are numbered again.
func events(recording string) []wire.Event {
	var kept strings.Builder
	for line := range strings.Lines(recording) {
		found, _ := wire.Parse([]byte(line))
		if len(found) > 0 && !strings.HasPrefix(line, `{"type":"control_response"`) {
			kept.WriteString(line)
		}
	}
	var all []wire.Event
	for line := range strings.Lines(renumber(kept.String())) {
		found, _ := wire.Parse([]byte(line))
		all = append(all, found...)
	}
	return all
}
