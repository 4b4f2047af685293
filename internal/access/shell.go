package access

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var errNotPlain = errors.New("only one plain command is allowed, with no chain, substitution or redirection")

// runnable tells why Claude may not run a command with a shell tool.
func (p *Policy) runnable(tool, script string, plain func(string) (string, error)) error {
	if p.AllowsAll(tool) {
		return nil
	}
	command, err := plain(script)
	if err != nil {
		return err
	}
	fits := func(scope string) bool {
		if prefix, ok := strings.CutSuffix(scope, ":*"); ok {
			scope = prefix + " *"
		}
		withoutArguments := scope == command+" *"
		return withoutArguments || wildcardMatch(scope, command)
	}
	if !p.allows(tool, fits) {
		return errNotAllowed
	}
	return nil
}

// plainCommand returns the one command of a script, without any comment, if it has only literal words.
func plainCommand(script string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", errNotPlain
	}
	for node := range syntax.Preorder(file) {
		if !isPlain(node) {
			return "", errNotPlain
		}
	}
	command := file.Stmts[0]
	return script[command.Pos().Offset():command.End().Offset()], nil
}

func isPlain(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.File, *syntax.CallExpr, *syntax.Assign, *syntax.Word:
		return true
	case *syntax.Stmt:
		return !node.Background && !node.Negated
	case *syntax.SglQuoted:
		return !node.Dollar
	case *syntax.DblQuoted:
		return !node.Dollar
	case *syntax.Lit:
		// The user's shell may be zsh, which expands forms such as $=x that bash takes as text.
		return !strings.Contains(escaped.ReplaceAllString(node.Value, ""), "$")
	}
	return false
}

// powerShellWords leaves out all that could chain, expand, call or redirect, inside quotes too.
var powerShellWords = regexp.MustCompile(`^[\pL\pN _./\\:=,*?+'"~^\[\]-]+$`)

func plainPowerShell(script string) (string, error) {
	command := strings.TrimSpace(script)
	if !powerShellWords.MatchString(command) {
		return "", errNotPlain
	}
	return command, nil
}
