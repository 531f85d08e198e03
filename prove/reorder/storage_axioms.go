package reorder

// This file states what the proofs of storage.go take on trust. storage_test.go holds each statement against the
// implementation. Each is about one run of a loop h or a block b that does not go wrong, and an element e of it.
//
// `most_trips(h, count)`. The count is a positive int, and the range of h, as it is at the start, has no more values.
//
// `isolated(h, e)`. The loop has no event, and does not take the address of e. If it accesses some memory as e and also
// in another way, both are reads. It changes which element e is only by assigning variables that e names.
//
// `anchored(h, e)`. The loop assigns no variable that e names. `indexed_by(h, e, j, k)`. It assigns none but j and k.
//
// `read_only(h, e)`. The loop has no store to e.
//
// `always_loads(b, e)`. The block reads e before it ends or stores to e. `always_stores(b, e)`. It stores to e before it
// ends.
//
// `scratch(h, e)`. In each iteration e is one element, which the loop accesses in no other way, and which the iteration
// stores to before it reads it. Nothing after the loop reads what it stored.

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// promise returns the conjunct that says a predicate of the original and of a loop or a block of the pattern, or nil.
func (m *machine) promise(predicate string, of *node) *syntax.Formula {
	r := m.rule
	for _, l := range r.facts.Atoms {
		if l.Name != predicate || l.Negated || l.Terms[1] != r.storage.original.Ref {
			continue
		}
		if subject := l.Terms[0].Var; of.kind == block && subject == of.stmt.Var || of.kind == loop && r.loopAt(subject) == of {
			m.trust(predicate)
			return l.Formula
		}
	}
	return nil
}

func (m *machine) trust(predicate string) {
	if !slices.Contains(m.axioms.aboutStorage, predicate) {
		m.axioms.aboutStorage = append(m.axioms.aboutStorage, predicate)
	}
}

// isTemporary reports whether the original is dead between the iterations of a loop, and has no other name.
func (m *machine) isTemporary(l *node) bool {
	r, x := m.rule, m.rule.storage.original
	return m.promise("scratch", l) != nil || x.Meta == ir.MetaVar && r.facts.Unaddressed(x) && r.facts.DeadAtHead(r.source, l.stmt, x)
}

// locatingIndices returns the indices that say which element the original is within a loop, and whether that is known.
func (m *machine) locatingIndices(l *node) (indices []*ir.Var, isKnown bool) {
	if m.promise("anchored", l) != nil {
		return nil, true
	}
	promised := m.promise("indexed_by", l)
	if promised == nil {
		return nil, false
	}
	for _, e := range promised.Terms[2:] {
		indices = append(indices, m.rule.indexOf(e.Var))
	}
	if slices.Contains(indices, nil) {
		return nil, false
	}
	return indices, true
}

// tripBounds returns the counts that `most_trips` gives, each with its loop.
func (m *machine) tripBounds(yield func(*node, *ir.Expr) bool) {
	for _, l := range m.rule.facts.Atoms {
		if l.Name != "most_trips" || l.Negated || !m.isConstant(l.Terms[1]) {
			continue
		}
		if n := m.rule.loopAt(l.Terms[0].Var); n != nil && !yield(n, l.Terms[1]) {
			return
		}
	}
}

// withinTripBounds says what `most_trips` promises of a trip that exists.
func (m *machine) withinTripBounds(t trip) *smt.Term {
	all := m.math.True
	for l, count := range m.tripBounds {
		if l == t.loop {
			all = m.math.And(all, m.math.Lt(t.count, m.in(nil).number(count)))
		}
	}
	return all
}
