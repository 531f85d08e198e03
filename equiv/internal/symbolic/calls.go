package symbolic

import (
	"transcheck/internal/smt"
	"transcheck/ir"
)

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

// inline executes a callee. It takes the address of none of its variables, so none is in the heap.
func (x *Executor) inline(s ir.Stmt, at *End, paths *Paths) (ok *smt.Term) {
	callee, state := x.Callees.Progs[x.side].Funcs[s.Src.Callee.Index], at.State
	args, ok := arguments(s.Src, state)
	inner := state // a frame with objects has the callee's variables too
	if !x.HasObjects() {
		inner = smt.NewFrame(x.Terms, callee).State("callee")
		inner.Parts = state.Parts
	}
	ok = x.And(ok, Enter(inner, callee, args))
	caller := x.running
	x.running = callee
	body := x.Run(callee.Entry, inner, func(n *ir.Node) bool { return n == callee.Exit })
	x.running = caller
	for _, read := range body.Reads {
		paths.Reads = append(paths.Reads, Read{x.And(at.Guard, read.Guard), read.Value, read.Type})
	}
	inner = body.Ends[0].State
	if x.HasObjects() {
		*state = *inner.Clone()
		state.Forget(callee)
		state.ClearResult(caller.Signature)
	} else {
		copy(state.Parts[:smt.Result], inner.Parts[:])
	}
	for i, e := range s.Src.Args {
		if e.Type.Kind == ir.Array {
			state.Set(e.Var, inner.Get(callee.Params[i]))
		}
	}
	if s.Dst != nil {
		result, isSet := inner.Returned(callee.Signature)
		ok = x.And(ok, isSet, state.Assign(s.Dst, result))
	}
	return x.And(ok, body.OK)
}

// Enter starts a call of f, with each argument as its extents and then its value. It says that the numbers fit their
// parameters, and that the arrays have their parameters' extents.
func Enter(state *smt.State, f *ir.Func, args [][]*smt.Term) (ok *smt.Term) {
	state.ClearResult(f.Signature)
	ok = state.True
	for i, v := range f.Vars {
		if i >= len(args) || state.InMemory(v) {
			state.Zero(v)
		}
	}
	for i, v := range f.Params {
		last := len(args[i]) - 1
		ok = state.And(ok, state.Assign(v.Ref, args[i][last]))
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
