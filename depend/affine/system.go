package affine

import (
	"cmp"
	"math"
	"slices"

	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/ir/linear"
)

// maxRows limits a system. Further constraints are left out.
const maxRows = 600

// TooComplex stands as the cause of an inexact condition where the control flow is the cause, and no one expression.
var TooComplex = &ir.Expr{Op: ir.OpConst, Type: ir.BoolType}

// Sharing says which symbols have one value in both of two statement instances: those of the loops up to a
// depth, in the same iteration of which both run.
type Sharing struct {
	Depth int
	// OneInnerLoop says that both run within one execution of an inner loop, so that not even an irreducible cycle
	// at that depth can come between them.
	OneInnerLoop bool
}

func (s Sharing) covers(level int, inCycle bool) bool {
	return level < s.Depth || level == s.Depth && (s.OneInnerLoop || !inCycle)
}

// Shares reports whether a symbol has one value in both instances.
func (s Sharing) Shares(sym *Symbol) bool { return s.covers(sym.Level, sym.InCycle) }

// Fixed reports whether f has one value in both instances.
func (s Sharing) Fixed(f Form) bool {
	return f.Valid() && !slices.ContainsFunc(f.Terms, func(t Term) bool { return !s.Shares(t.Atom) })
}

// Tracks reports whether f differs between the instances just when index, a single symbol, does.
func (s Sharing) Tracks(f, index Form) bool {
	by := f.Coef(symbolOf(index))
	return by != 0 && s.Fixed(f.Plus(-by, index))
}

// A System turns forms and conditions about two statement instances, the sides 0 and 1, into constraints for
// [omega]. Each symbol brings along what is known of it. Call Reset first.
type System struct {
	Set  omega.Set
	Vars int
	// Inexact, if not nil, is an expression because of which Set may have points that no run has.
	Inexact *ir.Expr

	v       *Values
	sharing Sharing
	columns []column
	shared  []*path // steps already assumed for both sides
	// withBounds says that it knows the ranges of int32 and int64, which only proofs about wrapping need.
	withBounds bool
	rows       int
	ints       []int64 // the memory of the rows
}

// A column holds a symbol's value on one side: a variable of its own, or for an induction variable a sum of others.
type column struct {
	symbol *Symbol
	side   int
	row    omega.Row
	own    bool // it is a variable of its own
}

// Reset makes s an empty system over those values, and takes back all the rows that it has given out.
func (s *System) Reset(v *Values, sharing Sharing) {
	*s = System{
		v: v, sharing: sharing, columns: s.columns[:0], shared: s.shared[:0], ints: s.ints[:0],
		Set: omega.Set{Zero: s.Set.Zero[:0], NonNeg: s.Set.NonNeg[:0], Choices: s.Set.Choices[:0]},
	}
}

func (s *System) newRow() omega.Row {
	width := s.Vars + 1
	if len(s.ints)+width > cap(s.ints) {
		s.ints = make([]int64, 0, max(2*cap(s.ints), 24*width, 192))
	}
	start := len(s.ints)
	s.ints = s.ints[:start+width]
	r := s.ints[start : start+width : start+width]
	clear(r)
	return r
}

// Row returns f as it is on one side.
func (s *System) Row(f Form, side int) omega.Row { return s.Difference(f, side, Form{}, side) }

// Difference returns f on one side minus g on another. After an overflow, it is a row that no solver accepts.
func (s *System) Difference(f Form, side int, g Form, otherSide int) omega.Row {
	var few [8]omega.Row
	parts := few[:0]
	for _, t := range f.Terms {
		parts = append(parts, s.valueOf(t.Atom, side))
	}
	for _, t := range g.Terms {
		parts = append(parts, s.valueOf(t.Atom, otherSide))
	}
	r := s.newRow()
	c, ok := linear.MulAdd(-1, g.Const, f.Const)
	r[0] = c
	for k, t := range f.Terms {
		ok = ok && r.Add(t.Coef, parts[k])
	}
	for k, t := range g.Terms {
		ok = ok && r.Add(-t.Coef, parts[len(f.Terms)+k])
	}
	if !ok || !f.Valid() || !g.Valid() {
		r[0] = math.MinInt64
	}
	return r
}

// valueOf returns the row for a symbol on one side, and adds its facts the first time. A shared symbol is on side 0.
func (s *System) valueOf(sym *Symbol, side int) omega.Row {
	if s.sharing.Shares(sym) {
		side = 0
	}
	for _, c := range s.columns {
		if c.symbol == sym && c.side == side {
			return c.row
		}
	}
	s.v.resolve(sym)
	s.markInexact(sym.inexact)
	c := column{symbol: sym, side: side, own: sym.Kind != Carried || sym.step == 0}
	if !c.own && s.rows < maxRows {
		s.rows++
		c.row = s.Row(sym.start.Plus(sym.step, s.v.counter(sym.loop).Form()), side)
	} else {
		s.Vars++
		c.own = true
		c.row = s.newRow()
		c.row[s.Vars] = 1
	}
	s.columns = append(s.columns, c)
	s.Assume(sym.facts, side)
	if s.withBounds && sym.typ != nil && sym.typ.IsBounded() {
		s.Assume(s.v.within(sym.Form(), twosComplement(sym.typ)), side)
	}
	return c.row
}

// markInexact keeps the first cause that is not nil.
func (s *System) markInexact(cause *ir.Expr) { s.Inexact = cmp.Or(s.Inexact, cause) }

// Assume adds a condition on one side.
func (s *System) Assume(c Condition, side int) { s.addTo(&s.Set, c, side) }

func (s *System) addTo(set *omega.Set, c Condition, side int) {
	s.markInexact(c.Inexact)
	s.rows += len(c.Zero) + len(c.NonNeg) + len(c.Choices)
	if s.rows > maxRows {
		s.markInexact(TooComplex)
		return
	}
	// A row may bring facts into s.Set, so it is made before the list that it joins is read.
	for _, f := range c.Zero {
		r := s.Row(f, side)
		set.Zero = append(set.Zero, r)
	}
	for _, f := range c.NonNeg {
		r := s.Row(f, side)
		set.NonNeg = append(set.NonNeg, r)
	}
	for _, options := range c.Choices {
		choice := make(omega.Choice, len(options))
		for k, option := range options {
			s.addTo(&choice[k], option, side)
		}
		set.Choices = append(set.Choices, choice)
	}
}

// Reach adds, on one side, what must hold for control to get to n.
func (s *System) Reach(n *ir.Node, side int) { s.follow(s.v.paths.of(n), side) }

// follow assumes each step of p, from the last one backward. It stops at a step that side 0 has assumed for both.
func (s *System) follow(p *path, side int) {
	var few [8]*ir.Node
	passed := few[:0] // the conditions since the last loop's head
	for last := p; p.kind != start; p = p.parent {
		if last.length-p.length == maxLength {
			s.markInexact(TooComplex)
			return
		}
		if s.sharing.covers(p.loop.Depth, p.loop.Irreducible) {
			if side == 0 {
				s.shared = append(s.shared, p)
			} else if slices.Contains(s.shared, p) {
				return
			}
		}
		if p.kind != inside {
			s.Assume(s.v.conditionOf(p), side)
			if p.kind == branch {
				passed = append(passed, p.node)
			}
			continue
		}
		trips := s.v.Trips(p.loop)
		if !trips.implied || !slices.Contains(passed, trips.Test) {
			s.Assume(trips.begun, side)
		}
		passed = passed[:0]
	}
	if len(s.v.fn.Assumed) > 0 {
		s.Assume(s.v.conditionOf(p), side)
	}
}

// Same returns rows that are zero when both sides run in one iteration of their loop at a depth.
func (s *System) Same(depth int, rows []omega.Row) []omega.Row {
	for _, c := range s.columns {
		if c.side != 1 || c.symbol.Level != depth || !c.own || c.symbol.InCycle {
			continue
		}
		for _, d := range s.columns {
			if d.symbol == c.symbol && d.side == 0 {
				r := s.newRow()
				r.Add(1, c.row)
				r.Add(-1, d.row)
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// TwoTo63 returns the row that stands for 2⁶³, or nil if the system does not mention that.
func (s *System) TwoTo63() omega.Row {
	for _, c := range s.columns {
		if c.symbol == s.v.twoTo63 {
			return c.row
		}
	}
	return nil
}

// Inputs returns the parameters and the values read that the system mentions so far, oldest first.
func (s *System) Inputs() (inputs []*Symbol) {
	for _, c := range s.columns {
		if c.symbol.Kind == Input && c.symbol.Var != nil && c.side == 0 {
			inputs = append(inputs, c.symbol)
		}
	}
	slices.SortFunc(inputs, func(a, b *Symbol) int { return int(a.id - b.id) })
	return inputs
}
