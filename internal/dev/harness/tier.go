package harness

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// Tier is a way to run scenarios.
type Tier struct {
	// Server and Claude are the programs.
	Server, Claude string
	// Real is set if Claude is the real CLI. It talks to a stand-in API unless Live is set too.
	Real, Live bool
	// Warm makes a spare wait for the first call of each server.
	Warm bool
	// Suite selects the scenarios that say `only live`, `only clients` or `only wine` in place of the others.
	Suite string
	// Path holds more folders for the scenarios' PATH.
	Path []string
	// RecordTo is the folder in which to rewrite the recordings. If it is empty, they are checked.
	RecordTo string
	// OtherVersion is set if Claude is not the version of the recordings, which are then not checked.
	OtherVersion bool
	// Update rewrites the files that a scenario compares output with.
	Update bool
}

var onlyLine = regexp.MustCompile(`(?m)^only (.*)$`)

// traits are the words that `only` lines and [conditions] can ask for.
func (tier Tier) traits() map[string]bool {
	return map[string]bool{
		"fake": !tier.Real, "real": tier.Real, "cold": !tier.Warm, "warm": tier.Warm,
		"live": tier.Suite == "live", "clients": tier.Suite == "clients", "race": raceBuild(),
		"wine": tier.Suite == "wine", "windows": runtime.GOOS == "windows",
	}
}

// raceBuild says that figures of memory mean nothing.
func raceBuild() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Run runs the scenarios in dir that are meant for this tier. None is skipped: the others are not
// listed at all.
func (tier Tier) Run(t *testing.T, dir string) {
	t.Helper()
	dir, err := filepath.Abs(dir)
	all, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if len(all) == 0 {
		t.Fatalf("no scenarios in %s (%v)", dir, err)
	}
	if tier.Live {
		patience = 10 * time.Minute
	}
	testscript.Run(t, testscript.Params{
		Files:               slices.DeleteFunc(all, func(file string) bool { return !tier.takes(t, file) }),
		Setup:               func(env *testscript.Env) error { return tier.setUp(env, dir) },
		Cmds:                commands(),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       tier.Update,
		Condition: func(name string) (bool, error) {
			if holds, known := tier.traits()[name]; known {
				return holds, nil
			}
			return false, errors.New("unknown condition")
		},
	})
}

func (tier Tier) takes(t *testing.T, file string) bool {
	t.Helper()
	script, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var wanted []string
	if only := onlyLine.FindSubmatch(script); only != nil {
		wanted = strings.Fields(string(only[1]))
	}
	takes := tier.Suite == "" || slices.Contains(wanted, tier.Suite)
	if tier.RecordTo != "" {
		takes = bytes.Contains(script, []byte("\nrecorded "))
	}
	for _, trait := range wanted {
		holds, known := tier.traits()[trait]
		takes = takes && holds
		if !known {
			t.Fatalf("%s: `only %s` is none of %v", file, trait, slices.Sorted(maps.Keys(tier.traits())))
		}
	}
	return takes
}
