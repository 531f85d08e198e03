package rewrite

import (
	"slices"

	"transcheck/ctl/graph"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
	"transcheck/loopnest/restate"
)

// This file has what the writer needs for a loop that package restate has given another form. The old text of such a
// loop moves variables that the new text only reads, for their first values.

// findRestated counts as indices the variables that an old loop moves, if its new form does not.
func (f *function) findRestated() {
	f.closedForm = restate.ClosedForms(f.oldLoops, f.unit.Program.Limits)
	for _, loop := range f.oldLoops.Loops {
		if !slices.ContainsFunc(loop.Nodes, func(n *ir.Node) bool { return n.Kind == ir.Cond && f.now.Nodes[n.ID].Removed }) {
			continue
		}
		if form := f.closedForm(loop); form != nil && f.now.Nodes[form.Test.ID].Removed {
			for _, v := range form.Moved() {
				f.indices[v] = true
			}
		}
	}
}

// readsOnlyFirstValue reports whether some new nodes never read e after one of them has changed it.
func (f *function) readsOnlyFirstValue(nodes []*ir.Node, e *ir.Expr) bool {
	var after []*ir.Node
	for _, n := range nodes {
		if !f.aliases.Transparent(n.Stmt, e) {
			after = append(after, n.Succs()...)
		}
	}
	unseen, reads := setOf(nodes), false
	graph.Walk((*ir.Node).Succs, func(n *ir.Node) bool {
		isNew := unseen[n]
		unseen[n] = false
		reads = reads || isNew && effects.AnyRead(n.Stmt, func(read *ir.Expr) bool {
			return read.Var != nil && e.Mentions(read.Var) && !f.isFallback(n, read.Var)
		})
		return isNew
	}, after...)
	return !reads
}

// isFirstValue reports whether e is a restated loop's variable, or its conversion, that the region's new text reads only
// before it changes it. A guard may then bound it.
func (w *writer) isFirstValue(e *ir.Expr) bool {
	v := e.Var
	if e.Op == ir.OpConvert {
		v = e.Args[0].Var
	}
	return w.indices[v] && w.canName(v) && w.cannotFault(e) && w.readsOnlyFirstValue(w.region.nodes, e)
}

// isFallback reports whether a node is an unchanged copy in the old form of a loop that is restated for a variable.
// Its text is the old one, whatever is known of that variable.
func (f *function) isFallback(n *ir.Node, v *ir.Var) bool {
	old := f.origin(n)
	if !f.inserted(n) || !n.Equal(old.Stmt) {
		return false
	}
	return slices.ContainsFunc(f.oldLoops.Innermost(old).Nest(), func(loop *loopnest.Loop) bool {
		form := f.closedForm(loop)
		return form != nil && f.now.Nodes[form.Test.ID].Removed && slices.Contains(form.Moved(), v)
	})
}

// assumeTested assumes the constant bounds that a new condition gives to what its first branch reads.
func (w *writer) assumeTested(condition *ir.Expr, branch []*stmt) {
	if condition.Op == ir.OpAnd {
		w.assumeTested(condition.Args[0], branch)
		w.assumeTested(condition.Args[1], branch)
		return
	}
	if !condition.Op.IsOrdering() || !isInt(condition.Args[0]) || condition.Args[1].Op != ir.OpConst {
		return
	}
	var nodes []*ir.Node
	for _, st := range branch {
		if st.labelled {
			return
		}
		nodes = append(nodes, st.nodes...)
	}
	if e := condition.Args[0]; w.readsOnlyFirstValue(nodes, e) {
		w.env.Assume(e, satisfying(condition.Op, w.env.Of(condition.Args[1])))
	}
}

// A closedLoop is an old loop of the region whose variables a guard can know only by their closed forms.
type closedLoop struct {
	*restate.ClosedForm
	firsts map[*ir.Var]*ir.Expr // for each variable that it moves, another that stands for its first value
}

// closedLoop returns nil for a loop that has a `for` header and no second index, or is not counted, or is counted only
// under conditions that the guard cannot test. It adds those conditions.
func (w *writer) closedLoop(loop *loopnest.Loop) *closedLoop {
	form := w.closedForm(loop)
	if form == nil {
		return nil
	}
	if h, err := w.oldCounted.Header(loop.Head); err == nil && !h.First.Mentions(h.Index) && len(form.Moved()) == 1 {
		return nil
	}
	if c, known := w.closedLoops[loop]; known {
		return c
	}
	w.closedLoops[loop] = nil
	c := &closedLoop{form, map[*ir.Var]*ir.Expr{}}
	for _, v := range form.Moved() {
		first := ir.NewVar(v.Name, v.Type, v.ID)
		first.Global = v.Global
		c.firsts[v] = first.Ref
		w.standsIn[first] = nil
		outside := slices.DeleteFunc(slices.Clone(w.region.oldNodes), loop.Contains)
		isKept := !slices.ContainsFunc(outside, func(n *ir.Node) bool { return w.oldAliases.MayDef(n.Stmt, v) })
		if isKept && (loop.Parent == nil || !w.region.hasOld(loop.Parent.Head)) {
			w.standsIn[first] = v
		}
	}
	w.counters[form.Index], w.long[form.Index] = true, true
	for _, condition := range form.Guard {
		t, ok := w.inGuard(c.atStart(condition))
		if !ok {
			return nil
		}
		w.require(t.Expr)
	}
	if w.isUnavoidable(form.Test, w.oldEntry(), nil) {
		c.atStart(form.Last).Walk(func(e *ir.Expr) {
			if e.Op == ir.OpSub && e.Args[0].Type.Kind == ir.Pointer && effects.Safe(e.Args[0]) && effects.Safe(e.Args[1]) {
				w.loaded = append(w.loaded, e) // the old loop comes from one to the other
			}
		})
	}
	w.closedLoops[loop] = c
	return c
}

func (c *closedLoop) atStart(e *ir.Expr) *ir.Expr { return bounds.Substitute(e, c.firsts) }

// inClosedForm returns e at an old node, in terms of the trips of the closed loops around that.
func (w *writer) inClosedForm(e *ir.Expr, at *ir.Node) *ir.Expr {
	for loop := w.oldLoops.Innermost(at); loop != nil && w.region.hasOld(loop.Head); loop = loop.Parent {
		form := w.closedForm(loop)
		if form == nil || !form.IsInBody(at) || !slices.ContainsFunc(form.Moved(), e.Mentions) {
			continue
		}
		if c := w.closedLoop(loop); c != nil {
			e = c.atStart(c.At(e, at))
		}
	}
	return e
}

// walker returns the old loop around an access that moves its base, or nil. One pointer may walk through several arrays
// in turn, which a rule knows by their own names.
func (f *function) walker(a access) *loopnest.Loop {
	base := depend.BaseOf(a.Access)
	for loop := f.oldLoops.Innermost(a.node); loop != nil && a.Indirect() && f.indices[base.Var]; loop = loop.Parent {
		if form := f.closedForm(loop); form != nil && slices.Contains(form.Moved(), base.Var) {
			return loop
		}
	}
	return nil
}
