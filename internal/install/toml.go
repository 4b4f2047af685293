package install

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// editTOML splices text, since encoding the file anew would lose its comments.
func editTOML(content []byte, section string, entry []field) ([]byte, error) {
	if err := checkTOML(content); err != nil {
		return nil, fmt.Errorf("it does not parse (%w)", err)
	}
	table, eol := []string{section, serverName}, newline(content)
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = slices.Concat(content, []byte(eol))
	}
	if _, _, found := locate(content, table, ""); !found {
		gap := eol[:min(len(eol), len(content))]
		content = fmt.Appendf(slices.Clone(content), "%s[%s.%s]%s", gap, section, serverName, eol)
	}
	for _, f := range entry {
		start, end, _ := locate(content, table, f.key)
		line := fmt.Appendf(nil, "%s = %s", f.key, literal(keepingNames(f, content[start:end])))
		switch {
		case start == end:
			line = append(line, eol...)
		case sameTOML(content[start:end], line) || f.exceededBy(content[start+bytes.IndexByte(content[start:end], '=')+1:end]):
			continue
		}
		content = slices.Concat(content[:start], line, content[end:])
	}
	if checkTOML(content) != nil {
		return nil, errors.New("its servers are written inline or with dotted keys, which cannot be edited safely")
	}
	return content, nil
}

// locate finds a key's pair in a table or, failing that, the empty place for it at the table's end.
func locate(content []byte, table []string, key string) (start, end int, tableFound bool) {
	var parser unstable.Parser
	inside := false
	for parser.Reset(content); parser.NextExpression(); {
		node := parser.Expression()
		var path []string
		var reach int
		for keys := node.Key(); keys.Next(); {
			path, reach = append(path, string(keys.Node().Data)), int(keys.Node().Raw.Offset)
		}
		if node.Kind != unstable.KeyValue {
			inside = slices.Equal(path, table)
		} else if reach = int(node.Raw.Offset + node.Raw.Length); inside && slices.Equal(path, []string{key}) {
			return int(node.Raw.Offset), reach, true
		}
		if inside {
			start, tableFound = reach+bytes.IndexByte(content[reach:], '\n')+1, true
		}
	}
	return start, start, tableFound
}

// keepingNames adds to a list of variables, so that those which the user has listed stay.
func keepingNames(f field, oldPair []byte) any {
	var old struct {
		Names []string `toml:"env_vars"`
	}
	names, isList := f.value.([]string)
	if !isList || toml.Unmarshal(oldPair, &old) != nil || old.Names == nil {
		return f.value
	}
	for _, name := range names {
		if !slices.Contains(old.Names, name) {
			old.Names = append(old.Names, name)
		}
	}
	return old.Names
}

func sameTOML(a, b []byte) bool {
	var first, second any
	return toml.Unmarshal(a, &first) == nil && toml.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func checkTOML(content []byte) error {
	err := toml.Unmarshal(content, new(any))
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}
