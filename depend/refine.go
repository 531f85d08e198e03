package depend

import (
	"cmp"
	"math/bits"
	"slices"

	"transcheck/depend/affine"
	"transcheck/depend/omega"
)

// An order says which of a pair's two sides runs first.
type order uint8

const (
	sameIteration order = iota // so far, both are in one iteration
	forward                    // side 0
	backward                   // side 1
	either                     // an irreducible cycle lies around both, so the indices do not say
)

// A detail says how much to find out about a pair.
type detail uint8

const (
	oneVector   detail = iota // any one vector, from side 0 to side 1
	carrier                   // the same, but say only which loop carries it
	everyVector               // all of them, in both orders
	countOnly                 // the same, but yield nil for each
	merged                    // in both orders, one for each loop that carries any
)

func (d detail) wantsAll() bool { return d == everyVector || d == countOnly || d == merged }

// A refiner splits a pair's constraints by direction, from the outermost loop inward, and gives up each branch as
// soon as it is empty (Burke and Cytron, "Interprocedural dependence analysis and parallelization", 1986). The
// solution that shows a branch to be possible is passed inward. It fits one direction at each level, which then needs
// no call of the solver.
type refiner struct {
	*pair
	base    omega.Set // the pair's constraints
	set     omega.Set // base, and then the rows of the directions chosen
	vars    int       // of base; the pair's system gains more when a witness is prepared
	dirs    []Direction
	both    bool // side 1 may be the source
	stopped bool // yield has returned false
}

// refine yields the pair's dependences, and reports whether more are wanted.
func (p *pair) refine() bool {
	r := refiner{pair: p, base: p.sys.Set, vars: p.sys.Vars, dirs: make([]Direction, 0, len(p.levels))}
	r.both = p.detail.wantsAll() && p.ends[0] != p.ends[1]
	r.set = omega.Set{
		Zero: append(p.scratch.Zero[:0], r.base.Zero...), NonNeg: append(p.scratch.NonNeg[:0], r.base.NonNeg...),
		Choices: r.base.Choices,
	}
	start := sameIteration
	if around := p.outerLoop(); around.Irreducible && !p.sharing.OneInnerLoop {
		start = either
	}
	r.descend(start, nil)
	p.scratch = r.set
	return !r.stopped
}

// descend goes on from the directions chosen so far, for which point, if not nil, is a solution. It returns false
// when no more dependences of the pair are wanted.
func (r *refiner) descend(ord order, point omega.Point) bool {
	k := len(r.dirs)
	if k == len(r.levels) && ord == sameIteration {
		ord = r.orderWithinIteration()
	}
	if ord == backward && !r.both || k == len(r.levels) && ord == sameIteration {
		return true
	}
	done := k == len(r.levels) || !r.detail.wantsAll() && ord != sameIteration && r.sharing.Depth+k >= r.inner[0].Depth
	done = done || r.detail == merged && ord != sameIteration
	if point == nil && (done || bits.OnesCount8(uint8(r.levels[k].allowed)) > 1) {
		var verdict omega.Verdict
		point, verdict = r.solve()
		if verdict == omega.Empty {
			return true
		}
	}
	if done {
		return r.emit(ord, point)
	}
	for _, dir := range []Direction{Less, Equal, Greater} {
		if r.levels[k].allowed&dir != 0 && !r.choose(dir, ord, point) {
			return false
		}
	}
	return true
}

// choose descends with one more direction.
func (r *refiner) choose(dir Direction, ord order, point omega.Point) bool {
	l := &r.levels[len(r.dirs)]
	zeros, nonNegs := len(r.set.Zero), len(r.set.NonNeg)
	next := ord
	switch {
	case ord != sameIteration:
	case l.sibling || dir == Equal:
		next = l.tie
	case dir == Less:
		next = forward
	default:
		next = backward
	}
	switch {
	case next == backward && !r.both:
		return true
	case dir == Equal && ord == sameIteration && !l.sibling:
		r.set.Zero = append(r.set.Zero, l.same...)
	default:
		l.constrain(&r.set, dir)
	}
	if point != nil && !(omega.Set{Zero: r.set.Zero[zeros:], NonNeg: r.set.NonNeg[nonNegs:]}).Contains(point) {
		point = nil
	}
	r.dirs = append(r.dirs, dir)
	more := r.descend(next, point)
	r.dirs = r.dirs[:len(r.dirs)-1]
	r.set.Zero, r.set.NonNeg = r.set.Zero[:zeros], r.set.NonNeg[:nonNegs]
	return more
}

// constrain adds to set that the level has one direction.
func (l *level) constrain(set *omega.Set, dir Direction) {
	switch dir {
	case Less:
		set.NonNeg = append(set.NonNeg, l.distance.Scaled(1, -1))
	case Greater:
		set.NonNeg = append(set.NonNeg, l.distance.Scaled(-1, -1))
	default:
		set.Zero = append(set.Zero, l.distance)
	}
}

// orderWithinIteration returns sameIteration for two accesses of one statement instance, which are no dependence.
func (r *refiner) orderWithinIteration() order {
	switch a, b := r.forest.Place(r.ends[0].node), r.forest.Place(r.ends[1].node); {
	case r.common > r.sharing.Depth+len(r.levels):
		return either
	case a < b:
		return forward
	case a > b:
		return backward
	}
	return sameIteration
}

func (r *refiner) solve() (omega.Point, omega.Verdict) {
	allowance := max(0, min(r.steps, solveSteps))
	r.solver.Steps = allowance
	point, verdict := r.solver.Solve(r.vars, r.set)
	r.steps -= allowance - r.solver.Steps
	return point, verdict
}

// emit yields what descend has found. point is nil if the solver could not decide.
func (r *refiner) emit(ord order, point omega.Point) bool {
	if ord != backward {
		r.stopped = !r.yield(r.dependence(false, ord, point))
	}
	if ord != forward && r.both && !r.stopped {
		r.stopped = !r.yield(r.dependence(true, ord, point))
	}
	return !r.stopped && r.detail.wantsAll()
}

func (r *refiner) dependence(flipped bool, ord order, point omega.Point) *Dependence {
	if r.detail == countOnly {
		return nil
	}
	source, sink := r.ends[0], r.ends[1]
	if flipped {
		source, sink = sink, source
	}
	d := &Dependence{
		Kind: kindOf(source, sink), Medium: source.medium, From: source.node, To: sink.node,
		FromExpr: source.expr(), ToExpr: sink.expr(), Reduction: r.commute(source, sink),
		ends: [2]access{*source, *sink}, inexact: r.inexact,
	}
	if source.medium.isVariable() {
		d.Var = source.variable
	}
	d.Testable = r.unrelated && r.canTestApart(source, sink)
	if ord == either {
		d.inexact = cmp.Or(d.inexact, affine.TooComplex)
	}
	switch {
	case point == nil && r.steps <= 0:
		d.Undecided = ErrBudget.Error()
	case point == nil:
		d.Undecided = "the constraints grew too large for the dependence test"
	}
	d.Exact = d.inexact == nil && d.Undecided == ""
	d.evidence = r.evidenceFor(flipped)
	d.Direction = r.vector(point, d.evidence)
	if flipped {
		for k, dir := range d.Direction {
			d.Direction[k] = dir.mirrored()
		}
	}
	return d
}

// vector completes the directions chosen with those that the point has, and adds their constraints to the evidence.
func (r *refiner) vector(point omega.Point, e *evidence) []Direction {
	vector := slices.Repeat([]Direction{Equal}, r.common)
	for k := r.sharing.Depth + copy(vector[r.sharing.Depth:], r.dirs); k < len(vector); k++ {
		vector[k] = Any
		if at := k - r.sharing.Depth; point != nil && r.detail == oneVector && at < len(r.levels) {
			distance, _ := r.levels[at].distance.At(point)
			vector[k] = [...]Direction{Greater, Equal, Less}[1+cmp.Compare(distance, 0)]
			r.levels[at].constrain(&e.chosen, vector[k])
		} else if r.detail == merged && at < len(r.levels) {
			vector[k] = r.directionsAt(&r.levels[at])
		}
	}
	return vector
}

// directionsAt returns those that a level may have, given the directions chosen.
func (r *refiner) directionsAt(l *level) (found Direction) {
	zeros, nonNegs := len(r.set.Zero), len(r.set.NonNeg)
	for _, dir := range []Direction{Less, Equal, Greater} {
		l.constrain(&r.set, dir)
		if _, verdict := r.solve(); verdict != omega.Empty {
			found |= dir
		}
		r.set.Zero, r.set.NonNeg = r.set.Zero[:zeros], r.set.NonNeg[:nonNegs]
	}
	return cmp.Or(found, Any)
}

func kindOf(source, sink *access) Kind {
	switch {
	case source.medium == Progress:
		return Control
	case !source.writes():
		return Anti
	case !sink.writes():
		return Flow
	}
	return Output
}
