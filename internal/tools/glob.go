package tools

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/message/omit"
	"claudecode-mcp/internal/paths"
	"claudecode-mcp/internal/paths/glob"
)

type globArgs struct {
	Pattern   string `json:"pattern"`
	Path      string `json:"path"`
	Rev       string `json:"rev"`
	HeadLimit *count `json:"head_limit"`
	Offset    count  `json:"offset"`
}

// glob reads no file.
func (s *Set) glob(ctx context.Context, args globArgs) (string, error) {
	if args.Pattern == "" {
		return "", errors.New("give a pattern, such as src/**/*.ts")
	}
	folder, wanted, err := glob.Split(s.absolute(args.Path), args.Pattern)
	if err != nil {
		return "", err
	}
	c, err := s.openCorpus(ctx, corpusQuery{access.Glob, folder, args.Rev, wanted})
	defer c.close()
	if err != nil {
		return "", err
	}
	page := newResults(args.Offset, args.HeadLimit)
	for _, it := range c.items {
		if page.isCut || ctx.Err() != nil {
			break
		}
		place, err := c.admit(ctx, it)
		if err == nil && (it.stored.Exists() || paths.Exists(place.Path)) { // git still lists a deleted file.
			page.add(result{text: omit.Label(place.Name)})
		}
	}
	return page.finish(c.skipped), context.Cause(ctx)
}

// absolute takes "" for the project, in the worktree under review.
func (s *Set) absolute(path string) string {
	if path == "" && s.review != nil && slices.Contains(s.policy.Worktrees(), s.review.Dir) {
		return s.review.Dir
	}
	return filepath.Clean(paths.AsToolsRead(s.policy.Project, path))
}
