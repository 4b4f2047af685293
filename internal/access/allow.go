package access

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"claudecode-mcp/internal/access/rule"
)

// Rule is a permission rule.
type Rule = rule.Rule

var toolName = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)

// ParseAllowRule accepts only the rules that the server can hold Claude to.
func ParseAllowRule(written string) (Rule, error) {
	allowed, err := rule.Parse(written)
	if err != nil {
		return Rule{}, err
	}
	if !toolName.MatchString(allowed.Tool) {
		return Rule{}, errors.New("name one of the CLI's built-in tools, such as WebSearch or Bash; no MCP server is loaded")
	}
	for name := range tools {
		if name != allowed.Tool && strings.EqualFold(name, allowed.Tool) { // The CLI would ignore the rule.
			return Rule{}, fmt.Errorf("the tool is spelt %s", name)
		}
	}
	if strings.HasSuffix(written, "()") {
		return Rule{}, errors.New("fill the brackets, or leave them out to allow every use")
	}
	return allowed, checkScope(allowed)
}

func checkScope(allowed Rule) error {
	known := tools[allowed.Tool]
	leavesProject := strings.HasPrefix(allowed.Scope, "//") || strings.HasPrefix(allowed.Scope, "~")
	opensSecret := known.scopeExample != "" && allowed.Scope != "" && !leavesProject
	if known.effect == readsFiles && !opensSecret {
		return errors.New("use --access and --add-dir to say what Claude may read; " +
			"a rule such as Read(.env) only opens a likely secret there")
	}
	if allowed.Scope == "" {
		return nil
	}
	if known.scopeExample == "" {
		return errors.New("this tool takes no scope in brackets")
	}
	if !strings.HasPrefix(allowed.Scope, known.scopePrefix) {
		return fmt.Errorf("write it as %s(%s)", allowed.Tool, known.scopeExample)
	}
	return nil
}

// allows reports whether an --allow rule for the tool has no scope, or one that fits.
func (p *Policy) allows(tool string, fits func(scope string) bool) bool {
	for _, rule := range p.Allow {
		if rule.Tool != tool {
			continue
		}
		if rule.Scope == "" || fits(rule.Scope) {
			return true
		}
	}
	return false
}

// covers reports whether the scope of an --allow rule takes in a path.
func (p *Policy) covers(scope, path string) bool {
	return rule.Covers(scope, p.Project, p.roots(), path)
}

// runnable returns nil if an --allow rule admits the script. plain returns the script's one command.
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
		return withoutArguments || rule.Wildcard(scope, command)
	}
	if !p.allows(tool, fits) {
		return errNotAllowed
	}
	return nil
}
