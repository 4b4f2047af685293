package revision

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"claudecode-mcp/internal/git"
)

// prelude lets a history be told in the shell. Each commit adds a file of its own name, so the two sides
// are plain from the files that differ. Every history starts on main, which origin has.
const prelude = `set -e
mine()   { for f; do echo $f > $f; git add $f; git commit -qm $f; done; }
theirs() { for f; do echo $f > $f; git add $f; git commit -qm $f --author='Other <other@example.com>'; done; }
amend()  { echo $1 > $1; git add $1; git commit -q --amend --no-edit; }
on()     { git checkout -q "$@"; }
push()   { git update-ref refs/remotes/$1 HEAD; }
# lands origin/BRANCH COMMAND... lets that branch move on elsewhere.
lands()  { b=$1; shift; on --detach $b; "$@"; push $b; on -; }
# cut BRANCH starts a branch on origin at its main.
cut()    { git update-ref refs/remotes/origin/$1 origin/main; }
merge()  { git merge -q --no-edit "$@"; }
rebase() { git rebase -q "$@"; }
reviewed() { git rev-parse HEAD > .git/reviewed; }
git init -q -b main
git config user.name Me
git config user.email me@example.com
git remote add origin unused
theirs root
push origin/main
`

type history struct {
	name, script string
	// In form, X is the commit that the script has marked as reviewed.
	form string
	// files differ between the sides. A "-" marks one that only the old side has.
	files string
	// bases name the branches that may already have a file.
	bases           string
	remark, refusal string
}

const (
	onDevelop = "cut develop; lands origin/develop theirs d1 d2; on -b topic origin/develop; mine a;"
	pulled    = "mine a; reviewed; mine fix; lands origin/main theirs t; rebase origin/main;"
	oneOther  = "It includes 1 commit by others."
)

var histories = []history{
	{name: "a branch of main", script: "on -b topic; mine a; lands origin/main theirs t", form: "auto", files: "a", bases: "origin/main"},
	{name: "a branch of develop", script: onDevelop, form: "auto", files: "a"},
	{name: "a branch of develop that has merged main", script: onDevelop + "lands origin/main theirs t; merge origin/main", form: "auto", files: "a"},
	{name: "a backport", script: "cut release/2.4; lands origin/release/2.4 theirs r; lands origin/main mine fix; on -b topic origin/release/2.4; mine fix; lands origin/release/2.4 theirs s", form: "auto", files: "fix", bases: "origin/release/2.4"},
	{name: "a backport to a release that was just cut", script: "cut release/2.4; lands origin/main theirs fix; on -b topic; mine fix", form: "auto", files: "fix"},
	{name: "a backport to a tag", script: "git tag -am v1 v1; lands origin/main theirs fix; on -b hotfix v1; mine fix", form: "auto", files: "fix"},
	{name: "a backport to a branch of an unknown name", script: "lands origin/main theirs fix; on -b lts; theirs t; mine fix", form: "auto", files: "fix t", remark: oneOther},
	{name: "a topic that is named like a release", script: "on -b release-notes; mine a; push origin/release-notes; on -b topic; mine b", form: "auto", files: "a b"},
	{name: "a commit on main before the branch", script: "mine a; on -b topic; mine b", form: "auto", files: "a b"},
	{name: "detached at an unpushed main", script: "mine a; on --detach", form: "auto", files: "a"},
	{name: "a remote to deploy to", script: "git remote add heroku unused; on -b topic; mine a; push heroku/main; git remote set-head heroku main", form: "auto", files: "a"},
	{name: "origin/HEAD after a rename", script: "push origin/master; git remote set-head origin master; mine old; theirs t; push origin/main; on -b topic; mine a", form: "auto", files: "a"},
	{name: "a default branch of an unusual name", script: "theirs t; push origin/next; git remote set-head origin next; on -b topic; mine a", form: "auto", files: "a"},
	{name: "a fork", script: "git remote add upstream unused; theirs t; push upstream/main; on -b topic; mine a", form: "auto", files: "a"},
	{name: "the only remote", script: "git remote rename origin forge; mine a; on -b topic; mine b", form: "auto", files: "a b"},
	{name: "the remote that main tracks", script: "git remote rename origin forge; git branch -qu forge/main; git remote add heroku unused; mine a; push heroku/main", form: "auto", files: "a"},
	{name: "no remote, on main", script: "git remote remove origin; git branch develop; mine a", form: "auto"},
	{name: "no remote, on a branch of develop", script: "git remote remove origin; on -b develop; theirs d; on -b topic; mine a", form: "auto", files: "a"},
	{name: "no remote, on develop", script: "git remote remove origin; on -b develop; mine a", form: "auto", files: "a"},
	{name: "no default branch", script: "git update-ref -d refs/remotes/origin/main; git branch -m topic", form: "auto", refusal: "no default branch"},
	{name: "an orphan branch", script: "on --orphan pages; git rm -qrf .; mine a", form: "auto", files: "a"},
	{name: "pushed under another name", script: "on -b topic; mine a; push origin/other; git branch -qu origin/other; mine b", form: "auto", files: "a b"},
	{name: "a colleague's commit on my branch", script: "on -b topic; theirs t; mine a", form: "auto", files: "a t", remark: oneOther},
	{name: "merged into dev to test", script: "cut dev; on -b topic; mine a b; lands origin/dev merge topic; mine c", form: "auto", files: "c", remark: "It leaves out 2 commits of yours that another shared branch has and main lacks. To include them, use main."},
	{name: "what that offers", script: "cut dev; on -b topic; mine a b; lands origin/dev merge topic; mine c", form: "main", files: "a b c"},
	{name: "main is pushed to dev", script: "mine a; push origin/dev; mine b", form: "auto", files: "b", remark: "It leaves out 1 commit of yours that another shared branch has and main lacks. To include them, use origin/main."},
	{name: "a merge under way", script: "on -b topic; mine a; lands origin/main theirs t; merge --no-commit origin/main", form: "auto", files: "a"},

	{name: "main has parted from its twin", script: "lands origin/main theirs t; mine m; on -b topic; mine a; merge origin/main", form: "main", files: "a"},
	{name: "the same in a range", script: "lands origin/main theirs t; mine m; on -b topic; mine a; merge origin/main", form: "main...HEAD", files: "a"},
	{name: "a main that is behind has nothing already", script: "lands origin/main theirs t; on -b topic origin/main; mine a", form: "main", files: "a"},
	{name: "a long-lived name is a base", script: onDevelop + "lands origin/develop theirs d3", form: "develop", files: "a", bases: "origin/develop"},
	{name: "halfway through a rebase", script: "on -b topic; mine a b; git rebase -q --exec false main 2> /dev/null || true", form: "main...HEAD", refusal: "a rebase is under way"},
	{name: "the same in short", script: "on -b topic; mine a b; git rebase -q --exec false main 2> /dev/null || true", form: "main...@", refusal: "a rebase is under way"},

	{name: "an amend and a rebase", script: "on -b topic; mine a; reviewed; amend fix; lands origin/main theirs t; rebase origin/main", form: "since:X", files: "fix"},
	{name: "main has other work of mine", script: "on -b topic; mine a; reviewed; mine fix; lands origin/main mine other; rebase origin/main", form: "since:X", files: "fix"},
	{name: "a squash and a rebase", script: "on -b topic; mine a; reviewed; git reset -q --soft main; mine fix; lands origin/main theirs t; rebase origin/main", form: "since:X", files: "fix"},
	{name: "pull --rebase", script: pulled, form: "since:X", files: "fix"},
	{name: "pull --rebase and push", script: pulled + "push origin/main", form: "since:X", files: "fix t", remark: oneOther},
	{name: "pull --rebase, push and more", script: pulled + "push origin/main; mine more", form: "since:X", files: "fix more t", remark: oneOther},
	{name: "pull --rebase and push before the fix", script: "mine a; reviewed; lands origin/main theirs t; rebase origin/main; push origin/main; mine fix", form: "since:X", files: "fix"},
	{name: "pull --rebase and push of an amend", script: "mine a; reviewed; amend fix; lands origin/main theirs t; rebase origin/main; push origin/main", form: "since:X", files: "fix t", remark: oneOther},
	{name: "a colleague has squashed my branch", script: "on -b topic; mine a; reviewed; mine fix; on main; git merge -q --squash topic > /dev/null; theirs t; push origin/main", form: "since:X", files: "fix t", remark: oneOther},
	{name: "a squash beside other work of mine", script: "on -b topic; mine a; reviewed; git reset -q --soft main; mine fix; lands origin/main mine other; rebase origin/main", form: "since:X", files: "fix"},
	{name: "an amend on main with no remote", script: "git remote remove origin; mine a; reviewed; amend fix; git branch release", form: "since:X", files: "fix"},
	{name: "a force push", script: "on -b topic; mine a; reviewed; git branch old; amend fix; git reflog expire --expire=now --all", form: "since:X", files: "fix"},
	{name: "a release", script: "git tag v1; theirs t; push origin/main; on -b topic; mine a", form: "since:v1", files: "a t", remark: oneOther},
	{name: "a later release", script: "lands origin/main theirs t; git tag v2 origin/main; on -b topic; mine a", form: "since:v2", files: "a"},
	{name: "a stacked branch that has merged main", script: "on -b lower; mine a; on -b upper; mine b; lands origin/main theirs t; merge origin/main", form: "since:lower", files: "b"},
	{name: "the same by its bare name", script: "on -b lower; mine a; on -b upper; mine b; lands origin/main theirs t; merge origin/main", form: "lower", files: "b"},
	{name: "a parent that has moved on", script: "on -b lower; mine a; git branch upper; mine later; on upper; mine b", form: "since:lower", files: "b"},
	{name: "a parent that was rebased", script: "on -b lower; mine a; git branch upper; lands origin/main theirs t; rebase origin/main; on upper; mine b", form: "since:lower", files: "a b"},
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func TestSides(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a POSIX shell")
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_DIR", "GIT_INDEX_FILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "") // That has it restored afterwards.
		os.Unsetenv(name)
	}
	for _, h := range histories {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			h.check(t)
		})
	}
}

func (h history) check(t *testing.T) {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	shell(t, dir, prelude+h.script)
	repo, err := git.Open(t.Context(), dir, git.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	reviewed, _ := os.ReadFile(filepath.Join(dir, ".git", "reviewed"))
	c, err := Resolve(t.Context(), repo, strings.ReplaceAll(h.form, "X", string(reviewed)))
	if err != nil && h.refusal != "" && strings.Contains(err.Error(), h.refusal) {
		return
	}
	changes, changesErr := repo.Differences(t.Context(), c.From, c.To)
	if err := cmp.Or(err, changesErr); err != nil || h.refusal != "" {
		t.Fatalf("got the error %v, want %q", err, h.refusal)
	}
	var files []string
	for _, change := range changes {
		if change.New.Exists() {
			files = append(files, change.New.Name)
		} else {
			files = append(files, "-"+change.Old.Name)
		}
	}
	if got := strings.Join(files, " "); got != h.files {
		t.Errorf("%s changes %q, want %q", c.Description, got, h.files)
	}
	if got := strings.TrimSpace(c.Remark); got != h.remark {
		t.Errorf("the remark is %q, want %q", got, h.remark)
	}
	if want := strings.Fields(shell(t, dir, "git rev-parse "+h.bases)); !slices.Equal(c.Bases, want) {
		t.Errorf("the bases are %v, want %q", c.Bases, h.bases)
	}
}

func TestLongLivedNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: `main master trunk develop development dev stable release 4.1 v2 v2.x 8.3.x 1.5.X
			release/2.4 release-2.4 releases/v3 stable/2024.1 support/1.x maint-2 maintenance/1.26.x`,
		false: `release-notes 1234 1234-fix 4.1-backport dev-tools main2 me/main release/2.4-fix fix/2.4 x`,
	} {
		for name := range strings.FieldsSeq(names) {
			if longLived.MatchString(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
