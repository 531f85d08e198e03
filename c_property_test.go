package transcheck_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"transcheck"
	"transcheck/equiv"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
	"transcheck/solver"
	"transcheck/trans"
)

var cPrograms = flag.Int("programs", 6, "the number of generated C programs to hold against gcc")

// TestGeneratedCMeansWhatGCCSays holds the interpreter, Apply and Compare against gcc with its sanitizers.
func TestGeneratedCMeansWhatGCCSays(t *testing.T) {
	testenv.Tool(t, "gcc")
	for seed := range *cPrograms {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := &cGenerator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			body := g.body()
			t.Log("the body of f:\n" + body)
			text := cPrologue + body + cEpilogue
			want, isDefined := gccPrints(t, text)
			if !isDefined {
				t.Fatalf("the generator has made undefined behaviour: %s", want)
			}
			file := parseC(t, text)
			if got, run := runMain(t, file); run.Status != interp.OK || got != want {
				t.Fatalf("the run prints\n%s%s\nand gcc's\n%s", got, run.Cause, want)
			}
			checkApply(t, file, want, "optimize", g.pick("reverse", "distribute", "unroll", "peel", "hoist"))
			checkMutant(t, file, want, g.mutant(body))
		})
	}
}

// checkApply applies one standard rule after another. Each is sound, so its text must pass verification.
func checkApply(t *testing.T, file *transcheck.File, want string, names ...string) {
	t.Helper()
	for _, name := range names {
		rules, err := trans.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := transcheck.Apply(t.Context(), rules, file, transcheck.ApplyOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Err() != nil {
			t.Fatalf("%s: %v", name, outcome.Err())
		}
		file = parseC(t, string(outcome.Text))
	}
	text := string(file.Program().Source.Text)
	if got, _ := gccPrints(t, text); got != want {
		t.Errorf("after %s the program prints\n%s\nnot\n%s\nIt is:\n%s", names, got, want, text)
	}
}

// checkMutant compares the verdicts on a mutant with what gcc makes of it. Main has one input and prints all that f
// can change, so on main the verdict must be gcc's. On f, a proof must not be refuted.
func checkMutant(t *testing.T, file *transcheck.File, want, body string) {
	t.Helper()
	t.Log("the mutant:\n" + body)
	text := cPrologue + body + cEpilogue
	got, isDefined := gccPrints(t, text)
	mutant := parseC(t, text)
	printed, run := runMain(t, mutant)
	if isDefined && run.Status == interp.OK && printed != got || !isDefined && run.Status != interp.Fault {
		t.Fatalf("the mutant's run is %s and prints\n%s\nand gcc's\n%s", run.Status, printed, got)
	}
	for _, options := range []equiv.Options{{Func: "main", Solver: solver.None}, {Func: "f"}} {
		name := options.Func
		result, err := transcheck.Compare(t.Context(), file, mutant, options)
		if err != nil {
			t.Fatal(err)
		}
		isDifferent := result.Verdict == equiv.Different
		isRefuted := got != want && (result.Verdict == equiv.Proved || name == "main" && !isDifferent)
		// gcc may fold an overflow away, and then does not report it.
		isInvented := got == want && name == "main" && isDifferent && run.Status == interp.OK
		if isRefuted || isInvented {
			t.Errorf("%s\nUnder gcc the mutant prints\n%s\nand the original\n%s", strings.Join(result.Lines(), "\n"), got, want)
		}
	}
}

func parseC(t *testing.T, text string) *transcheck.File {
	t.Helper()
	file, err := transcheck.Parse(&ir.Source{Name: "p.c", Text: []byte(text)}, transcheck.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func runMain(t *testing.T, file *transcheck.File) (printed string, run *lang.Run) {
	t.Helper()
	in, err := file.Input("main", nil)
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	out := bufio.NewWriter(&output)
	run = file.Run(t.Context(), in, lang.RunOptions{Output: out})
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return output.String(), run
}

// gccPrints returns what a program prints, or else the sanitizers' report on it.
func gccPrints(t *testing.T, text string) (printed string, isDefined bool) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	compile := exec.CommandContext(t.Context(), "gcc", append(strings.Fields(testenv.Sanitizers), "-w", "-xc", "-", "-o", program)...)
	compile.Stdin = strings.NewReader(text)
	if said, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("gcc: %s\n%s", said, text)
	}
	run := exec.CommandContext(t.Context(), program)
	run.Env = append(os.Environ(), "ASAN_OPTIONS=detect_leaks=0")
	said, err := run.CombinedOutput()
	return string(said), err == nil
}
