package reorder

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/linear"
)

// This file guesses the bijection. Nothing in it needs to be right for a proof to be.

// A link pairs instances of an old statement with instances of a new one.
type link struct {
	statements [2]*statement
	maps       [2][]*smt.Term // the counters of that side's statement, as terms over those of the other's
	only       *smt.Term      // over the counters of both: which instances it is for
	facts      []string
}

// A strategy is one way to guess.
type strategy struct {
	loose    bool // statements are alike if they change the same thing, whatever they compute
	allPairs bool // link each statement with all that are like it, as after unrolling, and not just with one
	noHints  bool // go by the statements' subscripts alone, and not by the loops' indices
	noKeys   bool // go by the loops' indices alone, as for subscripts that are products
}

var strategies = [...]strategy{
	{}, {noHints: true}, {allPairs: true}, {loose: true}, {loose: true, allPairs: true}, {loose: true, noKeys: true},
}

// A key is an integer in a statement that is known from its counters.
type key struct {
	expr  *ir.Expr
	value *smt.Term
}

// A shape is a statement with its keys taken out.
type shape struct {
	text   string
	keys   []key
	leaves []key // the control variables in the keys
}

func (p *proof) shapeOf(s *statement, loose bool) *shape {
	sh, state := &shape{}, p.withBindings(p.base, s, nil)
	hole := ir.NewVar("_", ir.IntType, 0).Ref
	var blank func(*ir.Expr) *ir.Expr
	blank = func(e *ir.Expr) *ir.Expr {
		switch {
		case e == nil:
			return nil
		case p.movesPointers() && e.Op != ir.OpVar && e.Op.IsPlace() && e.Root() == nil && p.controls(ir.Address(e)):
			block, offset := p.Split(state.AddressOf(e))
			sh.keys = append(sh.keys, key{ir.Address(e), offset})
			return ir.NewVar(fmt.Sprint("block ", block.Rank()), e.Type, 0).Ref
		case e.Type == nil || e.Type.Kind != ir.Int || !e.Op.IsValue() || !p.controls(e):
			return e.MapArgs(blank)
		}
		value, _ := state.Eval(e)
		sh.keys = append(sh.keys, key{e, value})
		e.Walk(func(leaf *ir.Expr) {
			if leaf.Op == ir.OpVar && leaf.Type.Kind == ir.Int && p.isControl(leaf.Var) {
				sh.leaves = append(sh.leaves, key{leaf, state.Get(leaf.Var)})
			}
		})
		return hole
	}
	each([]*item{s.item}, func(it *item) {
		stmt := it.node.Stmt
		stmt.Dst = blank(stmt.Dst)
		switch {
		case !loose:
			stmt.Src = blank(stmt.Src)
		case stmt.Kind == ir.Cond:
			return
		default:
			stmt.Src = hole
		}
		sh.text += stmt.String() + ";"
	})
	return sh
}

// movesPointers reports whether some pointer is a control variable. One place then has several spellings.
func (p *proof) movesPointers() bool {
	return slices.ContainsFunc(p.vars, func(v *ir.Var) bool { return v.Type.Kind == ir.Pointer && p.isControl(v) })
}

// links returns nil if some statement has no counterpart on the other side.
func (p *proof) links(how strategy) (links []*link) {
	shapes, alike := map[*statement]*shape{}, [2]map[string][]*statement{{}, {}}
	for side, n := range p.nests {
		for _, s := range n.statements {
			shapes[s] = p.shapeOf(s, how.loose)
			alike[side][shapes[s].text] = append(alike[side][shapes[s].text], s)
		}
	}
	for _, s := range p.nests[old].statements {
		own, others := alike[old][shapes[s].text], alike[newer][shapes[s].text]
		if at := slices.Index(own, s); !how.allPairs && len(own) == len(others) {
			others = others[at : at+1]
		} else if !how.allPairs || len(others) == 0 {
			return nil
		}
		for _, t := range others {
			links = append(links, &link{statements: [2]*statement{s, t}, only: p.True})
		}
	}
	if len(alike[old]) != len(alike[newer]) {
		return nil
	}
	for _, l := range links {
		p.solve(l, links, shapes, how)
	}
	return links
}

// solve finds the maps of a link from equations between the two statements' counters: that their keys are equal,
// then those of their neighbours, and where that leaves counters free on both sides, that their indices are.
func (p *proof) solve(l *link, links []*link, shapes map[*statement]*shape, how strategy) {
	s, t := l.statements[old], l.statements[newer]
	e := &equations{proof: p, link: l}
	for side, statement := range l.statements {
		e.systems[side] = system{p.Terms, statement.counters(), make([]*smt.Sum, len(statement.loops))}
	}
	for i, a := range shapes[s].keys {
		if how.noKeys {
			break
		}
		b := shapes[t].keys[i]
		e.add(a, b, false)
		if how.allPairs {
			l.only = p.And(l.only, p.Eq(a.value, b.value))
		}
	}
	if how.noKeys {
		e.addIndices(s.loops, t.loops)
	} else if !how.noHints {
		e.addEach(shapes[s].leaves, shapes[t].leaves)
		for _, other := range links {
			a, b := other.statements[old], other.statements[newer]
			if !how.allPairs && slices.Equal(a.loops, s.loops) && slices.Equal(b.loops, t.loops) {
				e.addEach(shapes[a].keys, shapes[b].keys)
			}
		}
		e.addIndices(s.loops, t.loops)
	}
	for side, system := range e.systems {
		l.maps[side] = system.solve()
	}
}

// equations are solved for the counters of each side in turn.
type equations struct {
	*proof
	link    *link
	systems [2]system
}

// add takes in a == b. A hint is taken only if it tells both sides something new.
func (e *equations) add(a, b key, hint bool) {
	sum := e.Sub(a.value, b.value).Sum()
	var pivots [2]int
	var rows [2]smt.Sum
	for side, system := range e.systems {
		pivots[side], rows[side] = system.reduce(sum)
	}
	if hint && min(pivots[old], pivots[newer]) < 0 || max(pivots[old], pivots[newer]) < 0 {
		return
	}
	for side, pivot := range pivots {
		if pivot >= 0 {
			e.systems[side].rows[pivot] = &rows[side]
		}
	}
	if a.expr != nil {
		e.link.facts = append(e.link.facts, a.expr.String()+" == "+e.primed(b.expr).String())
	}
}

func (e *equations) primed(x *ir.Expr) *ir.Expr {
	if x.Op == ir.OpVar && e.isControl(x.Var) {
		return ir.NewVar(x.Var.Name+"'", x.Type, 0).Ref
	}
	return x.MapArgs(e.primed)
}

func (e *equations) addEach(as, bs []key) {
	if len(as) == len(bs) {
		for i, a := range as {
			e.add(a, bs[i], true)
		}
	}
}

// addIndices pairs loops whose indices have one name, and then any, the outermost first.
func (e *equations) addIndices(as, bs []*loop) {
	for _, byName := range [...]bool{true, false} {
		for _, a := range as {
			for _, b := range bs {
				if byName && a.index.Name != b.index.Name {
					continue
				}
				if a.step == b.step && a.isPlain(as) && b.isPlain(bs) {
					e.add(key{value: a.counter}, key{value: b.counter}, true)
				} else {
					e.add(key{a.index.Ref, a.value}, key{b.index.Ref, b.value}, true)
				}
			}
		}
	}
}

// isPlain reports whether the loop starts at the same value in every iteration of those around it.
func (l *loop) isPlain(nest []*loop) bool {
	return !slices.ContainsFunc(nest, func(other *loop) bool { return other != l && mentions(l.value, other.counter) })
}

// A system is linear equations in echelon form: the row of a counter has only counters outside it.
type system struct {
	*smt.Terms
	counters []*smt.Term
	rows     []*smt.Sum // each is zero
}

// reduce returns the counter whose row an equation would be, or -1 if it adds nothing that can be used.
func (s system) reduce(row smt.Sum) (int, smt.Sum) {
	for k, counter := range slices.Backward(s.counters) {
		factor := row.Coef(counter)
		nonlinear := func(m linear.Term[*smt.Term]) bool { return m.Atom != counter && mentions(m.Atom, s.counters[k:]...) }
		switch pivot := s.rows[k]; {
		case factor == 0:
		case pivot != nil:
			row = row.Times(pivot.Coef(counter)).Plus(-factor, *pivot) // after an overflow it has no terms
		case slices.ContainsFunc(row.Terms, nonlinear):
			return -1, row
		default:
			return k, row
		}
	}
	return -1, row
}

// numerator returns a term and a positive number whose quotient is counter k, given the values of those outside it.
func (s system) numerator(k int, values []*smt.Term) (*smt.Term, int64) {
	with := map[*smt.Term]*smt.Term{s.counters[k]: s.Int(0)}
	for i, value := range values[:k] {
		with[s.counters[i]] = value
	}
	factor := s.rows[k].Coef(s.counters[k])
	sign := max(-1, min(factor, 1))
	return s.Total(s.Mul(s.Int(-sign), s.Substitute(s.Total(*s.rows[k]), with)).Sum()), sign * factor
}

func (s system) solve() []*smt.Term {
	values := make([]*smt.Term, len(s.counters))
	for k, row := range s.rows {
		if row == nil {
			values[k] = s.tile(k, values)
		} else {
			values[k] = s.FloorDiv(s.numerator(k, values))
		}
	}
	return values
}

// tile guesses the value of a counter that no equation fixes, supposing that it counts tiles. It is then the largest
// value that keeps the counter of an inner loop from being negative.
func (s system) tile(k int, values []*smt.Term) *smt.Term {
	counter, trial := s.counters[k], slices.Clone(values)
	trial[k] = counter
	for inner := k + 1; inner < len(s.rows); inner++ {
		trial[inner] = s.Int(0)
		if s.rows[inner] == nil {
			continue
		}
		numerator, divisor := s.numerator(inner, trial)
		trial[inner] = s.FloorDiv(numerator, divisor)
		sum := s.resolveChoices(numerator, counter).Sum()
		size := -sum.Coef(counter)
		if rest := s.Total(without(sum, counter)); size != 0 && !mentions(rest, counter) {
			return s.Mul(s.Int(max(-1, min(size, 1))), s.FloorDiv(rest, max(size, -size)))
		}
	}
	return s.Int(0)
}

// resolveChoices replaces each choice, such as the max that clips a tile, by its branch that has the counter.
func (s system) resolveChoices(x, counter *smt.Term) *smt.Term {
	for _, part := range x.Sum().Terms {
		for _, choice := range part.Atom.Choices() {
			if mentions(choice, counter) {
				return s.resolveChoices(s.Substitute(x, map[*smt.Term]*smt.Term{part.Atom: choice}), counter)
			}
		}
	}
	return x
}

func (l *link) pairing() Pairing {
	facts := l.facts
	if len(facts) == 0 && len(l.statements[old].loops) > 0 {
		facts = []string{"their loops have run as often"}
	}
	return Pairing{[2]*ir.Node{l.statements[old].node, l.statements[newer].node}, facts}
}
