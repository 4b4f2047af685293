package omit

import (
	"path"
	"slices"
	"strings"

	"claudecode-mcp/internal/git"
	"claudecode-mcp/internal/message/excerpt"
)

var (
	lockNames = strings.Fields(`
		go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb package.resolved
		pylock.toml conda-lock.yml`)
	// lockEndings take in Cargo.lock, yarn.lock, uv.lock, packages.lock.json and their like.
	lockEndings     = strings.Fields(`.lock .lockfile .lock.json .lock.hcl`)
	minifiedEndings = strings.Fields(`
		.min.js .min.mjs .min.cjs .min.css -min.js .js.map .mjs.map .cjs.map .css.map .ts.map`)
	minifiable   = strings.Fields(`.js .mjs .cjs .css`)
	mediaEndings = strings.Fields(`.png .jpg .jpeg .gif .webp .pdf`)
)

// Bulk tells by its name and attributes whether a program wrote a file. It returns nil if not.
func Bulk(name string, attributes git.Attributes) error {
	switch {
	case IsLockFile(name):
		return LockFile
	case endsIn(name, minifiedEndings):
		return Minified
	case attributes.Generated:
		return Generated
	}
	return nil
}

// IsLockFile reports whether a file is named like a package manager's list of versions.
func IsLockFile(name string) bool {
	return slices.Contains(lockNames, strings.ToLower(path.Base(name))) || endsIn(name, lockEndings)
}

// BulkContent is Bulk for what only its lines can tell.
func BulkContent(name string, lines excerpt.Cleaner) error {
	if endsIn(name, minifiable) && lines.LongLines() {
		return Minified
	}
	return nil
}

// IsMedia reports whether a file is named like an image or a PDF.
func IsMedia(name string) bool { return endsIn(name, mediaEndings) }

func endsIn(name string, endings []string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
