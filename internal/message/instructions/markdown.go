package instructions

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	markdown "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v3"
)

var (
	frontmatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	// bareGlob is no valid YAML, and is what people write.
	bareGlob    = regexp.MustCompile(`(?m)^(paths:[ \t]+|[ \t]*-[ \t]+)([*{!].*?)[ \t]*$`)
	globInList  = regexp.MustCompile(`(?:[^,{]|\{[^}]*\})+`)
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	importMark  = regexp.MustCompile(`(?:^|[\s(\[])[*_]*@((?:\\ |[^\s#\]])+)`)
	// deepNesting is a line in which 100 quotes or lists begin, or one that could lie in as many.
	deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+]\s|\d+[.)]\s)){100}|^[ \t]{200,}[-*+\d]`)

	errTooDeep = errors.New("its quotes or lists are nested over 100 deep")
)

// document is a file of instructions, taken apart.
type document struct {
	// text has no frontmatter and no comments.
	text string
	// globs are the files to which a rule is limited, if it is.
	globs   []string
	imports []string
}

func parse(content []byte) (document, error) {
	var doc document
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	if header := frontmatter.FindSubmatch(content); header != nil {
		doc.globs = parseGlobs(header[1])
		content = content[len(header[0]):]
	}
	if deepNesting.Match(content) {
		return doc, errTooDeep
	}
	tree := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		// The parsers of links and emphasis take quadratic time, and an import needs neither.
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0)),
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
	return doc, nil
}

func extent(block *ast.HTMLBlock) (start, end int) {
	lines := block.Lines()
	if block.HasClosure() {
		return lines.At(0).Start, block.ClosureLine.Stop
	}
	return lines.At(0).Start, lines.At(lines.Len() - 1).Stop
}

// prose joins a node's own text, without its code and comments.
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
	return htmlComment.ReplaceAllString(all.String(), " ")
}

func findImports(prose string) []string {
	var targets []string
	for _, mark := range importMark.FindAllStringSubmatch(prose, -1) {
		target := strings.ReplaceAll(mark[1], `\ `, " ")
		targets = append(targets, target)
		if bare := strings.TrimRight(target, `.,;:!?)"'*_`); bare != target { // It may end a sentence.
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
