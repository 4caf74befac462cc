// Package testseed runs property tests on a fixed seed, so that a run can be
// repeated. -rapid.seed=N picks another, and -rapid.seed=0 a random one.
package testseed

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The command line is parsed after this, so it still has the last word.
func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // cannot fail: it is a number
	}
}

// Check is [rapid.Check].
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
