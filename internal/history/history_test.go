package history

import (
	"testing"
)

func TestDeclarationIsSmall(t *testing.T) {
	const envelope = len(`{"name":"mcp__repo__git","description":"","input_schema":}`)
	if size := envelope + len(Declaration.Description) + len(Declaration.Schema); size >= 1000 {
		t.Errorf("the declaration has %d bytes, and every call pays for them", size)
	}
}
