// Package testenv finds the outside tools that tests use:
//
//	z3 := testenv.Tool(t, "z3")
//
// A test whose tool is missing is skipped, so that the tests pass on a machine with only Go. Where the variable CI
// is set, it fails.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Sanitizers are the flags with which gcc ends a program at its first undefined behaviour.
const Sanitizers = "-fsanitize=undefined,address -fno-sanitize-recover=all"

// Tool returns the path of a program on PATH. Several names are alternatives.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := strings.Join(names, " or ")
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not on PATH, and no test may be skipped in CI", missing)
	}
	t.Skipf("needs %s, which is not on PATH", missing)
	return ""
}

// BuildDrawProgram builds transcheck-draw into a directory.
func BuildDrawProgram(dir string) error {
	build := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "transcheck/cmd/transcheck-draw")
	if printed, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building transcheck-draw: %w\n%s", err, printed)
	}
	return nil
}
