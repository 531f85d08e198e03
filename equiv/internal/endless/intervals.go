package endless

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/linear"
)

// An abstract interpretation (Cousot and Cousot, 1977) starts from the state of the run, and finds the nodes that the
// present call may yet come to. It keeps an interval for each private integer variable, and for the difference of the
// two sides of each comparison, so that it sees a bound which moves along with its counter. An expression that none of
// those nodes can change has the value that it has now. That is first assumed of all, and then checked against the
// nodes that were found, until no more are.
//
// A call of the function to itself is taken for a jump to its entry. The first call to return would have to come to
// the exit by such jumps alone, so if the exit is not reached then none returns.

const (
	mostRounds      = 8
	mostDifferences = 32
	mostCells       = 200_000 // nodes times variables
	// joinsBeforeWidening is how often the facts at a node may change before its bounds jump outwards.
	joinsBeforeWidening = 3
)

// isTrapped reports whether the intervals bear out the claim.
func (w *watcher) isTrapped(state *interp.State) bool {
	if len(state.Func.Nodes)*len(state.Func.Vars) > mostCells {
		return false
	}
	var region []*ir.Node
	isIn := make([]bool, len(state.Func.Nodes))
	for range mostRounds {
		reached := newAnalysis(w, state, region).solve()
		if reached == nil {
			return false
		}
		before := len(region)
		for _, n := range reached {
			if !isIn[n.ID] {
				isIn[n.ID] = true
				region = append(region, n)
			}
		}
		if len(region) == before {
			return w.claim == NeverEnds || !hasSilentCycle(region)
		}
	}
	return false
}

// hasSilentCycle reports whether some nodes have a cycle without a read or a write.
func hasSilentCycle(nodes []*ir.Node) bool {
	isSilent := map[*ir.Node]bool{}
	for _, n := range nodes {
		if n.Kind != ir.Read && n.Kind != ir.Write {
			isSilent[n] = true
		}
	}
	for before := -1; len(isSilent) != before; {
		before = len(isSilent)
		for _, n := range slices.Backward(nodes) {
			if !slices.ContainsFunc(n.Succs(), func(to *ir.Node) bool { return isSilent[to] }) {
				delete(isSilent, n)
			}
		}
	}
	return len(isSilent) > 0
}

// An analysis is one round, which assumes that only the nodes of a region run.
type analysis struct {
	*watcher
	state       *interp.State
	fn          *ir.Func
	region      []*ir.Node
	isRecursive bool
	isFixed     map[*ir.Expr]bool // a cache
	comparisons []*ir.Expr
	differences []form // by comparison
}

// facts has an interval for each variable, by ID, and then one for each difference.
type facts []interval

func newAnalysis(w *watcher, state *interp.State, region []*ir.Node) *analysis {
	a := &analysis{watcher: w, state: state, fn: state.Func, region: region, isFixed: map[*ir.Expr]bool{}}
	a.isRecursive = slices.ContainsFunc(region, a.isSelfCall)
	for n := range a.fn.All() {
		n.Walk(func(e *ir.Expr) {
			if n.Kind != ir.Cond || !e.Op.IsComparison() || len(a.comparisons) == mostDifferences {
				return
			}
			if difference := a.formOf(e.Args[0]).Minus(a.formOf(e.Args[1])); len(difference.Terms) > 1 {
				a.comparisons = append(a.comparisons, e)
				a.differences = append(a.differences, difference)
			}
		})
	}
	return a
}

func (a *analysis) isSelfCall(n *ir.Node) bool {
	return n.Kind == ir.Call && n.Src.Callee.Index == a.fn.Index
}

func (a *analysis) isTracked(e *ir.Expr) bool {
	return a.isPrivate(a.fn, e) && (e.Type.IsInteger() || e.Type == ir.BoolType)
}

// solve returns the nodes that may run, or nil if one of them defeats the claim.
func (a *analysis) solve() (reached []*ir.Node) {
	in, joins := make([]facts, len(a.fn.Nodes)), make([]int, len(a.fn.Nodes))
	var work []*ir.Node
	arrive := func(n *ir.Node, with facts) {
		if in[n.ID] == nil {
			in[n.ID] = slices.Clone(with)
			reached = append(reached, n)
		} else if in[n.ID].absorb(with, joins[n.ID] >= joinsBeforeWidening) {
			joins[n.ID]++
		} else {
			return
		}
		work = append(work, n)
	}
	arrive(a.state.Node, a.startingWith(func(v *ir.Var) interval { return a.present(v.Ref) }))
	for ; len(work) > 0; work = work[1:] {
		switch n, now := work[0], in[work[0].ID]; {
		case n.Kind == ir.Exit, a.claim == NeverGoesWrong && mayFault(n.Stmt):
			return nil
		case a.isSelfCall(n):
			arrive(a.fn.Entry, a.startingWith(func(v *ir.Var) interval {
				if int(v.ID) < len(a.fn.Params) {
					return a.eval(n.Src.Args[v.ID], now)
				}
				return rangeOf(v.Type)
			}))
		case n.Kind == ir.Call && a.mayEndProgram(n):
			return nil
		case n.Kind == ir.Cond:
			test := a.eval(n.Src, now)
			if test != zero {
				arrive(n.Succ[0], now)
			}
			if test.has(0) {
				arrive(n.Succ[1], now)
			}
		default:
			arrive(n.Succ[0], a.after(n.Stmt, now))
		}
	}
	return reached
}

// absorb joins other facts into f, and reports whether f has changed.
func (f facts) absorb(other facts, widen bool) (changed bool) {
	for i, was := range f {
		f[i] = was.join(other[i])
		if widen {
			f[i] = was.widen(f[i])
		}
		changed = changed || f[i] != was
	}
	return changed
}

func (a *analysis) startingWith(valueOf func(*ir.Var) interval) facts {
	f := make(facts, len(a.fn.Vars))
	for _, v := range a.fn.Vars {
		if a.isTracked(v.Ref) {
			f[v.ID] = valueOf(v)
		}
	}
	for _, difference := range a.differences {
		f = append(f, f.of(difference))
	}
	return f
}

func (a *analysis) after(s ir.Stmt, before facts) facts {
	if !a.isTracked(s.Dst) {
		return before
	}
	f, v := slices.Clone(before), s.Dst.Var
	f[v.ID] = rangeOf(v.Type)
	change := linear.Invalid[variable]()
	if s.Kind == ir.Assign {
		f[v.ID] = a.eval(s.Src, before)
		change = a.formOf(s.Src).Minus(a.formOf(s.Dst))
	}
	for i, difference := range a.differences {
		if by := difference.Coef(variable{v}); by != 0 {
			at := len(a.fn.Vars) + i
			f[at] = before[at].plus(before.of(change.Times(by))).meet(f.of(difference))
		}
	}
	return f
}

// fixed reports whether no node of the region can change an expression.
func (a *analysis) fixed(e *ir.Expr) bool {
	is, known := a.isFixed[e]
	if !known {
		isLocal := func(part *ir.Expr) bool { return part.Op == ir.OpVar && part.Var.Global == nil }
		changes := func(n *ir.Node) bool { return !a.aliasesOf(a.fn).Transparent(n.Stmt, e) }
		is = (!a.isRecursive || !e.Any(isLocal)) && !slices.ContainsFunc(a.region, changes)
		a.isFixed[e] = is
	}
	return is
}

// present returns the value that an integer or a bool has now.
func (a *analysis) present(e *ir.Expr) interval {
	v, ok := a.state.Eval(e)
	switch {
	case !ok:
		return rangeOf(e.Type)
	case e.Type.IsUnsigned():
		return exactly(float64(v.Bits))
	}
	return exactly(float64(int64(v.Bits)))
}

// eval bounds the values of an expression where it does not fault.
func (a *analysis) eval(e *ir.Expr, f facts) interval {
	switch {
	case !e.Type.IsInteger() && e.Type != ir.BoolType:
		return anything
	case a.isTracked(e):
		return f[e.Var.ID]
	case !e.Any(a.isTracked) && a.fixed(e), e.Op.IsPlace() && a.fixed(e):
		return a.present(e)
	case e.Op.IsComparison():
		return a.compare(e, f)
	}
	var operands [2]interval
	for i, arg := range e.Args[:min(len(e.Args), 2)] {
		operands[i] = a.eval(arg, f)
	}
	return operate(e.Op, operands[0], operands[1]).as(e.Type)
}

func (a *analysis) compare(e *ir.Expr, f facts) interval {
	if !e.Args[0].Type.IsInteger() && e.Args[0].Type != ir.BoolType {
		if a.fixed(e) {
			return a.present(e)
		}
		return rangeOf(ir.BoolType)
	}
	difference := a.eval(e.Args[0], f).plus(a.eval(e.Args[1], f).negated())
	if i := slices.Index(a.comparisons, e); i >= 0 {
		difference = difference.meet(f[len(a.fn.Vars)+i])
	}
	return difference.comparedWithZero(e.Op)
}

// A variable is an atom of a linear form.
type variable struct{ *ir.Var }

func (v variable) Equal(w variable) bool { return v == w }
func (v variable) Rank() int             { return int(v.ID) }

type form = linear.Form[variable]

// formOf returns an int as a sum of tracked variables, or the invalid form.
func (a *analysis) formOf(e *ir.Expr) form {
	switch {
	case e.Type.Kind != ir.Int:
	case e.Op == ir.OpConst:
		return linear.Constant[variable](e.Int())
	case a.isTracked(e):
		return linear.Of(variable{e.Var})
	case e.Op == ir.OpConvert:
		return a.formOf(e.Args[0])
	case e.Op == ir.OpAdd:
		return a.formOf(e.Args[0]).Plus(1, a.formOf(e.Args[1]))
	case e.Op == ir.OpSub:
		return a.formOf(e.Args[0]).Minus(a.formOf(e.Args[1]))
	}
	return linear.Invalid[variable]()
}

func (f facts) of(sum form) interval {
	if !sum.Valid() {
		return anything
	}
	total := exactly(float64(sum.Const))
	for _, term := range sum.Terms {
		total = total.plus(exactly(float64(term.Coef)).times(f[term.Atom.ID]))
	}
	return total
}
