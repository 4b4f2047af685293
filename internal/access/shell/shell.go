// Package shell finds the one plain command of a script, and refuses a script that could do more.
package shell

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	errNotPlain = errors.New("only one plain command is allowed, with no chain, substitution or redirection")
	escaped     = regexp.MustCompile(`\\.`)
)

// Bash returns the one command of a script, without any comment, if it has only literal words.
func Bash(script string) (string, error) {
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

// PowerShell returns the one command of a script, if it has only plain words.
func PowerShell(script string) (string, error) {
	command := strings.TrimSpace(script)
	if !powerShellWords.MatchString(command) {
		return "", errNotPlain
	}
	return command, nil
}
