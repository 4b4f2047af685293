package pattern

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can choose others.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}
