package smt_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/solver"
)

func ExampleQuery_Script() {
	t := smt.NewTerms()
	x := t.Free("x", ir.IntType)
	fmt.Printf("%s", smt.Query{Formula: t.Le(t.Add(x, x), t.Int(-3))}.Script("Can 2x be below -2?"))
	// Output:
	// ; Can 2x be below -2?
	// (set-logic ALL)
	// (declare-fun $x.int!0 () Int)
	// (assert
	//  (let ((t0 (+ $x.int!0 $x.int!0)))
	//  (let ((t1 (<= t0 (- 3))))
	//  (and true t1))))
	// (check-sat)
}

func eachSolver(t *testing.T, test func(*testing.T, *smt.Client)) {
	for _, name := range []string{"z3", "cvc5"} {
		t.Run(name, func(t *testing.T) { test(t, solverNamed(t, name)) })
	}
}

func TestModels(t *testing.T) {
	eachSolver(t, func(t *testing.T, client *smt.Client) {
		terms := smt.NewTerms()
		query, want := smt.Query{Formula: terms.True}, []smt.Value(nil)
		for kind := ir.Bool; kind <= ir.F32; kind++ {
			for _, e := range edgeValues(ir.Basic(kind)) {
				v := terms.Free(fmt.Sprint("x", len(want)), e.Type)
				query.Formula = terms.And(query.Formula, terms.Eq(v, terms.Const(e.Type, e.Bits)))
				query.Values = append(query.Values, v)
				if e.Type.IsFloat() && math.IsNaN(e.Float()) {
					e = ir.FloatConst(math.NaN())
				}
				want = append(want, smt.Value{Bits: e.Bits, Known: true})
			}
		}
		if diff := cmp.Diff(smt.Answer{Status: solver.Sat, Values: want}, client.Check(t.Context(), query)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestNamesStayText(t *testing.T) {
	eachSolver(t, func(t *testing.T, client *smt.Client) {
		terms := smt.NewTerms()
		apart, last := terms.True, terms.Int(0)
		for _, name := range []string{"", "a b", "a.b", "|", "true", "t0", "é", ") (assert false) (", "\"\n; \\"} {
			v := terms.Fun(name, smt.Int)
			apart, last = terms.And(apart, terms.Lt(last, v)), v
		}
		if answer := client.Check(t.Context(), smt.Query{Formula: apart}); answer.Status != solver.Sat {
			t.Errorf("got %+v", answer)
		}
		if script := (smt.Query{Formula: apart}).Script("a\n(assert false)\r(exit)"); strings.Contains(string(script), "\n(exit") {
			t.Errorf("the comment ends early:\n%s", script)
		}
	})
}

func TestPrecisionAndEffort(t *testing.T) {
	eachSolver(t, func(t *testing.T, client *smt.Client) {
		terms := smt.NewTerms()
		x, y, z := terms.Free("x", ir.IntType), terms.Free("y", ir.IntType), terms.Free("z", ir.IntType)
		negative := terms.Lt(terms.Mul(x, x), terms.Int(0))
		for precision, want := range []solver.Status{smt.Refined: solver.Unsat, smt.Abstract: solver.Sat, smt.Integers: solver.Unsat} {
			answer := client.Check(t.Context(), smt.Query{Formula: negative, Precision: smt.Precision(precision)})
			if answer.Status != want || answer.Rough != (want == solver.Sat) {
				t.Errorf("precision %d: got %+v", precision, answer)
			}
		}
		cube := func(v *smt.Term) *smt.Term { return terms.Mul(v, terms.Mul(v, v)) }
		fermat := terms.And(terms.Lt(terms.Int(0), x), terms.Lt(x, y), terms.Eq(terms.Add(cube(x), cube(y)), cube(z)))
		answer := client.Check(t.Context(), smt.Query{Formula: fermat, Effort: 3000})
		if answer.Status != solver.Unknown || !strings.Contains(answer.Reason, "within its limit") {
			t.Errorf("got %+v", answer)
		}
		if answer := client.Check(t.Context(), smt.Query{Formula: negative}); answer.Status != solver.Unsat {
			t.Errorf("after giving up: got %+v", answer)
		}
	})
}

func TestBrokenSolversProveNothing(t *testing.T) {
	shell := testenv.Tool(t, "sh")
	const reply = "while read line; do case $line in *echo*) printf '%s\\nend-of-reply\\n';; esac; done"
	for _, c := range []struct{ script, want string }{
		{fmt.Sprintf(reply, "unknown"), "could not decide"},
		{fmt.Sprintf(reply, `(error "no such sort")\nunsat`), "no such sort"},
		{fmt.Sprintf(reply, `sat\nunsat`), "replied"},
		{fmt.Sprintf(reply, ""), "replied"},
		{"echo unsat", "stopped"},
		{"exit 1", "stopped"},
		{"echo unsat; while read line; do :; done", "gave no answer"},
		{"while :; do :; done", "gave no answer"},
	} {
		path := filepath.Join(t.TempDir(), "broken")
		if err := os.WriteFile(path, []byte("#!"+shell+"\n"+c.script), 0o700); err != nil {
			t.Fatal(err)
		}
		client, err := smt.Open(solver.Program(path))
		if err != nil {
			t.Fatal(err)
		}
		if c.want == "gave no answer" {
			client.Deadline = 20 * time.Millisecond
		}
		query := smt.Query{Formula: smt.NewTerms().Fun("p", smt.Bool)}
		for range 5 {
			answer := client.Check(t.Context(), query)
			if answer.Status != solver.Unknown || !strings.Contains(answer.Reason, c.want) {
				t.Errorf("%s: got %+v", c.script, answer)
			}
		}
		client.Close()
	}
}

func TestAnEndedContextProvesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	terms := smt.NewTerms()
	x := terms.Free("x", ir.IntType)
	answer := solverNamed(t, "z3").Check(ctx, smt.Query{Formula: terms.Lt(terms.Add(x, terms.Int(1)), x)})
	if answer.Status != solver.Unknown {
		t.Errorf("got %+v", answer)
	}
}
