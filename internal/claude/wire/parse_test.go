package wire

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestOnlyAnOwnSpillFileCounts(t *testing.T) {
	const notice = "<persisted-output>\nOutput too large. Full output saved to: "
	for text, want := range map[string]string{
		notice + "/out/toolu_1.txt\n":         filepath.Clean("/out/toolu_1.txt"),
		notice + "/out/other.txt\n":           "",
		"1\t" + notice + "/out/toolu_1.txt\n": "",
	} {
		const line = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"toolu_1","content":%q}]}}`
		events, err := Parse(fmt.Appendf(nil, line, text))
		if err != nil || events[0] != (ToolResult{ID: "toolu_1", Spill: want}) {
			t.Errorf("%q: got %+v (%v), want %q", text, events, err, want)
		}
	}
}
