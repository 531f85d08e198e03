package main

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"transcheck/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scripts or the page that -run selects")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"transcheck": main}) }

// TestScripts runs testdata/*.txtar. Besides testscript's own commands, a script has $ROOT, the repository, and:
//
//	exits N ARG…   runs transcheck, which must exit with the status N
//	needs TOOL…    skips the script unless the tools are installed; in CI it fails
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           dir,
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Values["T"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "needs": needs, "verdict": verdict, "prints": prints, "keeps": keeps, "rewrites": rewrites,
			"loops": loops,
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits N ARG…")
	}
	if got := runCommand(ts, args[1:]...); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// runCommand runs transcheck, which must not crash.
func runCommand(ts *testscript.TestScript, args ...string) int {
	err := ts.Exec("transcheck", args...)
	if strings.Contains(ts.ReadFile("stderr"), "\ngoroutine ") {
		ts.Fatalf("transcheck crashes")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func needs(ts *testscript.TestScript, _ bool, tools []string) {
	for _, tool := range tools {
		need(ts.Value("T").(testing.TB), tool)
	}
}

// need finds an outside tool. Our own transcheck-draw is built when it is first needed.
func need(t testing.TB, tool string) {
	if tool != "transcheck-draw" {
		testenv.Tool(t, tool)
	} else if err := buildDrawProgram(); err != nil {
		t.Fatal(err)
	}
}

var buildDrawProgram = sync.OnceValue(func() error {
	transcheck, err := exec.LookPath("transcheck")
	if err != nil {
		return err
	}
	return testenv.BuildDrawProgram(filepath.Dir(transcheck))
})
