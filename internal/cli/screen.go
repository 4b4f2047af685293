package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"claudecode-mcp/internal/call"
	"claudecode-mcp/internal/text"
)

const clearLine = "\r\x1b[K"

// screen shares a terminal between a line of progress and Claude's text as it comes.
type screen struct {
	showsProgress bool

	mu         sync.Mutex
	inProgress bool
	inText     bool
	written    strings.Builder
}

func (s *screen) progress(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inText && message == call.Writing {
		return
	}
	s.endLine()
	if !s.showsProgress {
		return
	}
	width, _, _ := term.GetSize(int(os.Stderr.Fd())) // Zero if unknown.
	fmt.Fprint(os.Stderr, text.Clip(withoutControls(message), max(40, width)-4))
	s.inProgress = true
}

func (s *screen) write(piece string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.inText {
		s.endLine()
	}
	s.inText = true
	s.written.WriteString(piece)
	fmt.Print(withoutControls(piece))
}

func (s *screen) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLine()
}

// endLine leaves the cursor at the start of an empty line.
func (s *screen) endLine() {
	if s.inProgress {
		fmt.Fprint(os.Stderr, clearLine)
	}
	if s.inText && !strings.HasSuffix(s.written.String(), "\n") {
		fmt.Println()
	}
	s.inProgress = false
	s.inText = false
}

// hasShown is false for an answer that was not streamed, or not last.
func (s *screen) hasShown(answer string) bool { return strings.HasSuffix(s.written.String(), answer) }
