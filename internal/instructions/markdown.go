package instructions

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	markdown "github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"
)

var (
	frontmatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	// bareGlob is no valid YAML, and is what people write.
	bareGlob    = regexp.MustCompile(`(?m)^(paths:[ \t]+|[ \t]*-[ \t]+)([*{!].*?)[ \t]*$`)
	globInList  = regexp.MustCompile(`(?:[^,{]|\{[^}]*\})+`)
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	importMark  = regexp.MustCompile(`(?:^|[\s(])@((?:\\ |[^\s#])+)`)
)

// document is a file of instructions, taken apart.
type document struct {
	// text has no frontmatter and no comments.
	text string
	// globs are the files to which a rule is limited, if it is.
	globs   []string
	imports []string
}

func parse(content []byte) document {
	var doc document
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	if header := frontmatter.FindSubmatch(content); header != nil {
		doc.globs = parseGlobs(header[1])
		content = content[len(header[0]):]
	}
	tree := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	).Parse(markdown.NewReader(content))

	var kept strings.Builder
	copied := 0
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker returns no error.
		if !entering || node.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		doc.imports = append(doc.imports, findImports(prose(node, content))...)
		if block, ok := node.(*ast.HTMLBlock); ok && block.HTMLBlockType == ast.HTMLBlockType2 {
			start, end := extent(block)
			rest := htmlComment.ReplaceAll(content[start:end], nil)
			doc.imports = append(doc.imports, findImports(string(rest))...)
			kept.Write(content[copied:start])
			kept.Write(rest)
			copied = end
		}
		return ast.WalkContinue, nil
	})
	kept.Write(content[copied:])
	doc.text = strings.TrimSpace(kept.String())
	return doc
}

func extent(block *ast.HTMLBlock) (start, end int) {
	lines := block.Lines()
	if block.HasClosure() {
		return lines.At(0).Start, block.ClosureLine.Stop
	}
	return lines.At(0).Start, lines.At(lines.Len() - 1).Stop
}

// prose joins a node's own text, which the parser breaks at each underscore.
func prose(node ast.Node, source []byte) string {
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		piece, isText := child.(*ast.Text)
		if isText {
			all.Write(piece.Value(source))
		}
		if !isText || piece.SoftLineBreak() || piece.HardLineBreak() {
			all.WriteByte('\n')
		}
	}
	return all.String()
}

func findImports(prose string) []string {
	var targets []string
	for _, mark := range importMark.FindAllStringSubmatch(prose, -1) {
		target := strings.ReplaceAll(mark[1], `\ `, " ")
		targets = append(targets, target)
		if bare := strings.TrimRight(target, `.,;:!?)]"'`); bare != target { // It may end a sentence.
			targets = append(targets, bare)
		}
	}
	return targets
}

// parseGlobs reads "paths": a list, or one string with commas. A rule whose header does not parse has none.
func parseGlobs(header []byte) []string {
	var fields struct {
		Paths yaml.Node `yaml:"paths"`
	}
	if yaml.Unmarshal(bareGlob.ReplaceAll(header, []byte("$1'$2'")), &fields) != nil {
		return nil
	}
	var globs []string
	for _, item := range append(fields.Paths.Content, &fields.Paths) {
		for _, glob := range globInList.FindAllString(item.Value, -1) {
			globs = append(globs, strings.TrimSpace(glob))
		}
	}
	if !slices.ContainsFunc(globs, func(glob string) bool { return glob != "**" }) {
		return nil
	}
	return globs
}
