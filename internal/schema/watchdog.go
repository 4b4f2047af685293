package schema

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// watchdog stops the library, which takes no context, by a panic from the places where it calls
// us: at each subschema and at each pattern. It counts steps, since a busy machine makes any work slow.
type watchdog struct {
	done      <-chan struct{}
	stepsLeft int
	// patterns are kept, since the library compiles each twice, and schemas repeat them.
	patterns map[string]*watchedPattern
}

var errEndless = errors.New("its references multiply the work without end")

// run returns an error if work passes the limits for an input of this size, or if the library panics.
func (w *watchdog) run(ctx context.Context, bytes int, work func()) (stopped error) {
	w.done = ctx.Done()
	w.stepsLeft = baseSteps + stepsPerByte*bytes
	defer func() {
		if cause := recover(); cause != nil {
			stopped = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}

func (w *watchdog) install(compiler *jsonschema.Compiler) {
	compiler.UseRegexpEngine(w.compilePattern)
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "schema://server/watchdog",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) {
			w.Validate(nil, nil)
			return w, nil
		},
	})
}

// Validate is called at each subschema.
func (w *watchdog) Validate(*jsonschema.ValidatorContext, any) {
	w.stepsLeft--
	if w.stepsLeft < 0 {
		panic(errEndless)
	}
	select {
	case <-w.done:
		panic(context.Canceled)
	default:
	}
}

var escapeToken = regexp.MustCompile(`(?s)-?\\(?:[dDwWsS]|[pP]\{[\w=]+\})-?|\\.|\(\?P<`)

// compilePattern reads ECMAScript. Schemas in the wild mix its two modes: \p{Letter} is known only
// with the Unicode flag, and \- and [\w-.] only without. So those are first spelt the strict way.
func (w *watchdog) compilePattern(source string) (jsonschema.Regexp, error) {
	w.Validate(nil, nil)
	if known := w.patterns[source]; known != nil {
		return known, nil
	}
	strict := escapeToken.ReplaceAllStringFunc(source, func(token string) string {
		switch {
		case token == "(?P<": // Pydantic's spelling of a named group.
			return "(?<"
		case len(token) == 2 && !unicode.IsLetter(rune(token[1])) && !unicode.IsDigit(rune(token[1])):
			return fmt.Sprintf(`\x%02x`, token[1])
		}
		return strings.ReplaceAll(token, "-", `\x2d`)
	})
	compiled, err := regexp2.Compile(strict, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil && !strings.Contains(strings.ToLower(source), `\p{`) { // Without the flag that would mean the letter p.
		compiled, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = maxMatchTime
	w.patterns[source] = &watchedPattern{compiled, source, w}
	return w.patterns[source], nil
}

type watchedPattern struct {
	*regexp2.Regexp
	source string
	watch  *watchdog
}

func (p *watchedPattern) String() string { return p.source }

// MatchString cannot report a timeout as "no match": inside `not`, that would pass an answer.
func (p *watchedPattern) MatchString(s string) bool {
	p.watch.Validate(nil, nil)
	matched, err := p.Regexp.MatchString(s)
	if err != nil {
		panic(fmt.Errorf("one match of the pattern %.100q took more than %v", p.String(), maxMatchTime))
	}
	return matched
}
