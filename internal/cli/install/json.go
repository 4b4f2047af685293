package install

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/text"
	"claudecode-mcp/internal/text/jsontree"

	"github.com/tailscale/hujson"
)

var (
	firstIndent = regexp.MustCompile(`\n([ \t]+)"`)
	startsLine  = regexp.MustCompile(`^[ \t\r]*\n`)
)

// jsonObject edits an object in place, in the layout of its file.
type jsonObject struct {
	*hujson.Object
	// margin is the line break and indentation before its closing brace, and step one more level.
	margin, step string
}

func editJSON(content []byte, section string, entry []field) ([]byte, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + newline(content))
	}
	file, object, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{section, serverName} {
		object, err = object.child(key)
		if err != nil {
			return nil, err
		}
	}
	err = object.setAll(entry)
	return file.Pack(), err
}

func removeFromJSON(content []byte, section string) ([]byte, error) {
	file, top, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	servers, err := top.child(section)
	if err != nil || servers.find(serverName) == nil {
		return content, nil // What is no object holds no entry.
	}
	for i, member := range slices.Backward(servers.Members) {
		if jsontree.Name(member) == serverName {
			servers.remove(i)
		}
	}
	return file.Pack(), nil
}

func parseJSON(content []byte) (hujson.Value, jsonObject, error) {
	file, err := hujson.Parse(slices.Clone(content))
	if err != nil {
		return file, jsonObject{}, fmt.Errorf("it does not parse (%w)", err)
	}
	top, ok := file.Value.(*hujson.Object)
	if !ok {
		return file, jsonObject{}, errors.New("it does not hold an object")
	}
	object := jsonObject{top, newline(content), "  "}
	if indent := firstIndent.FindSubmatch(content); indent != nil {
		object.step = string(indent[1])
	}
	return file, object, nil
}

func (o jsonObject) setAll(fields []field) error {
	for _, f := range fields {
		env, nested := f.value.(variables)
		if !nested {
			o.set(f)
			continue
		}
		object, err := o.child(f.key)
		if err != nil {
			return err
		}
		for _, variable := range env {
			// Any other value than those which we write is the user's.
			ours := []string{`""`, `"$` + variable.key + `"`}
			if old := object.find(variable.key); old == nil || slices.Contains(ours, string(bare(old))) {
				object.set(variable)
			}
		}
	}
	return nil
}

// set leaves a value that is already right as the user has laid it out.
func (o jsonObject) set(f field) {
	value, _ := hujson.Parse(literal(f.value)) // It is JSON.
	old := o.find(f.key)
	if old == nil {
		o.add(f.key, value.Value)
	} else if !bytes.Equal(bare(old), bare(&value)) && !f.exceededBy(bare(old)) {
		old.Value = value.Value
	}
}

func (o jsonObject) child(key string) (jsonObject, error) {
	if o.find(key) == nil {
		o.add(key, &hujson.Object{})
	}
	object, ok := o.find(key).Value.(*hujson.Object)
	if !ok {
		return o, fmt.Errorf("its %q is not an object", key)
	}
	return jsonObject{object, o.margin + o.step, o.step}, nil
}

func (o jsonObject) find(key string) *hujson.Value { return jsontree.Get(o.Object, key) }

// remove keeps the comments before a member, which may belong to the one above it.
func (o jsonObject) remove(i int) {
	removed := o.Members[i]
	o.Members = slices.Delete(o.Members, i, i+1)
	next := &o.AfterExtra
	if i < len(o.Members) {
		next = &o.Members[i].Name.BeforeExtra
	}
	comments := bytes.TrimRight(removed.Name.BeforeExtra, " \t\r\n")
	if len(comments) > 0 && !startsLine.Match(*next) { // A comment needs its line break.
		comments = removed.Name.BeforeExtra
	}
	*next = slices.Concat(comments, *next)
	if i == 0 || i < len(o.Members) {
		return
	}

	// hujson writes a trailing comma if the last value has an AfterExtra, be it an empty one.
	last := &o.Members[i-1].Value
	if removed.Value.AfterExtra != nil {
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
		return
	}
	o.AfterExtra = slices.Concat(last.AfterExtra, o.AfterExtra)
	last.AfterExtra = nil
}

// add appends a member. A comment after the last one stays on that one's line.
func (o jsonObject) add(key string, value hujson.ValueTrimmed) {
	comments := strings.TrimRight(string(o.AfterExtra), " \t\r\n")
	o.AfterExtra = hujson.Extra(o.margin)
	var trailingComma hujson.Extra
	if len(o.Members) > 0 && o.Members[len(o.Members)-1].Value.AfterExtra != nil {
		trailingComma = hujson.Extra{}
	}
	o.Members = append(o.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + o.margin + o.step), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value, AfterExtra: trailingComma},
	})
}

func bare(value *hujson.Value) []byte {
	minimal := value.Clone()
	minimal.Minimize()
	return minimal.Pack()
}

// literal writes a string, a number or a list of strings on one line, as both JSON and TOML read it.
func literal(value any) []byte {
	if list, ok := value.([]string); ok {
		items := make([][]byte, len(list))
		for i, item := range list {
			items[i] = literal(item)
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(", ")), []byte("]"))
	}
	encoded, _ := text.JSON(value) // Strings and numbers always encode.
	return encoded
}
