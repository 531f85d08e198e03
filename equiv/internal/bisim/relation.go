package bisim

import (
	"transcheck/internal/invariant"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// A relation is an element of an abstract domain over the states of both versions: the strongest formula of its
// vocabulary that holds at all the points that have been joined into it. Before the first it is false.
type relation struct {
	terms   *smt.Terms
	atoms   []*atom // the old side's, then the new's
	numeric []int   // the atoms that are the coordinates of hulls
	bounds  [][2]int
	claims  []claim
	cases   []*guardedFacts // the first has no guard
}

// A point is the values of the atoms in one pair of states.
type point struct {
	values  []uint64
	unknown []bool // the atom faults, or its value is too large
}

// A claim is a fact that is either kept whole or dropped.
type claim struct {
	text  string
	term  func(valuation) *smt.Term
	holds func(point) bool // nil if runs cannot tell
}

// A valuation is the atoms in one pair of unknown states.
type valuation struct {
	states  [2]*smt.State
	values  []*smt.Term
	defined []*smt.Term
}

// guardedFacts are what holds at the points where a guard has some value.
type guardedFacts struct {
	guard       int // an atom, or -1
	want        uint64
	reached     bool
	leader      []int // by atom, the first that has always been equal to it
	hull        invariant.Hull
	upperBounds []invariant.Bound // by bound
	dropped     []bool            // by claim
}

func (g *product) newRelation(nodes [2]*ir.Node) *relation {
	const mostNumeric, mostGuards = 48, 2
	r := &relation{terms: g.Terms, cases: []*guardedFacts{{guard: -1}}}
	if nodes == g.entries() || nodes == g.exits() {
		return r
	}
	for side, n := range nodes {
		w, offset := g.candidatesAt(side, n), len(r.atoms)
		r.atoms = append(r.atoms, w.atoms...)
		for _, b := range w.bounds {
			for k, at := range b {
				if at >= 0 {
					b[k] += offset
				}
			}
			r.bounds = append(r.bounds, b)
		}
		for _, at := range w.guards[:min(len(w.guards), mostGuards)] {
			if side == old || len(r.cases) == 1 {
				r.cases = append(r.cases, &guardedFacts{guard: at + offset}, &guardedFacts{guard: at + offset, want: 1})
			}
		}
	}
	// An equation is solved for its last coordinate, so what never changes comes first and expressions come early.
	for _, changes := range [...]bool{false, true} {
		for i, a := range r.atoms {
			if a.numeric && (a.weight > 0) == changes && g.vocabulary >= affine && len(r.numeric) < mostNumeric {
				r.numeric = append(r.numeric, i)
			}
		}
	}
	r.claims = g.claimsOver(r.atoms)
	return r
}

func (r *relation) reached() bool { return r.cases[0].reached }

func (r *relation) valuation(states [2]*smt.State) valuation {
	v := valuation{states, make([]*smt.Term, len(r.atoms)), make([]*smt.Term, len(r.atoms))}
	for i, a := range r.atoms {
		v.values[i], v.defined[i] = a.in(states)
	}
	return v
}

// unify gives variables that the relation makes equal one term, so that equal computations need no solver.
func (r *relation) unify(states [2]*smt.State) {
	for _, f := range r.cases[0].hull.Forms() {
		r.solveFor(f, states)
	}
	source := map[int]*smt.Term{} // by leader
	for _, settable := range [...]bool{false, true} {
		for i, leader := range r.cases[0].leader {
			switch a := r.atoms[i]; {
			case !a.plain || (a.set != nil) != settable:
			case source[leader] == nil:
				source[leader], _ = a.in(states)
			case settable:
				a.set(states[a.side], source[leader])
			}
		}
	}
	r.define(states)
}

// inBounds says that the variables which unify may have replaced fit their types, as they do in every real state.
func (r *relation) inBounds(states [2]*smt.State) *smt.Term {
	fit := r.terms.True
	for _, a := range r.atoms {
		if a.set != nil && a.expr != nil && a.expr.Type.IsBounded() {
			fit = r.terms.And(fit, r.terms.Fits(a.expr.Type, a.term(states[a.side])))
		}
	}
	return fit
}

// define gives the float variables that equal an expression its term, so that constants fold.
func (r *relation) define(states [2]*smt.State) {
	leaders := r.cases[0].leader
	for i, leader := range leaders {
		if e := r.atoms[i]; leader != i && !e.simple && e.expr != nil && e.expr.Type.IsFloat() {
			value, _ := e.in(states)
			for j, a := range r.atoms {
				if leaders[j] == leader && a.set != nil && !e.expr.Mentions(a.expr.Var) {
					a.set(states[a.side], value)
				}
			}
		}
	}
}

// solveFor puts into the last variable of an equation what the others make it, if that needs no division.
func (r *relation) solveFor(f invariant.Form, states [2]*smt.State) {
	left, right := invariant.Solved(f)
	t, target := r.terms, r.atoms[r.numeric[left.Atom]]
	if target.set == nil || target.class != "int" || left.Coef != 1 {
		return
	}
	value := t.Int(right.Const)
	for _, term := range right.Terms {
		a := r.atoms[r.numeric[term.Atom]]
		if !a.plain {
			return
		}
		x, _ := a.in(states)
		value = t.Add(value, t.Mul(t.Int(term.Coef), x))
	}
	target.set(states[target.side], value)
}

// join weakens the relation until it holds at a point. broken, if not nil, says which claims do not.
func (r *relation) join(p point, broken []bool) (changed bool) {
	for _, k := range r.cases {
		if k.guard < 0 || !p.unknown[k.guard] && p.values[k.guard] == k.want {
			changed = k.join(r, p, broken) || changed
		}
	}
	return changed
}

func (k *guardedFacts) join(r *relation, p point, broken []bool) (changed bool) {
	coordinates := make([]int64, len(r.numeric))
	for i, at := range r.numeric {
		coordinates[i] = int64(p.values[at])
	}
	changed = !k.reached
	if changed {
		k.begin(r, coordinates)
	}
	equations := len(k.hull)
	for i, at := range r.numeric {
		if p.unknown[at] {
			k.hull = k.hull.Without(i)
		}
	}
	k.hull = k.hull.Join(coordinates)
	changed = k.split(p) || changed || len(k.hull) < equations
	for i, b := range r.bounds {
		changed = joinDifference(&k.upperBounds[i], p, b, broken != nil) || changed
	}
	for i, c := range r.claims {
		if !k.dropped[i] && (broken != nil && broken[i] || broken == nil && c.holds != nil && !c.holds(p)) {
			k.dropped[i], changed = true, true
		}
	}
	return changed
}

func (k *guardedFacts) begin(r *relation, coordinates []int64) {
	k.reached = true
	k.hull = invariant.HullOf(coordinates)
	k.dropped = make([]bool, len(r.claims))
	k.upperBounds = make([]invariant.Bound, len(r.bounds))
	first := map[string]int{}
	for i, a := range r.atoms {
		leader, known := first[a.class]
		if a.class == "" || a.faults {
			leader = i
		} else if !known {
			leader, first[a.class] = i, i
		}
		k.leader = append(k.leader, leader)
	}
}

// split moves each atom that differs from its leader at a point into another class of equal atoms.
func (k *guardedFacts) split(p point) (changed bool) {
	type class struct {
		leader int
		value  uint64
	}
	var leaders map[class]int
	for i, leader := range k.leader {
		if leader == i || p.values[i] == p.values[leader] && !p.unknown[i] && !p.unknown[leader] {
			continue
		}
		changed = true
		k.leader[i] = i
		if p.unknown[i] {
			continue
		}
		if leaders == nil {
			leaders = map[class]int{}
		}
		if first, known := leaders[class{leader, p.values[i]}]; known {
			k.leader[i] = first
		} else {
			leaders[class{leader, p.values[i]}] = i
		}
	}
	return changed
}

// joinDifference raises a bound to the difference of two atoms at a point.
func joinDifference(bound *invariant.Bound, p point, b [2]int, bySolver bool) (changed bool) {
	const safeRange = 1 << 61
	var difference int64
	for k, at := range b {
		if at < 0 {
			continue
		}
		x := int64(p.values[at])
		if p.unknown[at] || x > safeRange || x < -safeRange {
			return bound.Drop()
		}
		difference += x * [...]int64{1, -1}[k]
	}
	return bound.Join(difference, bySolver)
}

// questions returns what to ask of a model: the claims, and for each atom its value if that can be read, or else
// whether it equals its leader in each case.
func (r *relation) questions(v valuation) (asked []*smt.Term) {
	for _, c := range r.claims {
		asked = append(asked, c.term(v))
	}
	for i, x := range v.values {
		if x.Sort == smt.Int || x.Sort == smt.Bool {
			asked = append(asked, x)
			continue
		}
		for _, k := range r.cases {
			if k.reached {
				asked = append(asked, r.terms.Eq(x, v.values[k.leader[i]]))
			} else {
				asked = append(asked, r.terms.True)
			}
		}
	}
	return asked
}

// joinModel takes the answers to questions, and reports whether the relation is now weaker.
func (r *relation) joinModel(v valuation, answers []smt.Value) (changed bool) {
	broken := make([]bool, len(r.claims))
	for i := range broken {
		broken[i] = answers[i].Bits == 0
	}
	for c, k := range r.cases {
		p, rest := point{make([]uint64, len(r.atoms)), make([]bool, len(r.atoms))}, answers[len(broken):]
		for i, x := range v.values {
			if x.Sort == smt.Int || x.Sort == smt.Bool {
				p.values[i] = rest[0].Bits
				p.unknown[i] = !rest[0].Known
				rest = rest[1:]
			} else {
				p.values[i], rest = rest[c].Bits, rest[len(r.cases):]
			}
		}
		if k.guard < 0 || p.values[k.guard] == k.want {
			changed = k.join(r, p, broken) || changed
		}
	}
	return changed
}
