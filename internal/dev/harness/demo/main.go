// Command demo shows an MCP conversation with all three tools. Its argument is the folder that
// holds claudecode-mcp and fakeclaude.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"claudecode-mcp/internal/dev/fake"
	"claudecode-mcp/internal/dev/harness"
)

const program = "package main\n\nfunc average(xs []int) int {\n\tsum := 0\n\tfor _, x := range xs {\n\t\tsum += x\n\t}\n\treturn sum / len(xs)\n}\n"

var calls = []struct {
	tool, arguments string
	canned          fake.Turn
}{
	{"claude_prompt", `{"prompt":"In one sentence, what is a race condition?"}`,
		fake.Turn{Answer: "A bug in which the result depends on the timing of concurrent operations."}},
	{"claude_prompt_with_context", `{"prompt":"Name the bug in one sentence.","files":["average.go"]}`,
		fake.Turn{Answer: "average.go:8 divides by zero when xs is empty."}},
	{"claude_prompt_structured", `{"prompt":"List the lines that can panic.","files":["average.go"],"schema":{"type":"array","items":{"type":"integer"}}}`,
		fake.Turn{JSON: json.RawMessage(`{"value":[8]}`)}},
}

func main() {
	log.SetFlags(0)
	project, err := os.MkdirTemp("", "demo")
	if err == nil {
		err = errors.Join(converse(os.Args[1], project), os.RemoveAll(project))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func converse(bin, project string) error {
	cmd := exec.Command(filepath.Join(bin, "claudecode-mcp"), "--dir="+project)
	cmd.Stderr = os.Stderr
	err := os.WriteFile(filepath.Join(project, "average.go"), []byte(program), 0o600)
	if os.Getenv("CLAUDECODE_MCP_LIVE") == "1" {
		fmt.Println("This demo asks your own claude three small questions.")
	} else {
		fmt.Println("This demo uses fakeclaude: the server is real, the answers are canned.\nTo ask your own claude: CLAUDECODE_MCP_LIVE=1 make demo")
		cmd.Args = append(cmd.Args, "--claude="+filepath.Join(bin, "fakeclaude"))
		cmd.Env = []string{"HOME=" + filepath.Join(project, "home")}
		for _, call := range calls {
			err = errors.Join(err, fake.Dir(filepath.Join(project, "home", ".fakeclaude")).AddTurn(call.canned))
		}
	}
	if err != nil {
		return err
	}
	server, err := harness.StartServer(cmd, "2025-11-25")
	if err != nil {
		return err
	}
	fmt.Printf("\n-> initialize\n<- %.150s...\n", server.Greeting.Line)
	for _, call := range calls {
		if err = show(server.Call(call.tool, json.RawMessage(call.arguments))); err != nil {
			break
		}
	}
	return errors.Join(err, server.Stop())
}

func show(request *harness.Request) error {
	fmt.Printf("\n-> %s\n", request.Line)
	response, err := request.Await()
	for _, message := range request.Progress() {
		fmt.Printf("<- progress: %s\n", message)
	}
	fmt.Printf("<- %s\n\n   %s\n", response.Line, response.Text(0))
	if err == nil && response.Failed() {
		err = errors.New("the call failed")
	}
	return err
}
