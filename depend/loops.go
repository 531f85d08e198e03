package depend

import (
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A LoopReport describes one loop.
type LoopReport struct {
	*loopnest.Loop
	Parallelism

	Index *ir.Var // or nil
	// Abridged says that it carries more dependences through scalars, pointers or events than are listed.
	Abridged bool
}

// Name returns the variable by which messages know the loop: its index, or else its first induction variable, or nil.
func (r *LoopReport) Name() *ir.Var {
	if r.Index == nil && len(r.Inductions) > 0 {
		return r.Inductions[0].Var
	}
	return r.Index
}

// A Band is a run of perfectly nested loops that may be put in any order, if the bases in Overlaps are apart.
type Band struct {
	Loops    []*LoopReport
	Overlaps Overlaps
}

func (l *lister) describe(loop *loopnest.Loop) {
	r := &LoopReport{Loop: loop, Parallelism: *l.Parallelism(loop.Head), Index: l.values.Trips(loop).Index}
	if r.Blocker != nil {
		r.Blocker.findWitness(&l.solver)
	}
	l.report.Loops = append(l.report.Loops, r)
}

// first is Find on the lister's budget. leftOut may be nil.
func (l *lister) first(q Query, leftOut overlapSet) (found *Dependence) {
	l.withSearch(q, func(s *search) {
		s.leftOut = leftOut
		s.yield = func(d *Dependence) bool {
			found = d
			return false
		}
		s.run()
	})
	return found
}

// findBands finds, from the outside in, the longest runs of perfectly nested loops that may be put in any order:
// those in which no dependence goes backward (Wolf and Lam, "A loop transformation theory and an algorithm to
// maximize parallelism", 1991).
func (l *lister) findBands() {
	loops := l.report.Loops
	for k := 0; k < len(loops); {
		size := 1
		var overlaps Overlaps
		leftOut := overlapSet{}
		for size < maxLevels && l.holdsOnlyALoop(loops[k+size-1]) && l.permutable(loops[k:k+size+1], leftOut) {
			overlaps = leftOut.sorted()
			size++
		}
		if size > 1 {
			l.report.Bands = append(l.report.Bands, Band{loops[k : k+size], overlaps})
		}
		k += size
	}
}

// holdsOnlyALoop reports whether the body is one loop with affine bounds, with what starts it and steps this one.
func (l *lister) holdsOnlyALoop(outer *LoopReport) bool {
	if len(outer.Children) != 1 {
		return false
	}
	inner := l.report.Loops[outer.Children[0].Index]
	if outer.Index == nil || inner.Index == nil || len(outer.Nodes) != len(inner.Nodes)+3 ||
		!l.values.Trips(outer.Loop).Regular {
		return false
	}
	init, step := outer.Nodes[1], outer.Nodes[len(outer.Nodes)-1]
	return effects.Def(init.Stmt) == inner.Index && effects.Def(step.Stmt) == outer.Index &&
		l.values.Trips(inner.Loop).IsAffineIn(outer.Loop)
}

// permutable reports whether no dependence goes backward in the last loop of a band whose others are permutable.
func (l *lister) permutable(band []*LoopReport, leftOut overlapSet) bool {
	q := Query{Guarded: true}
	for _, r := range band {
		q.Levels = append(q.Levels, Level{Loop: r.Head, Dirs: Any})
	}
	q.Levels[len(band)-1].Dirs = Greater
	return l.first(q, leftOut) == nil
}
