package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"claudecode-mcp/internal/git/revision"
)

// pushPatience is how long stdin may be silent. git writes its lines at once, and some hook managers never close it.
const pushPatience = 2 * time.Second

func (r *review) reviewPushes(ctx context.Context) error {
	if len(r.words) > 2 {
		return usagef("--pre-push takes the remote's name and address, as git gives them to the hook")
	}
	pushes, err := readPushes(r.words)
	if err != nil {
		return err
	}
	if len(pushes) == 0 {
		fmt.Fprintln(os.Stderr, "Nothing was pushed: no ref came on stdin.")
	}
	// Branches go first, so that a tag which is pushed with its branch needs no review of its own.
	slices.SortStableFunc(pushes, func(a, b revision.Push) int { return strings.Compare(a.Ref, b.Ref) })
	var earlier []string
	for _, push := range pushes {
		isDeletion := strings.Trim(push.New, "0") == ""
		if isDeletion || strings.HasPrefix(push.Ref, "refs/notes/") {
			continue
		}
		push.Earlier = earlier
		r.question.Diff = push.Ref
		answered := r.answered
		if err := r.ask(ctx, &push); err != nil {
			return err
		}
		if r.answered > answered {
			earlier = append(earlier, push.New)
		}
	}
	return nil
}

func readPushes(args []string) ([]revision.Push, error) {
	// pre-commit has read git's lines itself. It gives no commits if the whole history is new.
	if tip := cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), os.Getenv("PRE_COMMIT_LOCAL_BRANCH")); tip != "" {
		return []revision.Push{{
			Remote: os.Getenv("PRE_COMMIT_REMOTE_NAME"), Ref: cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_BRANCH"), "refs/heads/"+tip),
			Old: os.Getenv("PRE_COMMIT_FROM_REF"), New: tip,
		}}, nil
	}
	remote := "origin"
	if len(args) > 0 {
		remote = args[0]
	}
	var pushes []revision.Push
	for _, line := range readHookLines() {
		// The local ref comes first, and may have spaces, as in "HEAD@{1 day ago}".
		words := strings.Fields(line)
		if len(words) < 4 {
			return nil, usagef("%.100q is no line that git gives a pre-push hook", line)
		}
		words = words[len(words)-3:]
		pushes = append(pushes, revision.Push{Remote: remote, New: words[0], Ref: words[1], Old: words[2]})
	}
	return pushes, nil
}

// readHookLines returns the lines of stdin that are not blank, once it has ended or fallen silent.
func readHookLines() (lines []string) {
	if isTerminal(os.Stdin) {
		return nil
	}
	arriving := make(chan string)
	go func() {
		defer close(arriving)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			arriving <- strings.TrimSpace(scanner.Text())
		}
	}()
	for {
		select {
		case line, isOpen := <-arriving:
			if !isOpen {
				return lines
			}
			if line != "" {
				lines = append(lines, line)
			}
		case <-time.After(pushPatience):
			return lines
		}
	}
}
