package depend

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A LoopReport describes one loop.
type LoopReport struct {
	*loopnest.Loop
	// Inductions has the variables to which each iteration adds a constant. The index, if there is one, is first.
	Inductions []Induction
	Index      *ir.Var
	// Blocker is a dependence that the loop carries, or nil if its iterations may run in any order, or at once
	// with a copy each of the private variables and of the Reductions.
	Blocker    *Dependence
	Reductions []*ir.Expr
	// Abridged says that it carries more dependences through scalars, pointers or events than are listed.
	Abridged bool
	// Overlaps is not empty if the loop has no other blocker than that some bases may overlap. It lists them all.
	Overlaps Overlaps
}

// ReductionNames returns the Reductions as messages show them.
func (r *LoopReport) ReductionNames() (names []string) {
	for _, target := range r.Reductions {
		names = append(names, target.Shown())
	}
	return names
}

// A Band is a run of perfectly nested loops that may be put in any order, if the bases in Overlaps are apart.
type Band struct {
	Loops    []*LoopReport
	Overlaps Overlaps
}

func (l *lister) describe(loop *loopnest.Loop) {
	trips := l.values.Trips(loop)
	r := &LoopReport{Loop: loop, Index: trips.Index}
	l.report.Loops = append(l.report.Loops, r)
	seen := map[*ir.Var]bool{nil: true, trips.Index: true}
	if trips.Index != nil {
		r.Inductions = []Induction{{Var: trips.Index, Step: trips.Step}}
	}
	for _, n := range loop.Nodes {
		if v := effects.Def(n.Stmt); !seen[v] && !l.deadAt(v, loop.Head) {
			if step := trips.StepOf(v); step != 0 {
				r.Inductions = append(r.Inductions, Induction{Var: v, Step: step})
			}
			seen[v] = true
		}
	}
	carried := Query{Levels: []Level{{Loop: loop.Head, Dirs: Less}}, Guarded: true}
	leftOut := overlapSet{}
	r.Blocker = l.first(carried, leftOut)
	if r.Blocker != nil {
		r.Blocker.findWitness(&l.solver)
		return
	}
	if len(leftOut) > 0 {
		r.Blocker = l.first(Query{Levels: carried.Levels}, nil)
	}
	if r.Blocker != nil {
		r.Blocker.findWitness(&l.solver)
		r.Overlaps = leftOut.sorted()
	}
	carried.Reductions = true
	l.withSearch(carried, func(s *search) {
		s.yield = func(d *Dependence) bool {
			if d.Kind == Output && !slices.ContainsFunc(r.Reductions, d.FromExpr.Equal) {
				r.Reductions = append(r.Reductions, d.FromExpr)
			}
			return s.steps > 0
		}
		s.run()
	})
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
