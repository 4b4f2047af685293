package install

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// Uninstall removes the server's entry, with all that the user has added to it.
func (c Client) Uninstall(out io.Writer) error {
	if c.manual {
		fmt.Fprintf(out, "Delete %q under %q in %s.\n", serverName, c.section, c.file())
		return nil
	}
	changed, err := c.rewrite(c.withoutEntry)
	if plain, ok := strings.CutSuffix(c.file(), ".jsonc"); ok && err == nil && !changed { // opencode reads both files.
		c.file = func() string { return plain + ".json" }
		changed, err = c.rewrite(c.withoutEntry)
	}
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w. Fix that and run this again, or delete %q under %q by hand",
			c.file(), err, serverName, c.section)
	}
	if changed {
		fmt.Fprintf(out, "Removed %s from %s. Restart %s.\n", serverName, c.file(), c.name)
	} else {
		fmt.Fprintf(out, "%s is not registered in %s.\n", serverName, c.file())
	}
	return nil
}

func (c Client) withoutEntry(content []byte) ([]byte, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		return content, nil
	}
	if c.usesTOML() {
		return removeFromTOML(content, c.section)
	}
	return removeFromJSON(content, c.section)
}
