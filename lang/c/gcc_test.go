package c_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"transcheck/internal/testenv"
)

// compileAndRun returns what a C program prints. Undefined behaviour fails the test; -artifacts keeps the file.
func compileAndRun(t *testing.T, text string, flags ...string) string {
	t.Helper()
	gcc, binary := testenv.Tool(t, "gcc"), filepath.Join(t.TempDir(), "program")
	source := filepath.Join(t.ArtifactDir(), "program.c")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	compile := exec.CommandContext(t.Context(), gcc, "-std=c99", "-w", "-ffp-contract=off",
		"-fsanitize=undefined,address", "-fno-sanitize-recover=all", "-o", binary, source, "-lm")
	compile.Args = append(compile.Args, flags...)
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("gcc: %v\n%s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // for one that never ends
	defer cancel()
	run := exec.CommandContext(ctx, binary)
	run.Env = []string{"ASAN_OPTIONS=detect_leaks=0"}
	out, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-2000, 0):])
	}
	return string(out)
}
