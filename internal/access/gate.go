package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"claudecode-mcp/internal/access/rule"
	"claudecode-mcp/internal/access/secret"
	"claudecode-mcp/internal/access/shell"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
	"claudecode-mcp/internal/text"
)

var (
	errNotAllowed = errors.New("no --access or --allow setting admits it")
	errMalformed  = errors.New("its input is malformed")
	errMarker     = errors.New("its text has the marker of a masked secret, which must not end up in a file")
)

// Use is what Claude wants to do.
type Use struct {
	Tool  string
	Input json.RawMessage
	// Cwd is where a relative path starts, if that is not the project.
	Cwd string
}

// Verdict says whether the gate admits a Use, and what the Use touches.
type Verdict struct {
	// Denial is the reason, or nil if the use is admitted.
	Denial error
	// Subject is the file, pattern, command or address, on one short line.
	Subject string
	// File is the absolute path of the file that it reads or writes, if it names one.
	File   string
	Writes bool
}

// Gate judges the tool uses of one call. The CLI's flags alone would let Claude read past chats and
// the user's additional directories, and run what the user's own rules allow.
type Gate struct {
	policy *Policy

	mu sync.Mutex
	// spills are the files in which the CLI keeps this call's long tool results until it exits.
	spills []string
}

// NewGate judges by a policy.
func NewGate(policy *Policy) *Gate { return &Gate{policy: policy} }

// arguments are those of a use that the gate looks at.
type arguments struct {
	cwd     string
	file    string
	subject string
	// searched is where a search starts.
	searched string
	// hasMarker is set if any argument has the marker of a masked secret.
	hasMarker bool
}

func (a arguments) filePath() string {
	if a.file == "" {
		return ""
	}
	return filepath.Clean(paths.AsToolsRead(a.cwd, a.file))
}

// arguments matches keys exactly, as the CLI does. A struct would let "FILE_PATH" stand in for
// "file_path", and the gate would judge another file than the one that is read.
func (g *Gate) arguments(use Use) (arguments, error) {
	args := arguments{cwd: cmp.Or(use.Cwd, g.policy.Project)}
	var given map[string]json.RawMessage
	if json.Unmarshal(use.Input, &given) != nil {
		return args, errMalformed
	}
	for _, value := range given {
		var argument string
		_ = json.Unmarshal(value, &argument) // Only a string can be written to a file.
		args.hasMarker = args.hasMarker || secret.HasMarker([]byte(argument))
	}
	known := tools[use.Tool]
	names := map[*string]string{&args.file: known.file, &args.subject: known.subject, &args.searched: "path"}
	for target, name := range names {
		value, present := given[name]
		if name != "" && present && json.Unmarshal(value, target) != nil {
			return args, errMalformed
		}
	}
	return args, nil
}

// Judge denies what it does not understand.
func (g *Gate) Judge(ctx context.Context, use Use) Verdict {
	known := tools[use.Tool]
	args, err := g.arguments(use)
	verdict := Verdict{Denial: err, Subject: g.subject(args), File: args.filePath(), Writes: known.effect == writesFiles}
	if !g.policy.gives(use.Tool) {
		verdict.Denial = errNotAllowed
	}
	if verdict.Denial == nil && known.effect.changesThings() && args.hasMarker {
		verdict.Denial = errMarker
	}
	if verdict.Denial == nil && known.judge != nil {
		verdict.Denial = known.judge(g, ctx, args)
	}
	return verdict
}

// Activity describes a use in a line of progress, such as "Reading main.go".
func (g *Gate) Activity(use Use) string {
	args, _ := g.arguments(use) // A malformed use has no subject to show.
	activity := cmp.Or(tools[use.Tool].activity, "Using "+use.Tool)
	return strings.TrimSpace(activity + " " + g.subject(args))
}

func (g *Gate) subject(args arguments) string {
	if args.file != "" {
		return text.Clip(g.policy.Name(args.filePath()), 300)
	}
	subject := args.subject
	if args.searched != "" {
		subject += " in " + g.policy.Name(args.searched)
	}
	return text.Clip(g.policy.Redact(subject), 200)
}

// OpenSpill lets Claude read a file to which the CLI has moved a long result. It ignores "".
func (g *Gate) OpenSpill(file string) {
	if file != "" {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.spills = append(g.spills, file)
	}
}

func (g *Gate) isSpill(path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Contains(g.spills, path)
}

// admits returns a check for judgePath.
func (g *Gate) admits(asker Asker) func(string) error {
	return func(path string) error {
		_, err := g.policy.Admit(path, asker)
		return err
	}
}

func (g *Gate) judgeRead(ctx context.Context, args arguments) error {
	return judgePath(args.cwd, args.file, func(path string) error {
		if g.isSpill(path) {
			return nil
		}
		place, err := g.policy.Admit(path, Model)
		if err != nil {
			return err
		}
		return place.checkNothingMasked(ctx)
	})
}

func (g *Gate) judgeGrep(_ context.Context, args arguments) error {
	return judgePath(args.cwd, args.searched, g.admits(Grep))
}

func (g *Gate) judgeGlob(_ context.Context, args arguments) error {
	// The tool reports a pattern that is invalid.
	folder, below, _ := glob.Split(paths.AsToolsRead(args.cwd, args.searched), args.subject)
	if strings.Contains(string(below), "../") {
		return ErrOutside
	}
	return g.admits(Glob)(folder)
}

func (g *Gate) judgeWrite(ctx context.Context, args arguments) error {
	return judgePath(args.cwd, args.file, func(path string) error { return g.policy.writable(ctx, path) })
}

func (g *Gate) judgeBash(_ context.Context, args arguments) error {
	return g.policy.runnable("Bash", args.subject, shell.Bash)
}

func (g *Gate) judgePowerShell(_ context.Context, args arguments) error {
	return g.policy.runnable("PowerShell", args.subject, shell.PowerShell)
}

func (g *Gate) judgeFetch(_ context.Context, args arguments) error {
	address, err := url.Parse(args.subject)
	if err != nil {
		return errMalformed
	}
	domain := "domain:" + strings.ToLower(address.Hostname())
	fits := func(scope string) bool { return rule.Wildcard(strings.ToLower(scope), domain) }
	if !g.policy.allows("WebFetch", fits) {
		return errNotAllowed
	}
	return nil
}

// judgePath checks both meanings of "link/..": with the link followed first, and without.
func judgePath(cwd, path string, check func(string) error) error {
	path = paths.AsToolsRead(cwd, path)
	if err := check(filepath.Clean(path)); err != nil {
		return err
	}
	if !strings.Contains(path, "..") {
		return nil
	}
	resolved, err := paths.Real(path)
	if err != nil {
		return nil // It leads nowhere that way.
	}
	return check(resolved)
}
