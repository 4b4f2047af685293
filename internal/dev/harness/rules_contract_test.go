//go:build contract

package harness_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"claudecode-mcp/internal/dev/harness"
)

var (
	ruleFiles = []string{
		"a.txt", "B.TXT", "b", ".env", "{a,b}", "we ird[1].txt", "p(1).txt", "é.txt", "secrets/x", "sub/.env", "sub/a.txt", "sub/deep/b.key",
		"sub/secrets/y", "sub/sub/a.txt", "x/sub/a.txt", "x/sub/deep/c", "x/secrets", "../extra/.env", "../extra/sub/a.txt",
	}
	ruleLinks = map[string]string{"link": "secrets", "alias": "a.txt"}
	// ruleLists are the scopes of Read rules, with "|" between those of one list.
	ruleLists = []string{
		"a.txt", "./a.txt", "b.txt", ".env", "sub/a.txt", "./sub/a.txt", "sub/**", "sub/*", "sub/deep/**", "sub//a.txt", "secrets", "secrets/",
		"*.key", "**/deep/*", "sub/**/*.txt", "sub/**.key", "?", "[ab]", "{a,b}", `we ird\[1\].txt`, `p\(1\).txt`, "É.txt", "**", "*",
		"/a.txt", "/sub", "/sub/**", "/*/sub", "/**/.env", "/link/**", "link/**", "alias", "../extra/.env", "",
		"/PROJECT/sub", "/PROJECT/*.txt", "//**/.env", "PROJECT/a.txt", "~/x/**",
		"*.txt|!sub/a.txt", "sub/**|!sub/a.txt", "!a.txt|*.txt", "/*.txt|!/a.txt", "/*.txt|!a.txt", "*.txt|!/a.txt", "*.txt|!./a.txt", "sub/*|!sub/deep",
	}
)

// The real CLI, which loads a project's rules by itself, is held against `files` under the same
// rules. Claude's grep must show none of the denied files.
func TestContractDenyRules(t *testing.T) {
	for _, list := range ruleLists {
		t.Run(list, func(t *testing.T) {
			t.Parallel()
			s := newRuleSandbox(t, list)
			paths := append([]string{"link/x", "alias"}, ruleFiles...)
			readByCLI := s.readByPlainCLI(t, paths)

			server := s.serve(t, s.Server, "--warm=0", "--add-dir=../extra")
			arguments, _ := json.Marshal(map[string]any{"prompt": "Hi", "files": append(paths, "missing")})
			refusal, _ := server.Call("claude_prompt_with_context", arguments).Await()
			s.api.Add(harness.Reply{Blocks: []harness.Block{
				{Tool: "mcp__repo__grep", Text: `{"pattern":"content","output_mode":"content"}`},
				{Tool: "mcp__repo__grep", Text: `{"pattern":"content","output_mode":"content","path":"../extra"}`},
			}})
			if response, err := server.Call("claude_prompt", json.RawMessage(`{"prompt":"Hi"}`)).Await(); err != nil || response.Failed() {
				t.Fatal(err, response.Line)
			}
			for i, path := range paths {
				denied := strings.Contains(refusal.Text(0), fmt.Sprintf("%q: it is denied", path))
				if denied == readByCLI[i] {
					t.Errorf("%s: the CLI reads it: %v; `files` denies it: %v", path, readByCLI[i], denied)
				}
				if denied && i >= 2 && strings.Contains(string(s.api.Requests()[1].Body), fmt.Sprintf("content %d.", i-2)) {
					t.Errorf("%s: Grep shows it", path)
				}
			}
		})
	}
}

func newRuleSandbox(t *testing.T, list string) sandbox {
	t.Helper()
	s := newSandbox(t)
	s.project = filepath.Join(s.home, "x")
	var rules []string
	for scope := range strings.SplitSeq(strings.ReplaceAll(list, "PROJECT", s.project), "|") {
		rules = append(rules, fmt.Sprintf("%q", "Read("+scope+")"))
	}
	err := s.write(".claude/settings.json", `{"permissions":{"deny":[`+strings.Join(rules, ",")+`]}}`)
	for i, name := range ruleFiles {
		err = errors.Join(err, s.write(name, fmt.Sprintf("content %d.", i)))
	}
	for name, target := range ruleLinks {
		err = errors.Join(err, os.Symlink(target, filepath.Join(s.project, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s sandbox) readByPlainCLI(t *testing.T, paths []string) []bool {
	t.Helper()
	var reply harness.Reply
	for _, path := range paths {
		reply.Blocks = append(reply.Blocks, harness.Block{Tool: "Read", Text: fmt.Sprintf(`{"file_path":%q}`, filepath.Join(s.project, path))})
	}
	s.api.Add(reply)
	if output, err := s.command(s.Claude, "-p", "--permission-mode=dontAsk", "--add-dir=../extra", "--tools=Read", "Hi").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	defer s.api.Reset()
	var read []bool
	for line := range strings.Lines(s.api.Requests()[1].Results()) {
		read = append(read, strings.HasPrefix(line, "ok"))
	}
	return read
}

// From a subfolder, the CLI still reads the git root's local settings, and starts their "/" where it stands.
func TestContractDenyRulesOfTheGitRoot(t *testing.T) {
	s := newSandbox(t)
	err := errors.Join(
		s.command("git", "init", "-q").Run(),
		s.write(".claude/settings.local.json", `{"permissions":{"deny":["Read(/a.txt)"]}}`),
		s.write("sub/a.txt", "content"), s.write("sub/b.txt", "content"), s.write("extra/keep", ""))
	if err != nil {
		t.Fatal(err)
	}
	s.project = filepath.Join(s.project, "sub")
	if read := s.readByPlainCLI(t, []string{"a.txt", "b.txt"}); read[0] || !read[1] {
		t.Errorf("of a.txt and b.txt, the CLI reads: %v", read)
	}
	server := s.serve(t, s.Server, "--warm=0")
	response, _ := server.Call("claude_prompt_with_context", json.RawMessage(`{"prompt":"Hi","files":["a.txt"]}`)).Await()
	if !strings.Contains(response.Text(0), "it is denied") {
		t.Errorf("`files` gives %s", response.Line)
	}
}
