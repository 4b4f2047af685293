package attach

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/text"
)

// lineRange is the whole file when it is zero.
type lineRange struct{ first, last int }

// addAllFound takes the files that a pattern found in dir, and counts those that it could.
func (g *gatherer) addAllFound(ctx context.Context, dir string, names []string, pattern string) (taken int) {
	for i, name := range names {
		if g.budget.tooManyFiles() || ctx.Err() != nil {
			g.budget.chargeFiles(len(names) - i)
			break
		}
		if g.addFound(ctx, filepath.Join(dir, name), pattern) {
			taken++
		}
	}
	return taken
}

// addFound takes a file that nobody named, or notes why not, and reports which it did.
func (g *gatherer) addFound(ctx context.Context, path, pattern string) bool {
	place, err := g.policy.Readable(path)
	switch {
	case err != nil:
	case access.NamedLikeSecret(place.Path) || access.NamedLikeSecret(place.Real) || inGitDir(g.policy.Name(place.Real)):
		err = errSecret
	case isMedia(place.Path) && !namesExtension(pattern, filepath.Base(path)):
		err = errMedia
	default:
		err = g.addFile(ctx, place, lineRange{}, true)
	}
	if err != nil && !paths.Missing(err) { // Git still lists a file that has been deleted.
		g.omitted.add(place.Name, place.Real, reasonFor(err))
	}
	return err == nil
}

// addFile reads a file that the policy admits. One that was only found must hold no private key.
func (g *gatherer) addFile(ctx context.Context, place access.Place, lines lineRange, found bool) error {
	key := sentKey{place.Real, lines}
	if g.sent[key] {
		return nil
	}
	file, size, err := g.open(place)
	if err != nil {
		return err
	}
	defer file.Close()

	switch {
	case !isMedia(place.Path):
		err = g.addText(ctx, place.Name, file, size, lines, found)
	case lines != lineRange{}:
		err = errors.New("an image or a PDF has no lines. Name it without a range")
	default:
		err = g.addMedia(place.Name, file, size)
	}
	g.sent[key] = err == nil
	return err
}

// open goes through os.Root, so that a link swapped in after the policy's check cannot lead out.
func (g *gatherer) open(place access.Place) (*os.File, int64, error) {
	// Merely opening a pipe or a device can disturb its other users.
	info, err := os.Stat(place.Real)
	if err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	dir, name := filepath.Split(place.Real)
	if g.dir == nil || g.dirPath != dir {
		if err := g.enter(place.Root, dir); err != nil {
			return nil, 0, err
		}
	}
	file, err := g.dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info.Size(), err
}

// enter keeps a folder open, since the next file is likely to be in it too.
func (g *gatherer) enter(allowed, dir string) error {
	g.leave()
	root, err := os.OpenRoot(allowed)
	if err != nil {
		return err
	}
	defer root.Close()
	inside, _ := paths.Within(allowed, dir)
	g.dirPath = dir
	g.dir, err = root.OpenRoot(inside)
	return err
}

func (g *gatherer) leave() {
	if g.dir != nil {
		g.dir.Close()
		g.dir = nil
	}
}

func (g *gatherer) addText(ctx context.Context, name string, file io.Reader, size int64, lines lineRange, found bool) error {
	g.reader.Reset(text.Decode(file))
	g.scratch = g.scratch[:0]
	last, err := g.readLines(ctx, lines)
	body := bytes.Clone(g.scratch)
	if errors.Is(err, text.ErrTooLong) {
		if lines != (lineRange{}) {
			size = 0 // The range's size is unknown, and the file's would mislead.
		}
		g.budget.chargeText(name, max(size, int64(len(body))))
		return nil
	} else if err != nil {
		return err
	}
	if found && access.HoldsPrivateKey(body) {
		return errSecret
	}
	g.budget.chargeText(name, int64(len(body)))
	b := fileBlock(name, body)
	if lines != (lineRange{}) {
		b.firstLine = lines.first
		b.attributes += fmt.Sprintf(` lines="%d-%d"`, lines.first, last)
	}
	g.blocks = append(g.blocks, b)
	return nil
}

// readLines puts the lines of a range in g.scratch, and returns the number of the last one. It stops
// at the first NUL, at the end of the range, or just past the budget.
func (g *gatherer) readLines(ctx context.Context, lines lineRange) (last int, err error) {
	if lines == (lineRange{}) {
		lines.last = math.MaxInt
	}
	line, innerCR := 1, false
	for line <= lines.last && !errors.Is(err, io.EOF) {
		var chunk []byte
		chunk, err = g.reader.ReadSlice('\n')
		if len(chunk) > 0 {
			last, innerCR = line, innerCR || line == 1 && bytes.IndexByte(chunk[:len(chunk)-1], '\r') >= 0
		}
		if line >= lines.first {
			g.scratch = append(g.scratch, chunk...)
		}
		switch {
		case bytes.IndexByte(chunk, 0) >= 0:
			return 0, text.ErrBinary
		case len(g.scratch) > g.budget.textLeft():
			return last, text.ErrTooLong
		case ctx.Err() != nil:
			return 0, context.Cause(ctx)
		case err == nil:
			line++
		case !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
			return 0, err
		}
	}
	if line == 1 && innerCR {
		return 0, errLoneCR
	}
	if last < lines.first {
		return 0, fmt.Errorf("the file has only %s. Start the range earlier", text.Count(last, "line"))
	}
	return last, text.Check(g.scratch)
}
