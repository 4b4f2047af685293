package access

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/secret"
	"claudecode-mcp/internal/text"
)

// ErrSecret is the refusal of a file that is sent only if the caller names it or a rule opens it.
var ErrSecret = errors.New("it is likely to hold a secret")

const (
	// maxScanBytes bounds the search for a private key. Larger files are logs and data.
	maxScanBytes = 64 << 20
	// keyOverlap is more than secret.HoldsKey needs to see.
	keyOverlap = 1 << 10
)

// opened reports whether an --allow=Read(...) rule admits a place although it looks like a secret.
func (p *Policy) opened(place Place) bool {
	return p.allows("Read", func(scope string) bool { return p.covers(scope, place.Real) })
}

// screenName refuses what is named like a secret, or is git's own, under either of its paths.
func (p *Policy) screenName(place Place) error {
	for _, path := range slices.Compact([]string{place.Path, place.Real}) {
		// A folder may be called credentials, and the project may lie below a .git.
		named := secret.Named(path) && !paths.IsDir(path)
		gitsOwn := secret.InGitDir(strings.TrimPrefix(path, place.Root))
		if (named || gitsOwn) && !p.opened(place) {
			return ErrSecret
		}
	}
	return nil
}

// ScreenContent refuses text that holds a private key.
func (p *Policy) ScreenContent(place Place, content []byte) error {
	if secret.HoldsKey(content) && !p.opened(place) {
		return ErrSecret
	}
	return nil
}

// ScreenStream is ScreenContent for bytes as they were saved, of any size.
func (p *Policy) ScreenStream(place Place, content io.Reader) error {
	content = io.LimitReader(text.Decode(content), maxScanBytes)
	var window bytes.Buffer
	for {
		_, err := io.CopyN(&window, content, 256<<10)
		if denial := p.ScreenContent(place, window.Bytes()); denial != nil {
			return denial
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		window.Next(window.Len() - keyOverlap)
	}
}

// ScreenFile is ScreenContent for what is on disk. Whoever reads the file reports what else is wrong with it.
func (p *Policy) ScreenFile(place Place) error {
	if !paths.IsFile(place.Real) {
		return nil
	}
	file, err := os.Open(place.Real)
	if err != nil {
		return nil
	}
	defer file.Close()
	return p.ScreenStream(place, file)
}
