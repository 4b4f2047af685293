//go:build !darwin && !windows

package paths

import "path/filepath"

func trueSpelling(path string) (string, error) { return filepath.EvalSymlinks(path) }
