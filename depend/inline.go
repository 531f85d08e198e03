package depend

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/loopnest"
)

// What a call touches is a region: `sums(m, a[i])` touches a[i][0] to a[i][m - 1]. Instead of a second notation for
// regions, a copy of the function has the callee's statements in place of each call in a loop, so that the one
// dependence test sees the callee's own subscripts, loops and conditions. The copy is only analysed, never run or
// written. It keeps the IDs of the function's nodes and variables, and adds the callees' after them.

// Limits on inlining. A call past them keeps its coarse summary (summary.go).
const (
	maxInlinedDepth = 6
	maxInlinedNodes = 1500   // for one call
	maxAddedNodes   = 20_000 // for one function
)

// An inlined is the analysis of such a copy.
type inlined struct {
	*Analysis
	vars  []*ir.Var  // those of the function itself
	nodes int        // how many it has
	calls []*ir.Node // for each added node, the call of the function itself that it is part of
}

// withCalleesInlined returns the analysis of the copy, which is a itself if nothing is inlined.
func (a *Analysis) withCalleesInlined() *inlined {
	if a.inlined != nil {
		return a.inlined
	}
	a.inlined = &inlined{Analysis: a, vars: a.fn.Vars, nodes: len(a.fn.Nodes)}
	in := inliner{summaries: a.summaries, aliases: a.values.Aliases(), sizes: map[*ir.Func]int{}, addressed: map[*ir.Var]bool{}}
	for _, n := range a.forest.Root.Nodes {
		if a.forest.Innermost(n) == nil || n.Removed || in.calleeOf(n, 0) == nil || len(a.inlined.calls) > maxAddedNodes {
			continue
		}
		if in.fn == nil {
			in.fn = a.fn.Clone()
		}
		in.inline(in.fn.Nodes[n.ID], 0)
		added := len(in.fn.Nodes) - a.inlined.nodes - len(a.inlined.calls)
		a.inlined.calls = append(a.inlined.calls, slices.Repeat([]*ir.Node{n}, added)...)
	}
	if in.fn != nil {
		a.inlined.Analysis = New(in.fn, loopnest.New(in.fn), a.summaries, Options{Budget: a.options.Budget})
		made := a.inlined.Analysis
		made.inlined = &inlined{Analysis: made} // the calls that are left stay calls
	}
	return a.inlined
}

// callOf returns the call that a node of the copy is part of, or nil if it is the function's own.
func (in *inlined) callOf(n *ir.Node) *ir.Node {
	if int(n.ID) < in.nodes {
		return nil
	}
	return in.calls[int(n.ID)-in.nodes]
}

// isOwn reports whether the function itself names v.
func (in *inlined) isOwn(v *ir.Var) bool { return int(v.ID) < len(in.vars) }

// An inliner makes the copy.
type inliner struct {
	fn        *ir.Func
	summaries *Summaries
	aliases   *effects.Aliases // of the function itself
	sizes     map[*ir.Func]int
	addressed map[*ir.Var]bool // of the variables that were added
}

// calleeOf returns the function that n calls, if it is to be inlined.
func (in *inliner) calleeOf(n *ir.Node, depth int) *ir.Func {
	if n.Kind != ir.Call || depth >= maxInlinedDepth {
		return nil
	}
	callee := in.summaries.bodyOf(n.Src)
	if callee == nil || in.size(callee) > maxInlinedNodes {
		return nil
	}
	for k, p := range callee.Params {
		if p.Type.Kind == ir.Array && n.Src.Args[k].Op != ir.OpVar {
			return nil
		}
	}
	return callee
}

// size returns how many nodes stand for a call of f. It is past the limit if f calls itself.
func (in *inliner) size(f *ir.Func) int {
	if size, ok := in.sizes[f]; ok {
		return size
	}
	in.sizes[f] = maxInlinedNodes + 1
	size := len(f.Nodes)
	for _, n := range f.Nodes {
		if n.Kind == ir.Call && size <= maxInlinedNodes && in.summaries.bodyOf(n.Src) != nil {
			size += in.size(in.summaries.bodyOf(n.Src))
		}
	}
	in.sizes[f] = size
	return size
}

// inline puts the callee's statements after a call, which becomes a skip.
func (in *inliner) inline(call *ir.Node, depth int) {
	callee, f := in.calleeOf(call, depth), in.fn
	if callee == nil {
		return
	}
	stmt, next, last := call.Stmt, call.Succ[0], call
	call.Stmt = ir.Stmt{}
	add := func(s ir.Stmt) *ir.Node {
		last = f.Insert(s, call, last)
		return last
	}
	names, prelude := in.bind(callee, stmt.Src.Args)
	for _, s := range prelude {
		before := last
		f.SetSucc(before, 0, add(s))
	}
	start := last
	copies := make([]*ir.Node, len(callee.Nodes))
	for _, n := range callee.Nodes {
		if !n.Removed {
			copies[n.ID] = add(names.statement(n, stmt.Dst))
			copies[n.ID].Line = n.Line
		}
	}
	f.SetSucc(start, 0, copies[callee.Entry.ID])
	f.SetSucc(copies[callee.Exit.ID], 0, next)
	for _, n := range callee.Nodes {
		for slot, to := range n.Succs() {
			if n.Removed {
				break
			}
			if to == callee.Exit && stmt.Dst != nil && (n.Kind != ir.Return || n.Src == nil) { // it gives zero, or nothing
				zero := add(ir.Declaration(stmt.Dst.Var, false))
				f.SetSucc(zero, 0, copies[to.ID])
				f.SetSucc(copies[n.ID], slot, zero)
			} else {
				f.SetSucc(copies[n.ID], slot, copies[to.ID])
			}
		}
	}
	for _, n := range copies {
		if n != nil {
			foldBranch(f, n)
			in.inline(n, depth+1)
		}
	}
}

// bind returns what stands for each of a callee's variables, and the statements that give those their first values.
func (in *inliner) bind(callee *ir.Func, args []*ir.Expr) (renaming, []ir.Stmt) {
	changed := map[*ir.Var]bool{}
	addressed := map[*ir.Var]bool{}
	for _, n := range callee.Nodes {
		for a := range effects.Accesses(n.Stmt) {
			changed[a.Var] = changed[a.Var] || a.Mode != effects.Read
			addressed[a.Var] = addressed[a.Var] || a.Mode == effects.Address
		}
	}
	names := renaming{vars: make([]*ir.Expr, len(callee.Vars))}
	if callee.Result != nil {
		names.discarded = in.fn.AddVar(callee.Name+".result", callee.Result).Ref
	}
	var added []*ir.Var
	var prelude []ir.Stmt
	for k, v := range callee.Vars {
		switch isParam := k < len(callee.Params); {
		case v.Global != nil:
			names.vars[k] = in.global(v).Ref
		case isParam && (v.Type.Kind == ir.Array || !changed[v] && in.keepsItsValue(args[k], v.Type)):
			names.vars[k] = args[k]
		default:
			made := in.fn.AddVar(callee.Name+"."+v.Name, v.Type)
			made.Shown, made.MayBeUnset = v.ShownName(), v.MayBeUnset
			in.addressed[made] = addressed[v]
			names.vars[k] = made.Ref
			added = append(added, v)
		}
	}
	live := liveness.New(callee.Clone(), nil) // other goroutines read the callee, and this fills caches
	for _, v := range added {
		made := names.vars[v.ID].Var
		made.SetType(names.typ(v.Type))
		if int(v.ID) < len(callee.Params) {
			prelude = append(prelude, ir.Stmt{Kind: ir.Assign, Dst: made.Ref, Src: args[v.ID]})
		} else if v.Type.Kind != ir.Array && live.Before(v, callee.Entry) {
			prelude = append(prelude, ir.Declaration(made, false))
		}
	}
	return names, prelude
}

// keepsItsValue reports whether an argument may stand for its parameter, as nothing in a callee can change it.
func (in *inliner) keepsItsValue(arg *ir.Expr, t *ir.Type) bool {
	if arg.Op != ir.OpVar || arg.Type.Unbounded() != t.Unbounded() && (t.Kind != ir.Pointer || !arg.Type.Same(t)) {
		return false
	}
	if addressed, isAdded := in.addressed[arg.Var]; isAdded {
		return !addressed
	}
	return arg.Var.Global == nil && !in.aliases.Exposed(arg.Var)
}

// global returns the copy's variable for a global that a callee names.
func (in *inliner) global(v *ir.Var) *ir.Var {
	if at := slices.IndexFunc(in.fn.Vars, func(w *ir.Var) bool { return w.Global == v.Global }); at >= 0 {
		return in.fn.Vars[at]
	}
	made := in.fn.AddVar(v.Name, v.Type)
	made.Global, made.Shown, made.Restrict = v.Global, v.Shown, v.Restrict
	return made
}

// A renaming has, for each variable of a callee, what stands for it.
type renaming struct {
	vars      []*ir.Expr
	discarded *ir.Expr // takes a result that the call does not
}

// statement returns that of a callee's node. result is the call's target, or nil.
func (r renaming) statement(n *ir.Node, result *ir.Expr) ir.Stmt {
	switch {
	case n.Kind == ir.Return && n.Src != nil && result != nil:
		return ir.Stmt{Kind: ir.Assign, Dst: result, Src: r.expr(n.Src)}
	case n.Kind == ir.Return && n.Src != nil: // it still makes its loads
		return ir.Stmt{Kind: ir.Assign, Dst: r.discarded, Src: r.expr(n.Src)}
	case n.Kind == ir.Return, n.Kind == ir.Entry, n.Kind == ir.Exit:
		return ir.Stmt{}
	}
	return ir.Stmt{Kind: n.Kind, Dst: r.expr(n.Dst), Src: r.expr(n.Src)}
}

func (r renaming) expr(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar && e.Var.ID >= 0:
		return r.vars[e.Var.ID]
	}
	made := e.MapArgs(r.expr)
	if t := r.typ(e.Type); t != e.Type {
		retyped := *made
		retyped.Type = t
		return &retyped
	}
	return made
}

// typ renames the variables in the extents of a type.
func (r renaming) typ(t *ir.Type) *ir.Type {
	if t == nil || t.Elem == nil {
		return t
	}
	elem, extent := r.typ(t.Elem), r.expr(t.Extent)
	switch {
	case elem == t.Elem && extent == t.Extent:
		return t
	case t.Kind == ir.Pointer:
		return ir.PointerTo(elem)
	}
	return ir.ArrayOf(extent, elem)
}

// isNeverTaken reports whether a node is a condition that is always false, as that of `do … while (0)` is.
func isNeverTaken(n *ir.Node) bool {
	return n.Kind == ir.Cond && n.Src.Op == ir.OpConst && n.Src.Bits == 0
}

// foldBranch makes a skip of such a condition.
func foldBranch(f *ir.Func, n *ir.Node) {
	if isNeverTaken(n) {
		f.SetSucc(n, 0, n.Succ[1])
		f.SetSucc(n, 1, nil)
		n.Stmt = ir.Stmt{}
	}
}

// withoutFalseLoops returns f, or if it has a `do … while (0)` a copy in which that is no loop.
func withoutFalseLoops(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Nodes, func(n *ir.Node) bool { return !n.Removed && isNeverTaken(n) && f.Compare(n.Succ[0].ID, n.ID) <= 0 }) {
		return f
	}
	made := f.Clone()
	for _, n := range made.Nodes {
		if !n.Removed && isNeverTaken(n) && f.Compare(n.Succ[0].ID, n.ID) <= 0 {
			foldBranch(made, n)
		}
	}
	return made
}
