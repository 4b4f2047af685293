package message

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/access/scope"
	"claudecode-mcp/internal/message/diff"
	"claudecode-mcp/internal/message/excerpt"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
)

// addAllFound adds the files that a pattern found in a folder, and returns how many it has added.
func (g *gatherer) addAllFound(ctx context.Context, folder access.Place, files []scope.File, pattern glob.Pattern) int {
	taken := 0
	for i, file := range files {
		if g.budget.tooManyFiles() || ctx.Err() != nil {
			g.budget.chargeFiles(len(files) - i)
			break
		}
		place, err := folder.Below(file.Name)
		if err == nil {
			err = g.addFound(ctx, place, file, pattern)
		}
		if err == nil {
			taken++
		} else if !paths.Missing(err) { // Git still lists a file that has been deleted.
			g.omitted.Add(place.Name, err)
		}
	}
	return taken
}

// addFound adds a file that nobody named. Its error is the reason for leaving the file out.
func (g *gatherer) addFound(ctx context.Context, place access.Place, file scope.File, pattern glob.Pattern) error {
	if g.sent[sentKey{real: place.Real}] {
		return nil
	}
	if omit.IsMedia(place.Path) && !namesExtension(string(pattern), filepath.Base(place.Path)) {
		return omit.Media
	}
	if omit.IsMedia(place.Path) {
		err := g.addMedia(place)
		if errors.Is(err, errUnfit) {
			return omit.Corrupt
		}
		return err
	}
	if bulk := omit.Bulk(file.Name, file.Attributes); bulk != nil {
		_, err := os.Stat(place.Real)
		return cmp.Or(err, bulk)
	}
	lines, err := excerpt.Read(ctx, place, excerpt.Range{}, g.budget.textLeft())
	if err != nil {
		return err
	}
	whole := lines.Cleaner
	if lines.Cut && !g.budget.exceeded() {
		whole, err = excerpt.Survey(ctx, place) // A file that is to be left out must not count.
	}
	if err := cmp.Or(err, omit.BulkContent(file.Name, whole)); err != nil {
		return err
	}
	g.addText(place, excerpt.Range{}, lines)
	return nil
}

// addNamed takes a file that the caller has named, also if it is bulk.
func (g *gatherer) addNamed(ctx context.Context, place access.Place, lines excerpt.Range) error {
	if g.sent[sentKey{place.Real, lines}] {
		return nil
	}
	if omit.IsMedia(place.Path) && !lines.IsWhole() {
		return errors.New("an image or a PDF has no lines. Name it without a range")
	}
	if omit.IsMedia(place.Path) {
		return g.addMedia(place)
	}
	read, err := excerpt.Read(ctx, place, lines, g.budget.textLeft())
	if err == nil {
		g.addText(place, lines, read)
	}
	return err
}

func (g *gatherer) addText(place access.Place, asked excerpt.Range, lines excerpt.Excerpt) {
	if lines.Cut {
		size := int64(g.budget.textLeft()) + 1
		// A range's size is unknown, and the file's would mislead.
		if info, err := os.Stat(place.Real); err == nil && asked.IsWhole() {
			size = max(size, info.Size())
		}
		g.budget.overdraw(place.Name, size)
		return
	}
	b := fileBlock(place.Name, lines.Text)
	if !asked.IsWhole() {
		b.attributes += fmt.Sprintf(` lines="%d-%d"`, lines.First, lines.Last)
	}
	if asked.IsWhole() {
		g.message.Seen.AddLines(place.Real, "", 1, diff.ToTheEnd)
	}
	g.budget.chargeText(place.Name, int64(len(lines.Text)))
	g.omitted.AddChanges(place.Name, lines.Cleaner)
	g.addBlock(place, asked, b)
}

func (g *gatherer) addBlock(place access.Place, asked excerpt.Range, b block) {
	b.path = place.Real
	g.blocks = append(g.blocks, b)
	g.sent[sentKey{place.Real, asked}] = true
	g.message.Touched = append(g.message.Touched, place.Path)
}
