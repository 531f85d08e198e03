package reorder

// This file shows that the headers' own assignments disturb nobody. To a block outside its loop, and to the code after
// the pattern, an index is a variable like any other.
//
// If no such block mentions it, it is enough that it ends with its old value. Otherwise it must be dead after each old
// loop, so that no value leaves a header; and a new header may come between a store to it and a later read only where
// an old header did.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// indices yields those obligations. It may also find a fault in the shape.
func (p *prover) indices(yield func(obligation) bool) {
	for _, x := range p.rule.indices {
		if p.rule.facts.Fresh(x) {
			continue
		}
		for _, o := range p.index(x) {
			if !yield(o) {
				return
			}
		}
	}
}

// outsiders returns the blocks within a node of the pattern that may mention an index, though in no loop on it.
func (r *rule) outsiders(n *node, x *ir.Var) []*node {
	return n.where(func(b *node) bool {
		return b.kind == block && r.loopOn(b, x) == nil && (r.mayUse(b, x) || r.mayDefine(b, x))
	})
}

// isDeadAtEnd reports whether x is dead after some statement of the pattern, and no later one may define it.
func (r *rule) isDeadAtEnd(x *ir.Var) bool {
	return slices.ContainsFunc(r.old.all()[1:], func(n *node) bool {
		definesLater := func(m *node) bool {
			return m.first > n.last && (m.writes() && r.variable(m) == x || m.kind == block && r.mayDefine(m, x))
		}
		return n.kind != copies && r.facts.DeadAfter(n.stmt, x) && !slices.ContainsFunc(r.old.all(), definesLater)
	})
}

// isDeadOnEntry reports whether the pattern is one loop, and neither its blocks nor what follows it read the value that x
// has before it.
func (r *rule) isDeadOnEntry(x *ir.Var) bool {
	whole := r.old.children
	return len(whole) == 1 && whole[0].kind == loop && r.facts.DeadAtHead(r.source, whole[0].stmt, x)
}

// escapes reports whether a value that a node of the pattern gives an index may be read outside that node.
func (r *rule) escapes(writer *node, x *ir.Var) bool {
	for n := writer; n.kind != top; n = n.parent {
		if len(r.outsiders(n, x)) == 0 && n.kind != copies && r.facts.DeadAfter(n.stmt, x) {
			return false
		}
	}
	return true
}

func (p *prover) index(x *ir.Var) []obligation {
	r, m := p.rule, p.machine
	outsiders := r.outsiders(r.old, x)
	escapes := slices.ContainsFunc(r.writers(r.old, x), func(n *node) bool { return r.escapes(n, x) })
	switch {
	case len(outsiders) == 0 && r.isDeadAtEnd(x):
		p.notes.dead = append(p.notes.dead, x.Name)
		return nil
	case len(outsiders) == 0 && escapes:
		p.notes.kept = append(p.notes.kept, x.Name)
		return []obligation{p.sameAtEnd(x)}
	case escapes:
		m.fail("`%s` may read the value that a loop leaves in `%s`, or hand it on", outsiders[0].stmt, x.Name)
		return nil
	}
	for _, b := range r.new.blocks() {
		if slices.Contains(outsiders, r.origin[b]) && r.loopOn(b, x) != nil {
			m.fail("`%s` may use `%s` for itself, and is now in a loop on it", b.stmt.Var.Name, x.Name)
		}
	}
	p.notes.dead = append(p.notes.dead, x.Name)
	return p.undisturbed(x, outsiders)
}

func (p *prover) sameAtEnd(x *ir.Var) obligation {
	m, a := p.machine, p.math
	o := obligation{
		name: Index, about: x.Name, formula: a.True,
		reason: fmt.Sprintf("`%s` may end with another value, and be read afterward", x.Name),
	}
	old, newer := m.valueOf(m.after(p.rule.old, state{}), x), m.valueOf(m.after(p.rule.new, state{}), x)
	if old != nil && newer != nil {
		o.formula = a.Not(a.Eq(old, newer))
	}
	return o
}

// edge returns the moment before both nests, at the place 0, or one after them.
func (m *machine) edge(place int) instance {
	p := point{at: &node{first: place}, exists: m.math.True, given: m.math.True}
	return instance{p, p}
}

// undisturbed returns the obligations that no new header comes between a store to x and a read of what it stored.
func (p *prover) undisturbed(x *ir.Var, outsiders []*node) (all []obligation) {
	r, m, a := p.rule, p.machine, p.math
	stores, reads := []instance{m.edge(0)}, []instance(nil)
	if r.isDeadOnEntry(x) {
		stores = nil
	}
	if !r.isDeadAtEnd(x) {
		reads = append(reads, m.edge(r.old.last+r.new.last+1))
	}
	for _, b := range r.new.blocks() {
		if slices.Contains(outsiders, r.origin[b]) && r.mayDefine(b, x) {
			stores = append(stores, m.anyInstance(b, "a"))
		}
		if slices.Contains(outsiders, r.origin[b]) && r.mayUse(b, x) {
			reads = append(reads, m.anyInstance(b, "b"))
		}
	}
	for _, store := range stores {
		var some []*smt.Term
		for _, read := range reads {
			reaches := a.And(m.holds(store.new, store.old, read.new, read.old), m.before(store.old, read.old),
				a.Not(m.independent(store.old, read.old)), a.Not(p.overwritten(x, store.old, read.old)))
			for _, writer := range r.writers(r.new, x) {
				header := m.reach(writer, m.anyTrip("c"))
				some = append(some, a.And(reaches, m.holds(header), m.before(store.new, header), m.before(header, read.new)))
			}
		}
		all = append(all, obligation{
			name: Index, about: x.Name, formula: a.Or(some...),
			reason: fmt.Sprintf("the replacement may set `%s` where the pattern does not, and that value be read", x.Name),
		})
	}
	return all
}

// overwritten says that an old header sets x between two points: in the trip of either, or in the next after the first.
func (p *prover) overwritten(x *ir.Var, store, read point) *smt.Term {
	m, a := p.machine, p.math
	choices := []map[*node]*smt.Term{indicesAt(store), indicesAt(read)}
	for depth, t := range store.trips {
		next := indicesAt(point{trips: store.trips[:depth]})
		next[t.loop] = a.Add(t.value, t.span.step)
		choices = append(choices, next)
	}
	var some []*smt.Term
	for _, writer := range p.rule.writers(p.rule.old, x) {
		for _, values := range append(choices, nil) {
			header := m.reach(writer, m.tripsWith(values))
			some = append(some, a.And(header.exists, m.before(store, header), m.before(header, read)))
		}
	}
	return a.Or(some...)
}

func indicesAt(p point) map[*node]*smt.Term {
	values := map[*node]*smt.Term{}
	for _, t := range p.trips {
		values[t.loop] = t.value
	}
	return values
}
