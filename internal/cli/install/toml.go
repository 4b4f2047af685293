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

var errInline = errors.New("its servers are written inline or with dotted keys, which cannot be edited safely")

// statement is a table's header, or a pair of key and value. The file is edited as text, since
// encoding it anew would lose its comments.
type statement struct {
	table []string
	// key is nil for a header.
	key []string
	// start and end enclose a pair, or a header's first key.
	start, end int
}

func statements(content []byte) []statement {
	var all []statement
	var table []string
	var parser unstable.Parser
	parser.Reset(content)
	for parser.NextExpression() {
		node := parser.Expression()
		var path []string
		for keys := node.Key(); keys.Next(); {
			path = append(path, string(keys.Node().Data))
		}
		key, raw := path, node.Raw
		if node.Kind != unstable.KeyValue {
			table = path
			key, raw = nil, node.Child().Raw
		}
		all = append(all, statement{table, key, int(raw.Offset), int(raw.Offset + raw.Length)})
	}
	return all
}

// lines returns where the statement's first line starts and its last one ends.
func (s statement) lines(content []byte) (start, end int) {
	start = bytes.LastIndexByte(content[:s.start], '\n') + 1
	rest := bytes.IndexByte(content[s.end:], '\n')
	if rest < 0 {
		return start, len(content)
	}
	return start, s.end + rest + 1
}

func editTOML(content []byte, section string, entry []field) ([]byte, error) {
	if err := checkTOML(content); err != nil {
		return nil, err
	}
	table := []string{section, serverName}
	eol := newline(content)
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = slices.Concat(content, []byte(eol))
	}
	if len(statementsIn(content, table)) == 0 {
		header := fmt.Sprintf("[%s.%s]%s", section, serverName, eol)
		if len(content) > 0 {
			header = eol + header
		}
		content = slices.Concat(content, []byte(header))
	}
	for _, f := range entry {
		content = setInTOML(content, table, f)
	}
	if checkTOML(content) != nil {
		return nil, errInline
	}
	return content, nil
}

func statementsIn(content []byte, table []string) []statement {
	return slices.DeleteFunc(statements(content), func(s statement) bool { return !slices.Equal(s.table, table) })
}

// setInTOML leaves a pair that is already right as the user has laid it out.
func setInTOML(content []byte, table []string, f field) []byte {
	inTable := statementsIn(content, table)
	i := slices.IndexFunc(inTable, func(s statement) bool { return slices.Equal(s.key, []string{f.key}) })
	if i < 0 {
		_, end := inTable[len(inTable)-1].lines(content)
		line := fmt.Appendf(nil, "%s = %s%s", f.key, literal(f.value), newline(content))
		return slices.Concat(content[:end], line, content[end:])
	}
	start, end := inTable[i].start, inTable[i].end
	old := content[start:end]
	_, oldValue, _ := bytes.Cut(old, []byte("="))
	pair := fmt.Appendf(nil, "%s = %s", f.key, literal(keepingNames(f, old)))
	if sameTOML(old, pair) || f.exceededBy(oldValue) {
		return content
	}
	return slices.Concat(content[:start], pair, content[end:])
}

// removeFromTOML keeps the lines that hold only a comment: they may be about what follows.
func removeFromTOML(content []byte, section string) ([]byte, error) {
	if err := checkTOML(content); err != nil {
		return nil, err
	}
	blankLine := []byte("\n" + newline(content))
	for _, s := range slices.Backward(statements(content)) {
		path := slices.Concat(s.table, s.key)
		if len(path) < 2 || path[0] != section || path[1] != serverName {
			continue
		}
		start, end := s.lines(content)
		if s.key == nil && bytes.HasSuffix(content[:start], blankLine) {
			start -= len(blankLine) - 1
		}
		content = slices.Concat(content[:start], content[end:])
	}
	var left struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	_ = toml.Unmarshal(content, &left) // Servers of another shape are none of ours.
	if _, stillThere := left.Servers[serverName]; stillThere {
		return nil, errInline
	}
	return content, nil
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
		return fmt.Errorf("it does not parse (line %d: %w)", line, err)
	}
	if err != nil {
		return fmt.Errorf("it does not parse (%w)", err)
	}
	return nil
}
