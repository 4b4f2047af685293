// Package property makes a package's property tests repeatable and quick.
package property

import (
	"flag"
	"strconv"
	"testing"
)

// Main is a TestMain that gives each property a fixed seed and this many checks. The command line,
// which is parsed later, can choose others.
func Main(m *testing.M, checks int) {
	_ = flag.Set("rapid.seed", "1") // The flags are there once a test imports rapid.
	_ = flag.Set("rapid.checks", strconv.Itoa(checks))
	m.Run()
}
