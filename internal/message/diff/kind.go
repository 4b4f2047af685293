package diff

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/message/omit"
)

// kind is what a file is for. A diff is filled in the order of the kinds.
type kind int

const (
	source kind = iota
	test
	document
	data
	lockFile
)

var (
	testFolders = strings.Fields(`test tests __tests__ e2e testdata __snapshots__ androidTest`)
	testName    = regexp.MustCompile(
		`^test_.*\.py$|[._]test\.|\.spec\.|_spec\.rb$|[a-z]Tests?\.(java|kt|cs|swift|scala|php)$`)

	codeExtensions = strings.Fields(`
		.bash .bat .c .cc .cjs .cmd .cpp .cs .dart .ex .go .h .hpp .java .js .jsx .kt .lua .m .mjs .php .pl .ps1
		.py .rb .rs .scala .sh .sql .svelte .swift .tf .ts .tsx .vb .vbs .vue`)
	// buildFiles would pass for data by their extension.
	buildFiles = strings.Fields(`package.json composer.json tsconfig.json CMakeLists.txt requirements.txt`)

	documentFolders    = strings.Fields(`doc docs`)
	documentExtensions = strings.Fields(`.md .mdx .rst .adoc`)

	dataFolders    = strings.Fields(`locale locales i18n translations fixtures`)
	dataExtensions = strings.Fields(`
		.txt .json .jsonl .csv .tsv .svg .snap .log .po .pot .strings .xcstrings .xlf .arb .resx`)
)

// kindOf goes by a file's name in its repository. What it does not know is source.
func kindOf(name string) kind {
	folder, base := path.Split(name)
	liesIn := func(folders []string) bool {
		return slices.ContainsFunc(folders, func(one string) bool { return strings.Contains("/"+folder, "/"+one+"/") })
	}
	isBuildFile := slices.Contains(buildFiles, base)
	switch {
	case omit.IsLockFile(name):
		return lockFile
	case hasExtension(name, dataExtensions) && !isBuildFile || base == "strings.xml":
		return data
	case liesIn(testFolders) || testName.MatchString(base):
		return test
	case isCode(name) || isBuildFile:
		return source
	case liesIn(dataFolders):
		return data
	case liesIn(documentFolders) || hasExtension(name, documentExtensions):
		return document
	}
	return source
}

// isCode reports whether a file is known to be a program's text, whatever its bytes look like.
func isCode(name string) bool { return hasExtension(name, codeExtensions) }

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}
