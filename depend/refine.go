package depend

import (
	"math/bits"
	"slices"

	"transcheck/depend/affine"
	"transcheck/depend/omega"
)

// An order says which of a pair's two sides runs first.
type order uint8

const (
	open     order = iota // so far, both are in one iteration
	forward               // side 0
	backward              // side 1
	either                // a cycle that is no loop lies around both, so the indices do not say
)

// A detail says how much to find out about a pair.
type detail uint8

const (
	oneVector   detail = iota // any one vector, from side 0 to side 1
	carrier                   // the same, but say only which loop carries it
	everyVector               // all of them, in both orders
	countOnly                 // the same, but yield nil for each
)

// A refiner splits a pair's constraints by direction, from the outermost loop inward, and gives up each branch as
// soon as it is empty (Burke and Cytron, "Interprocedural dependence analysis and parallelization", 1986). The
// point that shows a branch to be possible is handed down, and settles one direction at each level for free.
type refiner struct {
	*pair
	set     omega.Set // the pair's, and then the rows of the directions chosen
	base    omega.Set
	vars    int
	dirs    []Direction
	both    bool // side 1 may be the source
	stopped bool
}

// refine yields the pair's dependences, and reports whether more are wanted.
func (p *pair) refine() bool {
	r := refiner{pair: p, base: p.sys.Set, vars: p.sys.Vars, dirs: make([]Direction, 0, len(p.levels))}
	r.both = p.detail >= everyVector && p.ends[0] != p.ends[1]
	r.set = omega.Set{
		Zero: append(p.scratch.Zero[:0], r.base.Zero...), NonNeg: append(p.scratch.NonNeg[:0], r.base.NonNeg...),
		Choices: r.base.Choices,
	}
	start := open
	if around := p.outerLoop(); around.Tangled && !p.sharing.OneInnerLoop {
		start = either
	}
	r.descend(start, nil)
	p.scratch = r.set
	return !r.stopped
}

// descend goes on from the directions chosen so far, for which point, if not nil, is a solution. It returns false
// when the pair is done with.
func (r *refiner) descend(ord order, point omega.Point) bool {
	k := len(r.dirs)
	if k == len(r.levels) && ord == open {
		ord = r.orderWithinIteration()
	}
	if ord == backward && !r.both || k == len(r.levels) && ord == open {
		return true
	}
	done := k == len(r.levels) || r.detail < everyVector && ord != open && r.sharing.Depth+k >= r.inner[0].Depth
	if point == nil && (done || bits.OnesCount8(uint8(r.levels[k].allowed)) > 1) {
		var verdict omega.Verdict
		if point, verdict = r.solve(); verdict == omega.Empty {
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
	l, zeros, nonNegs := &r.levels[len(r.dirs)], len(r.set.Zero), len(r.set.NonNeg)
	next := ord
	switch {
	case ord != open:
	case l.sibling || dir == Equal:
		next = l.then
	case dir == Less:
		next = forward
	default:
		next = backward
	}
	switch {
	case next == backward && !r.both:
		return true
	case dir == Less:
		r.set.NonNeg = append(r.set.NonNeg, l.gap.Scaled(1, -1))
	case dir == Greater:
		r.set.NonNeg = append(r.set.NonNeg, l.gap.Scaled(-1, -1))
	case ord == open && !l.sibling:
		r.set.Zero = append(r.set.Zero, l.same...)
	default:
		r.set.Zero = append(r.set.Zero, l.gap)
	}
	if point != nil && !(omega.Set{Zero: r.set.Zero[zeros:], NonNeg: r.set.NonNeg[nonNegs:]}).Contains(point) {
		point = nil
	}
	r.dirs = append(r.dirs, dir)
	more := r.descend(next, point)
	r.dirs, r.set.Zero, r.set.NonNeg = r.dirs[:len(r.dirs)-1], r.set.Zero[:zeros], r.set.NonNeg[:nonNegs]
	return more
}

// orderWithinIteration returns open for two touches of one statement instance, which are no dependence.
func (r *refiner) orderWithinIteration() order {
	switch a, b := r.forest.Place(r.ends[0].node), r.forest.Place(r.ends[1].node); {
	case r.common > r.sharing.Depth+len(r.levels):
		return either
	case a < b:
		return forward
	case a > b:
		return backward
	}
	return open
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
	return !r.stopped && r.detail >= everyVector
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
		FromExpr: source.expr, ToExpr: sink.expr, Reduction: r.commute(source, sink),
		ends: [2]touch{*source, *sink}, doubt: r.doubt,
	}
	if source.medium <= Scalar {
		d.Var = source.v
	}
	if ord == either && d.doubt == nil {
		d.doubt = affine.TooComplex
	}
	switch {
	case point == nil && r.steps <= 0:
		d.Undecided = ErrBudget.Error()
	case point == nil:
		d.Undecided = "the constraints grew too large for the dependence test"
	}
	d.Exact = d.doubt == nil && d.Undecided == ""
	d.evidence = r.evidenceFor(flipped)
	d.Direction = r.vector(point, d.evidence)
	if flipped {
		for k, dir := range d.Direction {
			d.Direction[k] = dir.mirrored()
		}
	}
	return d
}

// vector completes the directions chosen with those that the point has, and holds the evidence to them.
func (r *refiner) vector(point omega.Point, e *evidence) []Direction {
	vector := slices.Repeat([]Direction{Equal}, r.common)
	for k := r.sharing.Depth + copy(vector[r.sharing.Depth:], r.dirs); k < len(vector); k++ {
		vector[k] = Any
		if at := k - r.sharing.Depth; point != nil && r.detail == oneVector && at < len(r.levels) {
			gap := r.levels[at].gap
			switch size, _ := gap.At(point); {
			case size > 0:
				vector[k], e.chosen.NonNeg = Less, append(e.chosen.NonNeg, gap.Scaled(1, -1))
			case size < 0:
				vector[k], e.chosen.NonNeg = Greater, append(e.chosen.NonNeg, gap.Scaled(-1, -1))
			default:
				vector[k], e.chosen.Zero = Equal, append(e.chosen.Zero, gap)
			}
		}
	}
	return vector
}

func kindOf(source, sink *touch) Kind {
	switch {
	case source.medium == Progress:
		return Control
	case !source.write:
		return Anti
	case !sink.write:
		return Flow
	}
	return Output
}
