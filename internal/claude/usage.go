package claude

import (
	"cmp"

	"claudecode-mcp/internal/claude/wire"
)

// Usage is what a call spent, over all its turns.
type Usage struct {
	Model        string `json:"model"`
	DurationMS   int64  `json:"duration_ms"`
	Turns        int    `json:"turns"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// CacheRead and CacheWrite are part of InputTokens.
	CacheRead  int     `json:"cache_read_tokens"`
	CacheWrite int     `json:"cache_write_tokens"`
	CostUSD    float64 `json:"cost_usd"`
	Warm       bool    `json:"warm"`
}

func (u *Usage) observe(event wire.Event) {
	switch event := event.(type) {
	case wire.Init:
		u.Model = event.Model
	case wire.Reply:
		if !event.Subagent {
			u.Model = cmp.Or(event.Model, u.Model)
		}
	case wire.Result:
		u.count(event)
	}
}

func (u *Usage) count(result wire.Result) {
	total := Usage{Model: u.Model, Warm: u.Warm, Turns: u.Turns + result.Turns, CostUSD: result.CostUSD}
	for _, tokens := range result.TokensByModel {
		total.InputTokens += tokens.Input + tokens.CacheRead + tokens.CacheWrite
		total.CacheRead += tokens.CacheRead
		total.CacheWrite += tokens.CacheWrite
		total.OutputTokens += tokens.Output
	}
	*u = total
}

// Add counts in what an earlier try of the same call has spent.
func (u *Usage) Add(earlier Usage) {
	u.Turns += earlier.Turns
	u.InputTokens += earlier.InputTokens
	u.OutputTokens += earlier.OutputTokens
	u.CacheRead += earlier.CacheRead
	u.CacheWrite += earlier.CacheWrite
	u.CostUSD += earlier.CostUSD
}
