package text

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON is json.Marshal for text that people and models read: <, > and & stay as they are.
func JSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Quote is JSON for a string, which cannot fail.
func Quote(s string) string {
	quoted, _ := JSON(s)
	return string(quoted)
}

// TooDeep reports whether encoding/json gave up at its limit on nesting, for which it has no error value.
func TooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}
