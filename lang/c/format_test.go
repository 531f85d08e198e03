package c_test

import (
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/lang/c"
)

// goodRuns returns up to want runs of each function that end well.
func goodRuns(t *testing.T, p *ir.Program, want int) []c.Run {
	var runs []c.Run
	machine := interp.Compile(p)
	for _, f := range p.Funcs {
		generator := inputs.New(1, f)
		for try, found := 0, 0; try < 20*want && found < want; try++ {
			in, options := generator.Next()
			options.Steps = 20000
			if result := machine.Run(t.Context(), in, options); result.Status == interp.OK {
				runs = append(runs, c.Run{Input: in, Result: result})
				found++
			}
		}
	}
	return runs
}

func TestEmittedProgramsAgreeWithTheInterpreter(t *testing.T) {
	for seed := range uint64(3) {
		for _, text := range []string{randprog.Mixed(60, seed), randprog.Tangle(40, seed), randprog.AffineNest(3,
			false, seed)} {
			p := randprog.Parse(text)
			made, err := c.SelfChecking(p, goodRuns(t, p, 4))
			if err != nil {
				t.Fatal(err)
			}
			if out := compileAndRun(t, string(made)); out != "ok\n" {
				t.Errorf("%s\n%s", out, made)
			}
		}
	}
}
