//go:build bench

package diff

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	replayedCommits  = 200
	replayedBranches = 20
)

// TestReplay goes through the history of the clones that REPOSITORIES lists, and prints the sizes
// beside git's. A branch is the second parent of a merge or, where merges are few, a run of commits.
func TestReplay(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("REPOSITORIES"))
	if len(dirs) == 0 {
		t.Fatal("list some clones in REPOSITORIES")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			c := openClone(t, dir)
			var commits, branches sizes
			ids := strings.Fields(c.git(t, "rev-list", "--no-merges", "--min-parents=1", "HEAD"))
			for _, id := range ids[:min(len(ids), replayedCommits)] {
				commits.replay(t, c, id+"^!", id+"^", id)
			}
			for _, span := range c.branches(t) {
				base := strings.TrimSpace(c.git(t, "merge-base", span[0], span[1]))
				branches.replay(t, c, span[0]+"..."+span[1], base, span[1])
			}
			commits.report(t, "commits")
			branches.report(t, "branches")
		})
	}
}

func (c clone) branches(t *testing.T) (spans [][2]string) {
	t.Helper()
	for merge := range strings.FieldsSeq(c.git(t, "rev-list", "--merges", "--max-count=20", "HEAD")) {
		spans = append(spans, [2]string{merge + "^1", merge + "^2"})
	}
	line := strings.Fields(c.git(t, "rev-list", "--first-parent", "HEAD"))
	for i := 0; len(spans) < replayedBranches && i+8 < len(line); i += 8 {
		spans = append(spans, [2]string{line[i+8], line[i]})
	}
	return spans
}

// sizes are in bytes: ours, then git's. A change is noisy if it has over 20 KB, and anything in it is left out or marked.
type sizes struct{ ordinary, noisy [][2]int }

func (s *sizes) replay(t *testing.T, c clone, form, from, to string) {
	t.Helper()
	theirs := len(c.git(t, "diff", from, to))
	diff, err := Make(t.Context(), c.policy, Request{Form: form, Room: Room{Limit: 4 << 20, CanFetch: true}})
	if errors.Is(err, ErrEmpty) && (theirs == 0 || strings.Contains(err.Error(), "Left out")) {
		return
	}
	if err != nil {
		t.Errorf("%s: %v", form, err)
		return
	}
	c.checkComplete(t, diff, from, to)
	pair := [2]int{len(diff.Text), theirs}
	if theirs > 20_000 && len(diff.NotShown(NewSeen()))+len(diff.Unlisted) > 0 {
		s.noisy = append(s.noisy, pair)
	} else {
		s.ordinary = append(s.ordinary, pair)
	}
}

func (s *sizes) report(t *testing.T, what string) {
	t.Helper()
	for kind, pairs := range map[string][][2]int{"ordinary": s.ordinary, "noisy": s.noisy} {
		var ratios []float64
		ours, theirs := 0, 0
		for _, pair := range pairs {
			ratios = append(ratios, float64(pair[0])/float64(pair[1]))
			ours += pair[0]
			theirs += pair[1]
		}
		if slices.Sort(ratios); len(ratios) > 0 {
			t.Logf("%3d %s %s: %.2f of git's bytes in the median; %d KB against %d KB in all", len(pairs), kind, what, ratios[len(ratios)/2], ours/1000, theirs/1000)
		}
	}
}
