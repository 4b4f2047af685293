package install

import "testing"

func TestRemoval(t *testing.T) {
	for _, test := range []struct{ client, before, want string }{
		{"gemini", `{"mcpServers": {"claudecode": {"a": 1}}}`, `{"mcpServers": {}}`},
		{"gemini", `{"mcpServers": {"a": 1 , "claudecode": {}}}`, `{"mcpServers": {"a": 1 }}`},
		{"gemini", `{"mcpServers": {"a": 1, "claudecode": {},}}`, `{"mcpServers": {"a": 1,}}`},
		{"gemini", `{"mcpServers": {"claudecode": 1, "b": 2, "claudecode": 3}}`, `{"mcpServers": { "b": 2}}`},
		{"gemini", "{\"mcpServers\": {\"a\": 1, // A\n \"claudecode\": {}, \"b\": 2}}", "{\"mcpServers\": {\"a\": 1, // A\n  \"b\": 2}}"},
		{"gemini", `{"claudecode": 1, "mcpServers": null}`, `{"claudecode": 1, "mcpServers": null}`},
		{"codex", "[mcp_servers.claudecode]\nargs = [\n 'a',\n]\n\n[mcp_servers.claudecode.env]\nA = 'b'\n\n# B\n[mcp_servers.b]", "\n# B\n[mcp_servers.b]"},
		{"codex", "[mcp_servers]\nclaudecode = {command = 'a'}\nb.command = 'b'\n", "[mcp_servers]\nb.command = 'b'\n"},
		{"codex", "a = 1\n[ mcp_servers . 'claudecode' ]\nb = 2", "a = 1\n"},
		{"codex", "a = '''\n[mcp_servers.claudecode]\n'''\n", "a = '''\n[mcp_servers.claudecode]\n'''\n"},
	} {
		client, _ := Find(test.client)
		if got, err := client.withoutEntry([]byte(test.before)); err != nil || string(got) != test.want {
			t.Errorf("%q: got %q (%v), want %q", test.before, got, err, test.want)
		}
	}
}

func TestRemovalUndoesInstall(t *testing.T) {
	entry := []field{{"command", "a"}, {"args", []string{"b"}}}
	for _, test := range []struct{ client, before string }{
		{"gemini", "{\n  \"mcpServers\": {\n    \"a\": {}\n  }\n}\n"},
		{"gemini", "{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {} // Mine.\r\n\t}\r\n}"},
		{"gemini", "{\n  \"mcpServers\": {\n    \"a\": {},\n  },\n}\n"},
		{"codex", ""},
		{"codex", "# Mine.\r\n[mcp_servers.a]\r\ncommand = 'a' # This.\r\n"},
	} {
		client, _ := Find(test.client)
		installed, err := client.edit([]byte(test.before), entry)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := client.withoutEntry(installed); err != nil || string(got) != test.before {
			t.Errorf("got %q (%v), want %q", got, err, test.before)
		}
	}
}
