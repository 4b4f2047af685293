package call

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"claudecode-mcp/internal/claude"
	"claudecode-mcp/internal/claude/wire"
)

const (
	// minSharedBytes is about the least that the API caches. Less is not worth a wait.
	minSharedBytes = 4 << 10
	// maxEntryWait is longer than a response usually takes to begin. One that hangs must not hold up others.
	maxEntryWait = 20 * time.Second
)

type materialKey [sha256.Size]byte

// cacheState is what calls know of each other's use of the API's cache.
type cacheState struct {
	mu sync.Mutex
	// writing has a channel for each material whose entry a call is about to write.
	writing map[materialKey]chan struct{}
	// markless is the Session.Binary under which the API has refused our cache mark.
	markless string
}

func (s *cacheState) takesMark(binary string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.markless != binary
}

func (s *cacheState) giveUpMarks(binary string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.markless = binary
}

// lead returns release to the first call with this key, which must call it once its response has begun.
// A later call gets a channel that release closes.
func (s *cacheState) lead(key materialKey) (release func(), other <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if begun := s.writing[key]; begun != nil {
		return nil, begun
	}
	begun := make(chan struct{})
	s.writing[key] = begun
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.writing, key)
		close(begun)
	}), nil
}

// marked returns the message with our cache mark on the last reusable part. Without a mark, reusable is nil.
func (c *call) marked(session *claude.Session) (parts, reusable []wire.Part) {
	if session.CacheLifetime() == "" || c.message.Reusable == 0 || !c.service.cache.takesMark(session.Binary()) {
		return c.message.Parts, nil
	}
	parts = slices.Clone(c.message.Parts)
	parts[c.message.Reusable-1].CacheLifetime = session.CacheLifetime()
	return parts, parts[:c.message.Reusable]
}

// awaitEntry waits until the response to an earlier call with the same material has begun, since the
// cache's entry can be read from then on. The caller must call release once its own response has begun.
func (c *call) awaitEntry(ctx context.Context, reusable []wire.Part) (release func()) {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q", c.model(), c.request.Effort, c.request.Schema)
	fmt.Fprintf(digest, "%q %q", c.request.SystemPrompt, c.instructions)
	size := 0
	for _, part := range reusable {
		_, _ = io.WriteString(digest, part.Text) // A hash does not fail.
		digest.Write(part.Data)
		size += len(part.Text) + len(part.Data)
	}
	if size < minSharedBytes {
		return func() {}
	}
	release, other := c.service.cache.lead(materialKey(digest.Sum(nil)))
	if release != nil {
		return release
	}
	c.progress.say("Waiting for another call to put the same files in the cache")
	select {
	case <-other:
	case <-time.After(maxEntryWait):
	case <-ctx.Done():
	}
	return func() {}
}
