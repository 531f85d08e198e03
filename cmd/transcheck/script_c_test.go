package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"transcheck/internal/safefile"
	"transcheck/internal/testenv"
)

// TestCMeaning holds the verdicts and the rewrites on C to what gcc makes of the text. Its scripts also have:
//
//	verdict WANT OLD NEW FLAG…   equiv says one of the words of WANT, which | joins; `error` is exit status 2.
//	                             The input of a difference replays
//	prints FILE OUT              writes to OUT what a C program prints under gcc, with $CFLAGS or else the sanitizers
//	keeps RULE FILE FLAG…        apply may refuse, but what it writes, to after.c, compiles and prints the same
//	rewrites RULE FILE FLAG…     the same, but it must rewrite
func TestCMeaning(t *testing.T) { runScripts(t, "testdata/c_meaning") }

// TestLoopForms has counted loops that are not written as a plain `for`.
func TestLoopForms(t *testing.T) { runScripts(t, "testdata/c_loops") }

// TestParallel has loops that run in parallel, in C and in .ir.
func TestParallel(t *testing.T) { runScripts(t, "testdata/parallel") }

// TestVerdicts has programs that are too long, too slow or too large for ordinary runs.
func TestVerdicts(t *testing.T) { runScripts(t, "testdata/verdicts") }

func verdict(ts *testscript.TestScript, _ bool, args []string) {
	wanted := strings.Split(args[0], "|")
	if slices.Equal(wanted, []string{"proved"}) {
		needs(ts, false, []string{"z3"})
	}
	result := struct{ Verdict string }{"error"}
	if runCommand(ts, append([]string{"equiv", "--json", "--save=input.json"}, args[1:]...)...) != 2 {
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	}
	if !slices.Contains(wanted, result.Verdict) {
		ts.Fatalf("the verdict is %s, not %s", result.Verdict, args[0])
	}
	if result.Verdict == "different" && len(args) == 3 && replay(ts, args[1]) == replay(ts, args[2]) {
		ts.Fatalf("the input shows no difference")
	}
}

// replay returns what a program does on the saved input.
func replay(ts *testscript.TestScript, program string) string {
	if runCommand(ts, "run", "--json", "--input=input.json", "--steps=10000000", program) == 2 {
		ts.Fatalf("the input does not suit %s", program)
	}
	var run map[string]any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &run))
	delete(run, "steps")
	text, err := json.Marshal(run)
	ts.Check(err)
	return string(text)
}

func prints(ts *testscript.TestScript, _ bool, args []string) {
	needs(ts, false, []string{"gcc"})
	flags := strings.Fields(cmp.Or(ts.Getenv("CFLAGS"), testenv.Sanitizers))
	ts.Check(ts.Exec("gcc", append(flags, "-w", "-O1", "-ffp-contract=off", args[0], "-o", "program", "-lm")...))
	ts.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	ts.Check(ts.Exec(ts.MkAbs("program")))
	ts.Check(safefile.Write(ts.MkAbs(args[1]), []byte(ts.ReadFile("stdout"))))
}

func keeps(ts *testscript.TestScript, _ bool, args []string) { applyAndCompare(ts, args) }

func rewrites(ts *testscript.TestScript, _ bool, args []string) {
	if !applyAndCompare(ts, args) {
		ts.Fatalf("nothing was rewritten")
	}
}

func applyAndCompare(ts *testscript.TestScript, args []string) (isRewritten bool) {
	needs(ts, false, []string{"gcc"})
	status := runCommand(ts, append([]string{"apply"}, args...)...)
	before, after := ts.ReadFile(args[1]), ts.ReadFile("stdout")
	if status == 2 {
		ts.Fatalf("apply refuses its input")
	}
	if after == "" {
		return false
	}
	ts.Check(safefile.Write(ts.MkAbs("after.c"), []byte(after)))
	macros := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "-D") })
	ts.Check(ts.Exec("gcc", append(macros, "-w", "-fsyntax-only", "after.c")...))
	if strings.Contains(before, "main(") {
		prints(ts, false, []string{args[1], "want"})
		prints(ts, false, []string{"after.c", "got"})
		if ts.ReadFile("got") != ts.ReadFile("want") {
			ts.Fatalf("the new program prints something else")
		}
	}
	return status == 0 && after != before
}
