package interp_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck"
	"transcheck/internal/testenv"
	"transcheck/ir/interp"
)

func TestTheLibraryDoesWhatGlibcDoes(t *testing.T) {
	const source = "testdata/library.c"
	binary := filepath.Join(t.TempDir(), "library")
	if out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "gcc"), "-w", source, "-o", binary, "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var want, got [2]strings.Builder
	command := exec.CommandContext(t.Context(), binary)
	command.Stdout, command.Stderr = &want[0], &want[1]
	ended := command.Run()

	file, err := transcheck.Load(source, transcheck.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	prog := file.Program()
	result := interp.Compile(prog).Run(t.Context(), &interp.Input{Func: prog.Func("main").Signature}, interp.Options{})
	if result.Ending != interp.Exited || result.ExitStatus != command.ProcessState.ExitCode() {
		t.Fatalf("the run is %s with the status %d, not %v: %s", result.Status, result.ExitStatus, ended, result.Cause)
	}
	for _, e := range result.Events {
		got[map[bool]int{true: 1}[e.Stderr]].WriteString(e.Printed())
	}
	for stream := range want {
		if diff := cmp.Diff(strings.Split(want[stream].String(), "\n"), strings.Split(got[stream].String(), "\n")); diff != "" {
			t.Errorf("stream %d (-gcc +ours):\n%s", stream+1, diff)
		}
	}
}
