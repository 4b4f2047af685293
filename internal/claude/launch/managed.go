package launch

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

type deniedServer struct {
	Name string `json:"serverName"`
}

// managedServers lists the MCP servers of an organisation's managed-mcp.json. Where that file
// exists, the CLI loads no others, and exits if it is given --strict-mcp-config.
func managedServers(dir string) (servers []deniedServer, managed bool) {
	path := filepath.Join(dir, "managed-mcp.json")
	if !paths.Exists(path) {
		return nil, false
	}
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	// The CLI gets no servers from a file that cannot be read either.
	content, _ := text.ReadFile(path, maxStateFileBytes)
	_ = json.Unmarshal(content, &file)
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		servers = append(servers, deniedServer{name})
	}
	return servers, true
}
