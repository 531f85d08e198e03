package symbolic

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

func callPure(s ir.Stmt, state *smt.State) (ok *smt.Term) {
	args, ok := arguments(s.Src, state)
	run := state.Fun("call "+s.Src.Callee.Name, smt.Int, slices.Concat(args...)...)
	if s.Dst != nil {
		state.Set(s.Dst.Var, state.Free("result of call", s.Dst.Type, run))
	}
	if s.Src.Callee.Pure != nil {
		return ok
	}
	return state.And(ok, state.Fun("call is fine", smt.Bool, run))
}

// arguments returns, for each argument, its extents if it has any and then its value.
func arguments(call *ir.Expr, state *smt.State) (args [][]*smt.Term, ok *smt.Term) {
	ok = state.True
	for _, e := range call.Args {
		value, fine := state.Eval(e)
		ok = state.And(ok, fine)
		if e.Type.Kind == ir.Array {
			args = append(args, values(state, e.Var))
		} else {
			args = append(args, []*smt.Term{value})
		}
	}
	return args, ok
}

// inline executes a callee in a frame of its own. It takes no address, so none of its variables is in the heap.
func (x *Executor) inline(s ir.Stmt, at *End, paths *Paths) (ok *smt.Term) {
	callee, state := x.Callees.Progs[x.side].Funcs[s.Src.Callee.Index], at.State
	args, ok := arguments(s.Src, state)
	inner := smt.NewFrame(x.Terms, callee).State("callee")
	inner.Parts = state.Parts
	ok = x.And(ok, Enter(inner, callee, args))
	body := x.Run(callee.Entry, inner, func(n *ir.Node) bool { return n == callee.Exit })
	for _, read := range body.Reads {
		paths.Reads = append(paths.Reads, Read{x.And(at.Guard, read.Guard), read.Value, read.Type})
	}
	inner = body.Ends[0].State
	copy(state.Parts[:smt.Result], inner.Parts[:])
	for i, e := range s.Src.Args {
		if e.Type.Kind == ir.Array {
			state.Set(e.Var, inner.Get(callee.Params[i]))
		}
	}
	if s.Dst != nil {
		state.Set(s.Dst.Var, Returned(inner, callee))
	}
	return x.And(ok, body.OK)
}

// Enter starts a call of f, with each argument as its extents and then its value. It says that the arrays have
// their parameters' extents.
func Enter(state *smt.State, f *ir.Func, args [][]*smt.Term) (ok *smt.Term) {
	state.Parts[smt.Result], ok = state.Int(0), state.True
	for _, v := range f.Vars[len(args):] {
		state.Zero(v)
	}
	for i, v := range f.Params {
		last := len(args[i]) - 1
		state.Set(v, args[i][last])
		state.SetExtents(v, args[i][:last])
	}
	for i, v := range f.Params {
		for d, e := range v.Type.Extents() {
			extent, fine := state.Eval(e)
			ok = state.And(ok, fine, state.Eq(extent, args[i][d]), state.Le(state.Int(0), extent))
		}
	}
	return ok
}

// Returned gives the result that a state of f holds.
func Returned(state *smt.State, f *ir.Func) *smt.Term {
	zero := state.Int(0)
	return state.Load(f.Result, state.Store(state.Fun("results", smt.Cells), zero, state.Parts[smt.Result]), zero)
}
