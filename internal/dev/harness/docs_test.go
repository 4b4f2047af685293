package harness_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"claudecode-mcp/internal/claude/launch"
	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/config"
	"claudecode-mcp/internal/mcpserver"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// table returns the rows of the first table whose heading starts so, without backticks.
func table(t *testing.T, page, heading string) [][]string {
	t.Helper()
	_, after, _ := strings.Cut(read(t, page), "\n| "+heading+" |")
	body, _, _ := strings.Cut(heading+" |"+after, "\n\n")
	var rows [][]string
	for line := range strings.Lines(strings.ReplaceAll(body, "`", "")) {
		cells := strings.Split(strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(line), "|"), "|"), "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		rows = append(rows, cells)
	}
	if len(rows) < 3 {
		t.Fatalf("%s has no table of %s", page, heading)
	}
	return slices.Delete(rows, 1, 2)
}

func TestDocsListTheSettings(t *testing.T) {
	var want [][]string
	for _, option := range config.Options {
		want = append(want, []string{option.Usage(), option.Default, option.Help})
	}
	if got := table(t, "docs/settings.md", "flag")[1:]; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("docs/settings.md has\n%q\nwant\n%q", got, want)
	}
}

func TestDocsListTheArguments(t *testing.T) {
	rows := table(t, "docs/tools.md", "argument")
	for _, tool := range mcpserver.All {
		column := slices.Index(rows[0], tool.Name)
		var got []string
		for _, row := range rows[1:] {
			if column > 0 && row[column] != "" {
				got = append(got, row[0])
			}
		}
		if !slices.Equal(got, tool.Arguments) {
			t.Errorf("docs/tools.md gives %s %v, want %v", tool.Name, got, tool.Arguments)
		}
	}
}

func TestDocsExplainEachKindOfFailure(t *testing.T) {
	kinds := regexp.MustCompile(`Kind = "(\w+)"`).FindAllStringSubmatch(read(t, "internal/fault/fault.go"), -1)
	rows := table(t, "docs/troubleshooting.md", "kind")[1:]
	if !slices.EqualFunc(rows, kinds, func(row, kind []string) bool { return row[0] == kind[1] }) {
		t.Errorf("docs/troubleshooting.md does not list just the kinds %v", kinds)
	}
}

func TestDocsNameRealScenarios(t *testing.T) {
	promises := table(t, "docs/security.md", "promise")[1:]
	for _, row := range slices.Concat(promises, table(t, "docs/architecture.md", "if it drops or changes")[1:]) {
		for name := range strings.SplitSeq(row[len(row)-1], ", ") {
			if !strings.HasPrefix(name, "Test") {
				read(t, "testdata/script/"+name+".txtar")
			}
		}
	}
}

func TestOldestVersionIsTheSameEverywhere(t *testing.T) {
	for _, name := range []string{"README.md", "docs/testing.md", ".ci/run"} {
		if !strings.Contains(read(t, name), launch.MinVersion) {
			t.Errorf("%s does not name %s", name, launch.MinVersion)
		}
	}
}

func TestTheTestedVersionIsThePinnedOne(t *testing.T) {
	if !strings.Contains(read(t, "Makefile"), "PINNED_CLAUDE  := "+wire.TestedVersion+"\n") {
		t.Errorf("the Makefile does not pin %s", wire.TestedVersion)
	}
}

func TestImportsPointOnlyDown(t *testing.T) {
	layers := map[string]int{}
	for i, row := range table(t, "docs/architecture.md", "folder")[1:] {
		for folder := range strings.SplitSeq(row[0], ", ") {
			layers[folder] = i + 1
		}
	}
	imported := regexp.MustCompile(`"claudecode-mcp/internal/(\w+)`)
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		folder, _, _ := strings.Cut(name, "/")
		if folder == "dev" || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		for _, found := range imported.FindAllStringSubmatch(read(t, "internal/"+name), -1) {
			if layers[folder] == 0 || layers[found[1]] < layers[folder] {
				t.Errorf("%s imports %s, which docs/architecture.md does not list below it", name, found[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
