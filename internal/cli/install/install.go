// Package install registers the server in a client's configuration, and removes it again.
//
// It sets only the keys that it knows in the server's own entry. All else in the file stays byte
// for byte, also what the user has added to that entry.
package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"claudecode-mcp/internal/config"
)

const serverName = "claudecode"

// field is a key of the entry. Its value is a string, an int64, a []string or variables.
type field struct {
	key   string
	value any
}

// exceededBy reports whether the field is a timeout that the user has raised.
func (f field) exceededBy(written []byte) bool {
	ours, isTimeout := f.value.(int64)
	theirs, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(string(written)), "_", ""), 64)
	return isTimeout && err == nil && theirs > float64(ours)
}

// variables are the members of an "env" object.
type variables []field

// Install writes the entry, or only prints it. Advice goes to a stream of its own, so that a
// printed entry can be piped.
func (c Client) Install(out, advice io.Writer, settings *config.Settings, printOnly bool) error {
	entry, remarks, err := c.entry(settings)
	if err != nil {
		return err
	}
	if printOnly || c.manual {
		shown, err := c.edit(nil, entry)
		if err != nil {
			return err
		}
		fmt.Fprintf(advice, "This goes in %s:\n", c.file())
		fmt.Fprintf(out, "%s", shown)
	} else if err := c.register(out, entry); err != nil {
		return fmt.Errorf("%s is left as it was: %w. "+
			"Fix that and run this again, or add by hand what `claudecode-mcp install %s --print` shows",
			c.file(), err, c.name)
	}
	fmt.Fprintln(advice, "Settings:", cmp.Or(strings.Join(settings.Given, " "), "the defaults"))
	for _, remark := range remarks {
		fmt.Fprintln(advice, "Note:", remark)
	}
	return nil
}

func (c Client) register(out io.Writer, entry []field) error {
	changed, err := c.rewrite(func(content []byte) ([]byte, error) { return c.edit(content, entry) })
	if err != nil {
		return err
	}
	if changed {
		fmt.Fprintf(out, "Registered %s in %s. Restart %s to use it.\n", serverName, c.file(), c.name)
	} else {
		fmt.Fprintf(out, "%s is already registered in %s.\n", serverName, c.file())
	}
	return nil
}

// rewrite edits the client's file, and keeps its BOM.
func (c Client) rewrite(edit func([]byte) ([]byte, error)) (changed bool, err error) {
	return update(c.file(), func(before []byte) ([]byte, error) {
		body := bytes.TrimPrefix(before, []byte("\ufeff"))
		bom := before[:len(before)-len(body)]
		after, err := edit(body)
		if err != nil {
			return nil, err
		}
		if c.plainJSON && len(after) > 0 && !json.Valid(after) {
			return nil, errors.New("it has a comment or a trailing comma, which this client does not accept")
		}
		return slices.Concat(bom, after), nil
	})
}

func (c Client) edit(content []byte, entry []field) ([]byte, error) {
	if c.usesTOML() {
		return editTOML(content, c.section, entry)
	}
	return editJSON(content, c.section, entry)
}

func (c Client) usesTOML() bool { return filepath.Ext(c.file()) == ".toml" }

// newline is the line ending that a file uses.
func newline(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
