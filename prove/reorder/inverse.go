package reorder

// This file guesses at which trips the replacement runs a given instance of the pattern. A wrong guess costs a proof,
// never soundness.
//
// It goes from the outermost loop in. The block must see the old indices, which gives linear equations in the new ones.
// Where those leave an index open, as that of a tile, an inner loop is supposed to be at its start. The loop then takes
// the last of its values that is not past the solution.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// anchors says at which of their bounds the inner loops may be supposed to be.
type anchors uint8

const (
	starts anchors = iota
	startsAndEnds
)

// Bounds on the search, for one block.
const (
	maxGuesses = 16
	maxAnchors = 3 // inner loops that are supposed to be at a bound at once
)

// guesses returns points of the replacement that may be an instance of the pattern.
func (m *machine) guesses(old point, from anchors) (points []point) {
	for _, b := range m.rule.new.blocks() {
		if m.rule.origin[b] != old.at {
			continue
		}
		choices := [][]*smt.Term{nil} // each has the targets of the outer loops
		for range b.loops() {
			var longer [][]*smt.Term
			for _, outer := range choices {
				for _, target := range m.targets(b, old, outer, from) {
					longer = append(longer, append(slices.Clip(outer), target))
				}
			}
			choices = longer[:min(len(longer), maxGuesses)]
		}
		for _, targets := range choices {
			points = append(points, m.reach(b, m.tripsUpTo(targets)))
		}
	}
	return points
}

// A target stands for the last trip of a loop whose value is not past it. Inner loops without one get a placeholder.
func (m *machine) tripsUpTo(targets []*smt.Term) chooser {
	return func(outside point, t *trip) {
		if depth := len(outside.trips); depth < len(targets) {
			t.count = m.countUpTo(t.span, targets[depth])
		} else {
			t.value = m.math.Unknown(fmt.Sprint("placeholder ", depth))
		}
	}
}

// targets returns the guesses for the next loop around a block, given those for the outer ones.
func (m *machine) targets(b *node, old point, outer []*smt.Term, from anchors) []*smt.Term {
	p := m.reach(b, m.tripsUpTo(outer))
	open, seen := p.trips[len(outer):], m.seen(p)
	s := system{machine: m}
	for _, t := range open {
		s.unknowns = append(s.unknowns, t.value)
	}
	var required, optional []*smt.Term
	for _, t := range old.trips {
		required = append(required, m.math.Sub(seen[t.loop], t.value))
	}
	for _, t := range open[1:] {
		ev := m.in(m.reach(t.loop, m.tripsUpTo(outer)).state)
		bounds := t.loop.from
		if from == startsAndEnds {
			bounds = slices.Concat(bounds, t.loop.to)
		}
		for _, e := range alternatives(bounds) {
			optional = append(optional, m.math.Sub(ev.number(e), t.value))
		}
	}
	for count := range maxAnchors + 1 {
		if found := s.solutions(required, optional, count); len(found) > 0 {
			return found
		}
	}
	return []*smt.Term{m.valueAfter(open[0].span, m.rank(old)), open[0].span.first}
}

// rank returns how many instances come before one, if its nest is a rectangle.
func (m *machine) rank(old point) *smt.Term {
	a := m.math
	rank := a.Int(0)
	for _, t := range old.trips {
		rank = a.Add(a.Mul(rank, a.Add(m.countUpTo(t.span, t.span.last), a.Int(1))), t.count)
	}
	return rank
}

// alternatives takes minima and maxima apart.
func alternatives(list []*ir.Expr) (all []*ir.Expr) {
	for _, e := range list {
		if e.Op == ir.OpMin || e.Op == ir.OpMax {
			all = append(all, alternatives(e.Args)...)
		} else {
			all = append(all, e)
		}
	}
	return all
}

// A system solves equations, each a number that is to be zero, for the first of its unknowns.
type system struct {
	machine  *machine
	unknowns []*smt.Term
}

// solutions returns those that the required equations give with any choice of so many optional ones.
func (s system) solutions(required, optional []*smt.Term, count int) (found []*smt.Term) {
	if count == 0 {
		return s.solve(required)
	}
	for at, equation := range optional {
		for _, x := range s.solutions(append(slices.Clip(required), equation), optional[at+1:], count-1) {
			if !slices.Contains(found, x) {
				found = append(found, x)
			}
		}
	}
	return found
}

// solve eliminates the other unknowns, and returns one solution or none.
func (s system) solve(equations []*smt.Term) []*smt.Term {
	a := s.machine.math
	equations = slices.Clone(equations)
	for _, x := range slices.Backward(s.unknowns[1:]) {
		equations = s.eliminate(equations, x)
	}
	for _, equation := range equations {
		coefficient, rest := a.Collect(equation, s.unknowns[0])
		if coefficient != a.Int(0) && !s.hasUnknown(coefficient) && !s.hasUnknown(rest) {
			return []*smt.Term{a.FloorDiv(a.Neg(rest), coefficient)}
		}
	}
	return nil
}

// eliminate takes x out of the equations, by one in which its coefficient is 1 or -1.
func (s system) eliminate(equations []*smt.Term, x *smt.Term) []*smt.Term {
	a := s.machine.math
	for at, pivot := range equations {
		coefficient, rest := a.Collect(pivot, x)
		if coefficient != a.Int(1) && coefficient != a.Int(-1) || rest.Any(x.Equal) {
			continue
		}
		value := a.Neg(a.Mul(rest, coefficient))
		equations = slices.Delete(equations, at, at+1)
		for k, equation := range equations {
			times, others := a.Collect(equation, x)
			equations[k] = a.Add(others, a.Mul(times, value))
		}
		break
	}
	return equations
}

func (s system) hasUnknown(x *smt.Term) bool {
	return x.Any(func(part *smt.Term) bool { return slices.Contains(s.unknowns, part) })
}
