package scope

import (
	"errors"
	"fmt"
	"slices"

	"claudecode-mcp/internal/access"
	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/paths"
)

// This file finds the working tree that pathspecs mean.

// admitPaths judges the pathspecs that point to a place of their own.
func admitPaths(policy *access.Policy, specs []pathspec) ([]access.Place, error) {
	projectRoot := git.Root(policy.Project)
	var places []access.Place
	for _, spec := range specs {
		isAboveProject := spec.path != policy.Project && paths.Holds(spec.path, policy.Project)
		isParentInRepo := isAboveProject && paths.Holds(projectRoot, spec.path)
		if spec.excludes || spec.anyDepth || isParentInRepo {
			continue
		}
		place, err := policy.Admit(spec.path, access.Model)
		if err != nil && !errors.Is(err, access.ErrSecret) { // The diff names a secret as left out.
			return nil, fmt.Errorf("%.200s: %w", place.Name, err)
		}
		places = append(places, place)
	}
	return places, nil
}

// LiesIn reports whether a place is in dir, and not in another worktree that lies there.
func LiesIn(dir string, place access.Place) bool {
	return paths.Holds(dir, place.Real) && paths.Holds(place.Root, dir)
}

// selectedDir is the project, or the other worktree, added folder or nested repository that holds the places.
func selectedDir(policy *access.Policy, preferred string, places []access.Place) (string, error) {
	holdsAllInGit := func(dir string) bool {
		liesOutside := func(place access.Place) bool { return !LiesIn(dir, place) }
		return dir != "" && !slices.ContainsFunc(places, liesOutside) && git.Root(dir) != ""
	}
	var innermost []string
	for _, place := range places {
		if root := git.Root(place.Real); paths.Holds(place.Root, root) {
			innermost = append(innermost, root)
		} else {
			innermost = append(innermost, place.Root)
		}
	}
	innermost = slices.Compact(innermost)
	switch {
	case holdsAllInGit(preferred):
		return preferred, nil
	case len(innermost) == 1:
		return innermost[0], nil
	case len(innermost) == 0 && policy.Project == "":
		return "", access.ErrOutside
	case len(innermost) == 0:
		return policy.Project, nil
	case holdsAllInGit(policy.Project):
		return policy.Project, nil // Beside other paths of the project, a submodule is just one of its folders.
	}
	return "", fmt.Errorf("the paths lie in two working trees, %s and %s. Make a call for each",
		innermost[0], innermost[1])
}
