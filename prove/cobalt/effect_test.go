package cobalt

import (
	"testing"

	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/solver"
)

// Where nothing is unknown and the function is plain, the predicates of a proof must be those of the engine.
func TestPredicatesAreThoseOfPackageEffects(t *testing.T) {
	client, err := smt.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	g := gen.New(1, gen.All)
	for range 300 {
		prog := g.Next().Program
		fn, w := prog.Funcs[0], &typedProof{claimProof: &claimProof{Terms: smt.NewTerms()}}
		addressed, given, agree := effects.AliasesIn(fn), w.True, w.True
		if !addressed.Plain() || len(prog.Globals) > 0 {
			continue
		}
		for _, v := range fn.Vars {
			v.Meta = ir.MetaVar
			given = w.And(given, w.Eq(w.id(v), w.Int(int64(v.ID+1))), w.Eq(w.addressed(v), w.Bool(addressed.Exposed(v))),
				w.Eq(w.about("parameter", v), w.Bool(int(v.ID) < len(fn.Params))))
		}
		expect := func(got *smt.Term, want bool) { agree = w.And(agree, w.Eq(got, w.Bool(want))) }
		for n := range fn.All() {
			expect(w.loads(n.Stmt), effects.Loads(n.Stmt))
			for _, v := range fn.Vars {
				expect(w.def(n.Stmt, v), effects.Def(n.Stmt) == v)
				expect(w.mayDef(n.Stmt, v, w.addressed), addressed.MayDef(n.Stmt, v))
				expect(w.uses(n.Stmt, v), addressed.Uses(n.Stmt, v))
				expect(w.takesAddress(n.Stmt, v), effects.TakesAddress(n.Stmt, v))
			}
			for other := range fn.All() {
				effects.EachRead(other.Stmt, func(e *ir.Expr) {
					expect(w.transparent(n.Stmt, e, w.addressed), addressed.Transparent(n.Stmt, e))
				})
			}
		}
		possible := client.Check(t.Context(), smt.Query{Formula: given})
		differs := client.Check(t.Context(), smt.Query{Formula: w.And(given, w.Not(agree))})
		if possible.Status != solver.Sat || differs.Status != solver.Unsat {
			t.Fatalf("they differ on\n%s", text.Format(prog))
		}
	}
}
