package claude

import (
	"cmp"

	"claudecode-mcp/internal/wire"
)

// Usage is what a call spent, over all its turns.
type Usage struct {
	Model        string  `json:"model"`
	DurationMS   int64   `json:"duration_ms"`
	Turns        int     `json:"turns"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
	Warm         bool    `json:"warm"`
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
		total.OutputTokens += tokens.Output
	}
	*u = total
}
