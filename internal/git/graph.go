package git

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file asks how commits are related. All that it takes are ids.

// Node is a commit in the graph of the history.
type Node struct {
	ID      string
	Parents []string
	Origin
	committed int64
}

// Origin is what a rebase keeps of a commit.
type Origin struct {
	Author        Person
	Time, Subject string
}

// Person is the author of a commit.
type Person struct{ Name, Email string }

// Is takes either field as proof: a forge rewrites names, and people have several addresses.
func (p Person) Is(other Person) bool {
	sameName := p.Name != "" && p.Name == other.Name
	sameEmail := p.Email != "" && strings.EqualFold(p.Email, other.Email)
	return sameName || sameEmail
}

// Walk lists the commits that tips have and others lack, the latest first.
func (r *Repo) Walk(ctx context.Context, tips, others []string) ([]Node, error) {
	return r.walk(ctx, tips, others)
}

// Descendants lists the commits of tips that have grown from ancestor. It skips the tips that are dated
// over a week before it, or git would walk each old release branch to its start.
func (r *Repo) Descendants(ctx context.Context, tips []string, ancestor string) ([]Node, error) {
	const week = 7 * 24 * 60 * 60
	ends, err := r.walk(ctx, append([]string{ancestor}, tips...), nil, "--no-walk=unsorted")
	if err != nil {
		return nil, err
	}
	var recent []string
	for _, end := range ends {
		if end.committed > ends[0].committed-week {
			recent = append(recent, end.ID)
		}
	}
	return r.walk(ctx, recent, []string{ancestor}, "--ancestry-path")
}

// walk names the commits on stdin, since hundreds of branches would not fit in a command line.
func (r *Repo) walk(ctx context.Context, tips, others []string, options ...string) ([]Node, error) {
	revisions := slices.Clone(tips)
	for _, other := range others {
		revisions = append(revisions, "^"+other)
	}
	args := append([]string{"rev-list", "--stdin", "--format=%x00%P%x00%an%x00%ae%x00%at%x00%s%x00%ct%x00"}, options...)
	output, _, err := r.output(ctx, strings.Join(revisions, "\n")+"\n", args...)
	var nodes []Node
	for record := range slices.Chunk(fields(strings.TrimSpace(output)), 7) {
		id := strings.TrimPrefix(strings.TrimSpace(record[0]), "commit ")
		origin := Origin{Author: Person{record[2], record[3]}, Time: record[4], Subject: record[5]}
		committed, _ := strconv.ParseInt(record[6], 10, 64) // A damaged commit has no date.
		nodes = append(nodes, Node{id, strings.Fields(record[1]), origin, committed})
	}
	return nodes, err
}

// Latest leaves out each commit that is an ancestor of another. It keeps their order.
func (r *Repo) Latest(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) < 2 {
		return commits, nil
	}
	latest, err := r.query(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	var kept []string
	for _, commit := range commits {
		if strings.Contains(latest, commit) && !slices.Contains(kept, commit) {
			kept = append(kept, commit)
		}
	}
	return kept, err
}

// Precedes reports whether one commit is another, or an ancestor of it.
func (r *Repo) Precedes(ctx context.Context, one, other string) (bool, error) {
	_, _, err := r.output(ctx, "", "merge-base", "--is-ancestor", one, other)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Parents lists the parents that a commit names, also those that a shallow clone lacks.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	object, err := r.query(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok && objectID.MatchString(id) {
			parents = append(parents, id)
		}
	}
	return parents, err
}

// arrival is the reflog's word for HEAD moving to a commit that was there before.
var arrival = regexp.MustCompile(`^(?:checkout|clone|reset|rebase \(start\)):|^(?:pull|merge)[^:]*: Fast-forward`)

// Received lists commits that were not made in this repository. Remote branches do not hold them all,
// since git fetches the commit of a submodule by its id.
func (r *Repo) Received(ctx context.Context) ([]string, error) {
	remote, remoteErr := r.query(ctx, "rev-parse", "--remotes")
	reflog, reflogErr := r.query(ctx, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")
	firstMention := map[string]string{}
	for line := range strings.SplitSeq(reflog, "\n") {
		commit, action, _ := strings.Cut(line, " ")
		firstMention[commit] = action
	}
	received := append(strings.Fields(remote), r.oldestCommits()...)
	for commit, action := range firstMention {
		if arrival.MatchString(action) {
			received = append(received, commit)
		}
	}
	return received, cmp.Or(remoteErr, reflogErr)
}
