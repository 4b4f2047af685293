package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestManagedServersAreDenied(t *testing.T) {
	dir := t.TempDir()
	if args := strings.Join(Setup{}.args(dir), " "); !strings.Contains(args, "--strict-mcp-config") {
		t.Errorf("without managed servers, the arguments are %s", args)
	}
	if err := os.WriteFile(filepath.Join(dir, "managed-mcp.json"), []byte(`{"mcpServers":{"corp":{}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Join(Setup{}.args(dir), " ")
	if strings.Contains(args, "--strict-mcp-config") || !strings.Contains(args, `"deniedMcpServers":[{"serverName":"corp"}]`) {
		t.Errorf("with managed servers, the arguments are %s", args)
	}
}
