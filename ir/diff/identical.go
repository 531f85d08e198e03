package diff

import (
	"slices"

	"transcheck/ir"
)

// Identical reports whether f and g do the same statements along the same edges from their entries, with the same
// types and promises, whatever their variables are called. It is exact, so a proof may rest on it, but it takes the
// functions and globals that they name to be the same if their names are. See [Comparer.SameGlobal].
func (c *Comparer) Identical(f, g *ir.Func) bool {
	if f == g {
		return true
	}
	if f.Internal != g.Internal || f.ResultUnset != g.ResultUnset || !c.SameSignature(f.Signature, g.Signature) ||
		f.Untyped != g.Untyped || !slices.Equal(f.Caveats, g.Caveats) {
		return false
	}
	m := &matcher{Comparer: c}
	if f.Signature != g.Signature { // else one is a clone of the other, and they share variables and expressions
		m.partners = [2][]*ir.Var{make([]*ir.Var, len(f.Vars)), make([]*ir.Var, len(g.Vars))}
	}
	return slices.EqualFunc(f.Params, g.Params, m.sameVar) && m.sameGraph(f, g)
}

// SameGlobal reports whether two globals have the same type, linkage and initial values. It takes the functions and
// globals that those values name to be the same if their names are.
func (c *Comparer) SameGlobal(g, h *ir.Global) bool {
	m := &matcher{Comparer: c}
	sameInitial := func(a, b ir.Initial) bool { return a.Offset == b.Offset && m.sameExpr(a.Value, b.Value) }
	return g == h || g.Linkage == h.Linkage && g.Const == h.Const && g.Named == h.Named &&
		m.sameTypeAndExtents(g.Var.Type, h.Var.Type) && slices.EqualFunc(nonzero(g.Init), nonzero(h.Init), sameInitial)
}

// nonzero leaves out the initial values that go without saying.
func nonzero(values []ir.Initial) []ir.Initial {
	return slices.DeleteFunc(slices.Clone(values), func(init ir.Initial) bool {
		return init.Value.Op == ir.OpConst && init.Value.Bits == 0
	})
}

// A matcher compares the statements of two functions.
type matcher struct {
	*Comparer
	// partners pairs the variables of each function, by ID, with those of the other, as they are first met.
	// Without it, variables correspond by name.
	partners [2][]*ir.Var
}

func (m *matcher) byName() bool { return m.partners[0] == nil }

func (m *matcher) sameGraph(f, g *ir.Func) bool {
	partner := make([]*ir.Node, len(f.Nodes))
	partner[f.Entry.ID] = g.Entry
	for work := []*ir.Node{f.Entry}; len(work) > 0; {
		n := work[len(work)-1]
		other := partner[n.ID]
		work = work[:len(work)-1]
		if !m.sameNode(n, other) {
			return false
		}
		for slot, to := range n.Succs() {
			if partner[to.ID] == nil {
				partner[to.ID] = other.Succ[slot]
				work = append(work, to)
			} else if partner[to.ID] != other.Succ[slot] {
				return false
			}
		}
	}
	return true
}

func (m *matcher) sameNode(n, other *ir.Node) bool {
	return m.sameStmt(n.Stmt, other.Stmt) && n.Parallel.Same(other.Parallel, m.sameVar)
}

func (m *matcher) sameStmt(s, t ir.Stmt) bool {
	return s.Kind == t.Kind && m.sameExpr(s.Dst, t.Dst) && m.sameExpr(s.Src, t.Src)
}

func (m *matcher) sameExpr(e, f *ir.Expr) bool {
	switch {
	case e == nil || f == nil:
		return e == f
	case e == f && m.byName():
		return true
	case e.Op != f.Op || e.Bits != f.Bits:
		return false
	}
	switch e.Op {
	case ir.OpVar:
		return m.sameVar(e.Var, f.Var)
	case ir.OpConst:
		return e.SameHead(f)
	case ir.OpCall, ir.OpFunc:
		if !sameCallee(e.Callee, f.Callee) {
			return false
		}
	case ir.OpMember:
		if e.Field.Name != f.Field.Name {
			return false
		}
	}
	return m.sameTypeAndExtents(e.Type, f.Type) && slices.EqualFunc(e.Args, f.Args, m.sameExpr)
}

func (m *matcher) sameVar(v, w *ir.Var) bool {
	switch {
	case v.Global != nil || w.Global != nil:
		return v.Global != nil && w.Global != nil && v.Global.Var.Name == w.Global.Var.Name && m.SameType(v.Type, w.Type)
	case m.byName():
		return v.Name == w.Name && v.Restrict == w.Restrict && m.SameType(v.Type, w.Type)
	case m.partners[0][v.ID] != nil || m.partners[1][w.ID] != nil:
		return m.partners[0][v.ID] == w
	}
	m.partners[0][v.ID] = w
	m.partners[1][w.ID] = v
	return v.Restrict == w.Restrict && m.sameTypeAndExtents(v.Type, w.Type)
}

func (m *matcher) sameTypeAndExtents(t, u *ir.Type) bool {
	if !m.SameType(t, u) {
		return false
	}
	for ; t != nil && (t != u || !m.byName()); t, u = t.Elem, u.Elem {
		if !m.sameExpr(t.Extent, u.Extent) {
			return false
		}
	}
	return true
}

// sameCallee compares what two calls run. A piece without a model is known by its identity, and not by its name.
func sameCallee(a, b *ir.Signature) bool {
	switch {
	case a.Identity != b.Identity || a.Indirect != b.Indirect || a.Library != b.Library:
		return false
	case a.Identity != "" || a.Indirect:
		return true
	}
	return a.Name == b.Name && (a.Index < 0) == (b.Index < 0) && a.Variadic == b.Variadic
}
