package revision

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
)

// This file words what to write in the place of a form that means nothing.

var (
	pullNumber = regexp.MustCompile(`^(?i:PR ?#?|#)(\d+)$`)
	pullURL    = regexp.MustCompile(`^(https?://[\w.:-]+/([\w./-]+?))(?:/-)?/(pulls?|merge_requests)/(\d+)\b`)

	otherSpellings = map[string]string{
		"uncommitted": "HEAD", "unstaged": "HEAD", "working": "HEAD", "worktree": "HEAD",
		"--cached": "staged", "--staged": "staged", "cached": "staged", "index": "staged",
	}
)

// Commit returns the id for a name, or an error that shows what to write.
func Commit(ctx context.Context, repo *git.Repo, name string) (string, error) {
	id, err := repo.Commit(ctx, name)
	if id != "" || err != nil {
		return id, err
	}
	recent, err := repo.RecentBranches(ctx)
	if err != nil {
		return "", err
	}
	cure := fmt.Sprintf(`Use auto, staged, HEAD, HASH^!, a range such as A...B, or a branch (%s). Paths go after " -- "`,
		cmp.Or(strings.Join(recent, ", "), "there is none yet"))
	if repo.IsShallow() {
		cure += ". This clone is shallow: for all branches and commits, run " + fetchAll(repo)
	}
	return "", fmt.Errorf("%.100q is not a commit. %s", name, cure)
}

// fetchAll also works in a clone of a single branch.
func fetchAll(repo *git.Repo) string {
	deepen := ""
	if repo.IsShallow() {
		deepen = "--unshallow "
	}
	return fmt.Sprintf("`git fetch %s%s '+refs/heads/*:refs/remotes/%[2]s/*'`", deepen, firstRemote(repo, "origin"))
}

// firstRemote is the first of the wanted remotes that exists, or else any.
func firstRemote(repo *git.Repo, wanted ...string) string {
	remotes := repo.Remotes()
	for _, name := range slices.Concat(wanted, remotes) {
		if slices.Contains(remotes, name) {
			return name
		}
	}
	return "origin"
}

func (r *resolver) cureForNoBase() string {
	cure := "Name the branch that this one left, as in since:BRANCH"
	if len(r.repo.Remotes()) == 0 {
		return cure
	}
	return fmt.Sprintf("%s, or run %s and `git remote set-head %s --auto`",
		cure, fetchAll(r.repo), firstRemote(r.repo, "origin"))
}

// cureForMistake is "" unless form is one of the usual mistakes.
func (r *resolver) cureForMistake(form string) string {
	if _, isBranch := r.branches.Named(form); isBranch {
		return ""
	}
	if right := otherSpellings[strings.ToLower(form)]; right != "" {
		return "that is spelt " + right
	}
	if found := pullNumber.FindStringSubmatch(form); found != nil {
		remote := firstRemote(r.repo, "upstream", "origin")
		return r.cureForPull(remote, found[1], strings.Contains(r.repo.RemoteURL(remote), "gitlab"))
	}
	found := pullURL.FindStringSubmatch(form)
	if found == nil {
		return ""
	}
	source, project := found[1], strings.ToLower(found[2])
	for _, remote := range r.repo.Remotes() {
		address := strings.TrimSuffix(strings.TrimSuffix(r.repo.RemoteURL(remote), "/"), ".git")
		if strings.HasSuffix(strings.ToLower(address), project) {
			source = remote
		}
	}
	return r.cureForPull(source, found[4], found[3] == "merge_requests")
}

// cureForPull fetches the default branch too: against an old one, the work of others would be included.
func (r *resolver) cureForPull(source, number string, onGitLab bool) string {
	folder := "pull"
	if onGitLab {
		folder = "merge-requests"
	}
	target := cmp.Or(r.branches.main, "main")
	fetch := fmt.Sprintf("git fetch %s +refs/%s/%s/head:pr-%[3]s", source, folder, number)
	base := r.branches.defaultName()
	if slices.Contains(r.repo.Remotes(), source) {
		base = source + "/" + target
		fetch += fmt.Sprintf(" +%s:refs/remotes/%s", target, base)
	}
	return fmt.Sprintf("the server fetches no pull request. Run `%s`, and then use %s...pr-%s", fetch, base, number)
}
