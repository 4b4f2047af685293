package diff

import (
	"strings"
	"testing"

	"claudecode-mcp/internal/message/excerpt"
)

func TestKinds(t *testing.T) {
	for want, names := range map[kind]string{
		source: `main.go Makefile Dockerfile chart/templates/a.yaml .github/workflows/ci.yml package.json CMakeLists.txt
			docs/conf.py src/contest.py lib/spec/parser.rb api_spec.py test_mode.c app/fixtures/load.py src/testing/clock.go Latest.java app/views/a.html.erb`,
		test:     `a_test.go tests/a.py test_a.py a.spec.ts spec/models/a_spec.rb src/test/java/A.java ViewTests.swift`,
		document: `README.md skills/a/SKILL.md docs/a.html`,
		data:     `tests/expected.json __snapshots__/a.test.ts.snap i18n/de/intro.md config/locales/de.yml res/values-de/strings.xml Localizable.xcstrings data.json`,
		lockFile: `go.sum web/package-lock.json tests/Cargo.lock`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := kindOf(name); got != want {
				t.Errorf("%s: got %d, want %d", name, got, want)
			}
		}
	}
}

func TestANewFunctionStartsWithItsOwnLine(t *testing.T) {
	before := "func a() {\n\tone()\n\ttwo()\n\tend()\n}\n"
	after := before + "\nfunc b() {\n\tend()\n}\n"
	want := "@@ func a() {\n3 \ttwo()\n4 \tend()\n5 }\n6+\n7+func b() {\n8+\tend()\n9+}\n"
	if got := newPatch(t.Context(), []byte(before), []byte(after)).hunks(new(excerpt.Cleaner), usualContext); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}
