package call

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/config"
)

func TestACallThatHangsHoldsUpOthersOnlyForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &Service{settings: &config.Settings{}, cache: cacheState{writing: map[materialKey]chan struct{}{}}}
		c := &call{service: service, progress: startProgress(nil)}
		defer c.progress.stop()
		material := []wire.Part{{Text: strings.Repeat("x", minSharedBytes)}}
		c.awaitEntry(t.Context(), material)

		began := time.Now()
		c.awaitEntry(t.Context(), material)
		if waited := time.Since(began); waited != maxEntryWait {
			t.Errorf("the second call has waited for %v", waited)
		}
	})
}
