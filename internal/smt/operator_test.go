package smt_test

import (
	"math"
	"testing"

	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/solver"
)

func solverNamed(t *testing.T, name string) *smt.Client {
	t.Helper()
	client, err := smt.Open(solver.Program(testenv.Tool(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func edgeValues(of *ir.Type) []*ir.Expr {
	var values []*ir.Expr
	switch {
	case of.IsFloat():
		for _, v := range []float64{0, math.Copysign(0, -1), 1, -1, 2, -0.25, 0.1, -300.7, 1e30, 5e-324, math.Inf(1), math.NaN()} {
			if of.Kind == ir.F32 {
				v = float64(float32(v))
			}
			values = append(values, &ir.Expr{Op: ir.OpConst, Type: of, Bits: math.Float64bits(v)})
		}
	case of.IsInteger():
		for _, v := range []int64{0, 1, -1, 2, -7, 63, 64, -128, 1<<53 + 1, math.MinInt64} {
			values = append(values, &ir.Expr{Op: ir.OpConst, Type: of, Bits: uint64(of.Wrap(v))})
		}
	default:
		values = []*ir.Expr{ir.BoolConst(false), ir.BoolConst(true)}
	}
	return values
}

// instances returns an operator applied to each pair of edge values of a type, where that is well typed.
func instances(head ir.Expr, of *ir.Type) []*ir.Expr {
	isUnary := head.Op == ir.OpNeg || head.Op == ir.OpNot || head.Op == ir.OpAbs || head.Op == ir.OpSqrt ||
		head.Op == ir.OpConvert || head.Op >= ir.OpFloor
	var list []*ir.Expr
	for _, x := range edgeValues(of) {
		for i, y := range edgeValues(of) {
			e := head
			if e.Args = []*ir.Expr{x, y}; isUnary {
				e.Args = e.Args[:1]
			}
			if typed, err := ir.CheckExpr(&e); err == nil && (i == 0 || !isUnary) {
				list = append(list, typed)
			}
		}
	}
	return list
}

func TestOperatorsAgreeWithTheInterpreter(t *testing.T) {
	client := solverNamed(t, "z3")
	var heads []ir.Expr
	for op := ir.OpNeg; op <= ir.OpCeil; op++ {
		if op != ir.OpConvert && (op < ir.OpExp || op > ir.OpTan) { // those from C's library are left uninterpreted
			heads = append(heads, ir.Expr{Op: op})
		}
	}
	for kind := ir.Int; kind <= ir.F32; kind++ {
		heads = append(heads, ir.Expr{Op: ir.OpConvert, Type: ir.Basic(kind)})
	}
	compared := 0
	for _, head := range heads {
		for kind := ir.Bool; kind <= ir.F32; kind++ {
			state := smt.NewFrame(smt.NewTerms()).State("s")
			var cases []*ir.Expr
			var wrong []*smt.Term
			for _, e := range instances(head, ir.Basic(kind)) {
				value, ok := state.Eval(e)
				if want, folds := interp.Fold(e); folds {
					ok = state.Not(state.And(ok, state.Eq(value, state.Const(want.Type, want.Bits))))
				} else if e.Type == ir.IntType && !faults(e) {
					ok = state.Not(ok) // it only overflows
				}
				cases, wrong = append(cases, e), append(wrong, ok)
			}
			compared += len(cases)
			answer := client.Check(t.Context(), smt.Query{Formula: state.Or(wrong...), Values: wrong, Precision: smt.Exact})
			for i, v := range answer.Values {
				if v.Bits != 0 {
					t.Errorf("the encoding is wrong about %s", cases[i])
				}
			}
			if answer.Status != solver.Unsat {
				t.Errorf("%s: %+v", cases[0], answer.Reason)
			}
		}
	}
	if compared < 15_000 {
		t.Errorf("compared only %d expressions", compared)
	}
}

// faults reports whether an operator on literals that has no int value faults, and does not just overflow.
func faults(e *ir.Expr) bool {
	switch last := e.Args[len(e.Args)-1]; e.Op {
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		return last.Bits == 0
	case ir.OpShl, ir.OpShr:
		return last.Bits >= 64
	default:
		return last.Type.IsFloat() && (math.IsNaN(last.Float()) || math.IsInf(last.Float(), 0))
	}
}

func TestBitwiseOperatorsOnUnknowns(t *testing.T) {
	client, of := solverNamed(t, "z3"), ir.Basic(ir.I8)
	fn := &ir.Func{Signature: &ir.Signature{}}
	x, y := fn.AddVar("x", of), fn.AddVar("y", of)
	fn.Entry = &ir.Node{}
	fn.Exit, fn.Nodes = fn.Entry, []*ir.Node{fn.Entry}
	state := smt.NewFrame(smt.NewTerms(), fn).State("s")
	for _, op := range []ir.Op{ir.OpBitAnd, ir.OpBitOr, ir.OpBitXor, ir.OpShl, ir.OpShr} {
		for _, pair := range [][2]int64{{-77, 5}, {102, 3}, {-1, 7}} {
			a, b := &ir.Expr{Op: ir.OpConst, Type: of, Bits: uint64(pair[0])}, &ir.Expr{Op: ir.OpConst, Type: of, Bits: uint64(pair[1])}
			want, _ := interp.Fold(ir.Binary(op, a, b))
			value, _ := state.Eval(ir.Binary(op, x.Ref, y.Ref))
			given := state.And(state.Eq(state.Get(x), state.Int(pair[0])), state.Eq(state.Get(y), state.Int(pair[1])))
			answer := client.Check(t.Context(), smt.Query{Formula: given, Values: []*smt.Term{value}})
			if answer.Status != solver.Sat || answer.Values[0].Bits != want.Bits {
				t.Errorf("%s: got %+v, want %s", ir.Binary(op, a, b), answer, want)
			}
		}
	}
}
