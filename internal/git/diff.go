package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"claudecode-mcp/internal/text"
)

// maxLineBytes is the longest line of a patch that is read whole.
const maxLineBytes = 32 << 20

// Sides are what a diff compares: a commit or tree, with a commit, the index or the working tree.
type Sides struct {
	From string
	// To is "" for the index or the working tree.
	To     string
	Staged bool
}

// WorkingTree reports whether the new side is what is on disk.
func (s Sides) WorkingTree() bool { return s.To == "" && !s.Staged }

// args use git's plumbing, whose output no configuration changes.
func (s Sides) args(pathspecs []string, options ...string) []string {
	args := []string{"diff-index"}
	if s.To != "" {
		args = []string{"diff-tree"}
	}
	if s.Staged {
		args = append(args, "--cached", "--ita-invisible-in-index")
	}
	args = append(args, "-r", "-z", "--raw", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
	args = append(args, options...)
	args = append(args, s.From)
	if s.To != "" {
		args = append(args, s.To)
	}
	return append(append(args, "--"), pathspecs...)
}

// Change is a file that differs between two sides.
type Change struct {
	// Status is A, D, M, R for renamed, T for a change of type, or U for unmerged.
	Status byte
	Old    Version
	New    Version
}

// Version is one side of a change. Both sides have a name, even if one does not exist.
type Version struct {
	Name string
	// Mode is "" if the file does not exist.
	Mode string
	// Blob is "" if it does not exist or is only on disk.
	Blob string
}

// IsSubmodule reports whether the change is to the commit at which a submodule stands.
func (c Change) IsSubmodule() bool { return c.Old.Mode == SubmoduleMode || c.New.Mode == SubmoduleMode }

// Changes may list a file of the working tree that was only touched.
func (r *Repo) Changes(ctx context.Context, sides Sides) (changes []Change, err error) {
	_, err = r.stream(ctx, sides.args(nil), "", func(output *bufio.Reader) error {
		changes, err = readChanges(output)
		return err
	})
	return changes, err
}

// Diff hands each line of each patch to the function that open returns for its file: from the first
// "@@" on, or the one line that says that the file is binary. A line is valid until the next.
func (r *Repo) Diff(ctx context.Context, sides Sides, pathspecs []string, open func(Change) func(line []byte)) ([]Unreadable, error) {
	warnings, err := r.stream(ctx, sides.args(pathspecs, "--patch", "--submodule=short"), "", func(output *bufio.Reader) error {
		changes, err := readChanges(output)
		if err != nil {
			return err
		}
		return readPatches(text.NewLines(output, maxLineBytes), changes, open)
	})
	return parseWarnings(warnings), err
}

// readChanges reads records such as ":100644 100644 hash hash R90", each followed by its names.
func readChanges(output *bufio.Reader) ([]Change, error) {
	field := func() string {
		read, _ := output.ReadString(0) // If git fails halfway, its exit tells why.
		return strings.TrimSuffix(read, "\x00")
	}
	var changes []Change
	for {
		words := strings.Fields(strings.TrimPrefix(field(), ":"))
		if len(words) == 0 {
			return changes, nil
		}
		if len(words) != 5 {
			return nil, fmt.Errorf("git printed the record %.100q, which cannot be read", words)
		}
		change := Change{
			Status: words[4][0],
			Old:    Version{Name: field(), Mode: unlessZero(words[0]), Blob: unlessZero(words[2])},
			New:    Version{Mode: unlessZero(words[1]), Blob: unlessZero(words[3])},
		}
		change.New.Name = change.Old.Name
		if change.Status == 'R' {
			change.New.Name = field()
		}
		changes = append(changes, change)
	}
}

func unlessZero(digits string) string {
	if strings.Trim(digits, "0") == "" {
		return ""
	}
	return digits
}

// readPatches finds each patch's file by the header that git must have written for it. They come in
// the order of the changes, but a file that was only touched has none, and a change of type has two.
func readPatches(lines *text.Lines, changes []Change, open func(Change) func([]byte)) error {
	var header string
	var take func([]byte)
	inHunks := false
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if errors.Is(err, text.ErrTooLong) {
			lines.Skip(line)
		} else if err != nil {
			return err
		}
		// Only a header can start a line so: content has a sign or a space before it.
		if bytes.HasPrefix(line, []byte("diff --git ")) {
			inHunks = false
			for string(line) != header {
				if len(changes) == 0 {
					return fmt.Errorf("git printed the header %.200q for a file that it has not listed", line)
				}
				header = changes[0].header()
				if string(line) == header {
					take = open(changes[0])
				}
				changes = changes[1:]
			}
			continue
		}
		inHunks = inHunks || bytes.HasPrefix(line, []byte("@@ "))
		isContent := inHunks && !bytes.HasPrefix(line, []byte("* Unmerged path "))
		if take != nil && (isContent || bytes.HasPrefix(line, []byte("Binary files "))) {
			take(line)
		}
	}
}

func (c Change) header() string {
	return "diff --git " + quote("a/"+c.Old.Name) + " " + quote("b/"+c.New.Name)
}

// quote writes a name as git does with core.quotePath off.
func quote(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if i := strings.IndexByte(special, b); i >= 0 {
			fmt.Fprintf(&quoted, `\%c`, letters[i])
		} else if b < ' ' || b == 0x7f {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}
