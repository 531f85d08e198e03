package reorder

// This file holds what is known of a case before any arithmetic: its two nests, which variables are indices, and what
// each block and bound may read and change.

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

// A rule is one case, as two nests.
type rule struct {
	source   *syntax.Case
	facts    *facts.Facts
	old, new *node
	// indices are the variables that either nest assigns outside its blocks. Of those known to be the same it has one.
	indices []*ir.Var
	origin  map[*node]*node // the block of the pattern that each block of the replacement copies

	storage *storage // or nil

	// parts, if not nil, is the copies that stand around a block of the pattern which `components` divides.
	parts *node
	// equals has, for an expr metavariable, the list of all that are known to have its value, itself included.
	equals map[*ir.Var][]*ir.Var
}

// readRule returns a case as two nests, or nil if it has another shape.
func readRule(c *syntax.Case) *rule {
	r := &rule{source: c, origin: map[*node]*node{}, equals: map[*ir.Var][]*ir.Var{}}
	action, byNodes := c.Actions[0], len(c.Actions) > 1
	if byNodes {
		r.facts, action = facts.OfCounted(c)
	}
	if action == nil || action.Kind != syntax.Replace {
		return nil
	}
	r.old, r.new = newNest(action.Old), newNest(action.New)
	if r.old == nil || r.new == nil || !r.findStorage() {
		return nil
	}
	// A stmt metavariable at the end of a pattern may be a condition or a return.
	if last := action.Old[len(action.Old)-1]; last.Form == syntax.Named && last.Var.Meta == ir.MetaStmt {
		return nil
	}
	if !byNodes {
		r.facts = facts.Of(c)
	}
	if !slices.ContainsFunc(r.old.all(), (*node).repeats) && !r.asksAboutDependences() {
		return nil
	}
	for _, n := range r.nodes() {
		n.unchecked = n.unchecked || byNodes
		if n.writes() && r.indexOf(n.index) == nil {
			r.indices = append(r.indices, n.index)
		}
	}
	r.findEquals()
	if !r.divideIntoParts() || !r.findOrigins() {
		return nil
	}
	return r
}

func (r *rule) nodes() []*node { return slices.Concat(r.old.all(), r.new.all()) }

// indexOf returns the one of r.indices that v stands for, or nil.
func (r *rule) indexOf(v *ir.Var) *ir.Var {
	if at := slices.IndexFunc(r.indices, func(x *ir.Var) bool { return r.facts.Same(x, v) }); at >= 0 {
		return r.indices[at]
	}
	return nil
}

// variable returns the name under which the value of n's index is kept.
func (r *rule) variable(n *node) *ir.Var { return cmp.Or(r.indexOf(n.index), n.index) }

// writers returns the loops and assignments within n that set the index x.
func (r *rule) writers(n *node, x *ir.Var) []*node {
	return n.where(func(m *node) bool { return m.writes() && r.variable(m) == x })
}

// loopOn returns the loop around n whose index is x, or nil.
func (r *rule) loopOn(n *node, x *ir.Var) *node {
	for _, l := range n.loops() {
		if r.variable(l) == x {
			return l
		}
	}
	return nil
}

// loopAt returns the loop of the pattern whose head a node metavariable names, or nil.
func (r *rule) loopAt(head *ir.Var) *node {
	stmt := r.facts.Loop(head)
	for _, n := range r.old.all() {
		if n.kind == loop && n.stmt == stmt {
			return n
		}
	}
	return nil
}

// code returns the part of the pattern that a block of either nest runs.
func (r *rule) code(b *node) *facts.Part { return r.facts.Named(cmp.Or(r.origin[b], b).stmt.Var) }

func (r *rule) mayDefine(b *node, x *ir.Var) bool { return !r.facts.NeverDefines(r.code(b), x) }

func (r *rule) mayUse(b *node, x *ir.Var) bool { return !r.facts.NeverUses(r.code(b), x) }

// divideIntoParts gives `each part in parts` its range, and writes the pattern's block as the sequence of those parts.
// It reports false if some `each` is over a block of which nothing is known.
func (r *rule) divideIntoParts() bool {
	lastPart := ir.NewVar("the last part", nil, -1)
	lastPart.Meta = ir.MetaConst
	for _, each := range r.new.where(func(n *node) bool { return n.kind == copies && n.stmt.Of != nil }) {
		each.from, each.to = given(ir.IntConst(0)), given(lastPart.Ref)
		if r.parts != nil {
			if r.parts.stmt.Of != each.stmt.Of {
				return false
			}
			continue
		}
		divided := r.dividedLoop(each.stmt.Of)
		if divided == nil {
			return false
		}
		r.parts = &node{kind: copies, stmt: each.stmt, index: each.index, from: each.from, to: each.to, step: one}
		r.parts.children = divided.children
		divided.children = []*node{r.parts}
		r.old.number(0)
	}
	return true
}

// dividedLoop returns the loop whose whole body `components` divides into those parts, or nil.
func (r *rule) dividedLoop(parts *ir.Var) *node {
	for _, l := range r.facts.Atoms {
		if l.Name != "components" || l.Negated || l.Terms[2].Var != parts {
			continue
		}
		if n := r.loopAt(l.Terms[0].Var); n != nil && len(n.stmt.Body) == 1 && len(n.children) == 1 &&
			n.children[0].kind == block && n.children[0].stmt.Var == l.Terms[1].Var {
			return n
		}
	}
	return nil
}

// findOrigins reports whether the pattern names each block once, and each block of the replacement is one of those.
func (r *rule) findOrigins() bool {
	byName := map[*ir.Var]*node{}
	for _, b := range r.old.blocks() {
		if byName[b.stmt.Var] != nil {
			return false
		}
		byName[b.stmt.Var] = b
	}
	for _, b := range r.new.blocks() {
		origin := byName[b.stmt.Var]
		if origin != nil && origin.parent == r.parts {
			return false
		}
		if r.loopOn(b, b.stmt.Var) != nil && r.parts != nil {
			origin = r.parts.children[0]
		}
		decides := func(sub syntax.Substitution) bool { return sub.Var.Meta != ir.MetaVar }
		if origin == nil || slices.ContainsFunc(b.substitutions, decides) {
			return false
		}
		r.origin[b] = origin
	}
	return true
}

func (r *rule) findEquals() {
	isExpr := func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Meta == ir.MetaExpr }
	for _, l := range r.facts.Atoms {
		if l.Negated || l.Name != "same_value" && l.Name != "==" || !isExpr(l.Terms[0]) || !isExpr(l.Terms[1]) {
			continue
		}
		x, y := r.equalTo(l.Terms[0].Var), r.equalTo(l.Terms[1].Var)
		if x[0] != y[0] {
			both := slices.Concat(x, y)
			for _, v := range both {
				r.equals[v] = both
			}
		}
	}
}

// equalTo returns the metavariables that have v's value in every state, and fault where it does. Each of them gives the
// same list.
func (r *rule) equalTo(v *ir.Var) []*ir.Var {
	if list := r.equals[v]; list != nil {
		return list
	}
	list := slices.DeleteFunc(slices.Clone(r.source.Metas), func(w *ir.Var) bool { return !r.facts.Same(v, w) })
	if len(list) == 0 {
		return []*ir.Var{v}
	}
	return list
}

// mayRead reports whether a var or expr metavariable may read the index x.
func (r *rule) mayRead(v, x *ir.Var) bool {
	return !slices.ContainsFunc(r.equalTo(v), func(w *ir.Var) bool { return r.facts.Ignores(w.Ref, x) })
}

// mayChange reports whether a block may change what a var or expr metavariable reads.
func (r *rule) mayChange(b *node, v *ir.Var) bool {
	return !slices.ContainsFunc(r.equalTo(v), func(w *ir.Var) bool { return r.facts.Leaves(r.code(b), w.Ref) })
}

func (r *rule) mayFault(v *ir.Var) bool {
	return !slices.ContainsFunc(r.equalTo(v), func(w *ir.Var) bool { return r.facts.Safe(w.Ref) })
}
