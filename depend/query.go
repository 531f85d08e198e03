package depend

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/loopnest"
)

// A Query describes dependences, as the predicate `dep(…)` does. Both ends lie in all the loops named, and in one
// iteration of each loop around those that is not named.
//
// A scalar that is dead at the head of the innermost loop named is private, and so is an array that is declared
// anew before each use: they keep only their dependences within one iteration. The named loops' indices are left
// out.
type Query struct {
	Levels   []Level
	From, To func(*ir.Node) bool          // which nodes may be the source and the sink; nil for any
	Pair     func(from, to *ir.Node) bool // asked before each costly test; nil for any
	// Reductions keeps the dependences between updates that commute, which are otherwise left out.
	Reductions bool
}

// A Level constrains the iterations of one loop, or compares those of two loops with one parent.
type Level struct {
	Loop, Sibling *ir.Node // heads. With a Sibling, one end lies in each of the two
	Dirs          Direction
	Within        int64 // if not 0, the ends are at most this many iterations apart
}

// Find returns a dependence that fits the query, or nil if there surely is none. It prefers one through an array.
func (a *Analysis) Find(q Query) *Dependence {
	for d := range a.All(q) {
		if d.Medium == Scalar && len(q.Levels) > 0 && !a.values.Addressed(d.Var) {
			return cmp.Or(a.lastWrite(q, d.Var), d)
		}
		return d
	}
	return nil
}

// lastWrite returns an output dependence on v, if v is not private only because it is read after the loop.
// That explains a refusal better than a flow which an overwrite always cuts.
func (a *Analysis) lastWrite(q Query, v *ir.Var) (found *Dependence) {
	s, _ := a.newSearch(q)
	if l := s.inner[0]; l != s.inner[1] || s.allowsEqual(l.Depth) || readsOldValue(l, v) {
		return nil
	}
	s.yield = func(d *Dependence) bool {
		found, d.outlives = d, true
		return false
	}
	writesIn := func(keep func(*ir.Node) bool) []*touch {
		return slices.DeleteFunc(a.touchesIn(s.inner[0].Nodes, keep, Scalar), func(t *touch) bool { return t.v != v || !t.write })
	}
	s.sweepGroup(writesIn(q.From), writesIn(q.To))
	return found
}

// All gives one dependence for each ordered pair of references that has any which fits the query. If the query
// names what is not a loop, or loops that do not nest, it gives just one, which is Undecided.
func (a *Analysis) All(q Query) iter.Seq[*Dependence] {
	return func(yield func(*Dependence) bool) {
		if s, problem := a.newSearch(q); problem != "" {
			head := q.Levels[0].Loop
			yield(&Dependence{Kind: Control, Medium: Progress, From: head, To: head, Undecided: problem})
		} else {
			if a.searches == 0 {
				a.values.Trim()
			}
			a.searches++
			defer func() { a.searches-- }()
			s.yield = yield
			s.run()
		}
	}
}

// A search is one query at work.
type search struct {
	*Analysis
	Query
	// inner has the innermost loop named for the source and for the sink; the root if none is.
	inner   [2]*loopnest.Loop
	named   []namedLevel
	sharing affine.Sharing
	steps   int
	detail  detail
	yield   func(*Dependence) bool
	media   []Medium // if not empty, only these are of interest
}

type namedLevel struct {
	Level
	depth int
}

// at returns the level that the query names at a depth, or nil.
func (s *search) at(depth int) *Level {
	for k := range s.named {
		if s.named[k].depth == depth {
			return &s.named[k].Level
		}
	}
	return nil
}

// newSearch checks that the loops of a query nest, and otherwise says what is wrong.
func (a *Analysis) newSearch(q Query) (*search, string) {
	root := a.forest.Root
	s := &search{Analysis: a, Query: q, inner: [2]*loopnest.Loop{root, root}, steps: a.options.Budget}
	outermost := root
	for _, level := range q.Levels {
		if level.Sibling == nil {
			level.Sibling = level.Loop
		}
		var loops [2]*loopnest.Loop
		for side, head := range []*ir.Node{level.Loop, level.Sibling} {
			l := a.forest.Loop(head)
			switch {
			case l == nil:
				return nil, fmt.Sprintf("`%s` at line %d is not the head of a loop", head, head.Line)
			case s.inner[side].Contains(head):
				s.inner[side] = l
			case !l.Contains(s.inner[side].Head):
				return nil, fmt.Sprintf("the loops at lines %d and %d do not nest", head.Line, s.inner[side].Head.Line)
			}
			loops[side] = l
		}
		if loops[0].Depth != loops[1].Depth {
			return nil, fmt.Sprintf("the loops at lines %d and %d are not siblings", level.Loop.Line, level.Sibling.Line)
		}
		if twin := s.at(loops[0].Depth); twin != nil {
			twin.Dirs &= level.Dirs
		} else {
			s.named = append(s.named, namedLevel{level, loops[0].Depth})
		}
		if outermost == root || loops[0].Depth < outermost.Depth {
			outermost = loops[0]
		}
	}
	if outermost == root {
		return s, ""
	}
	level := s.at(outermost.Depth)
	if a.forest.Loop(level.Sibling).Parent != outermost.Parent {
		return nil, fmt.Sprintf("the loops at lines %d and %d are not siblings", level.Loop.Line, level.Sibling.Line)
	}
	s.sharing = affine.Sharing{Depth: outermost.Depth - 1, OneInnerLoop: level.Loop == level.Sibling}
	return s, ""
}

func (s *search) run() {
	if s.sweep() && s.inner[0] != s.inner[1] {
		s.inner[0], s.inner[1] = s.inner[1], s.inner[0]
		s.sweep()
	}
}

// sweep tests the touches in inner[0] against those in inner[1]. Like all that yield, it returns false to stop.
func (s *search) sweep() bool {
	s.steps -= nodeSteps * len(s.inner[0].Nodes)
	sources := s.touchesIn(s.inner[0].Nodes, s.From, s.media...)
	sinks := sources
	if s.inner[0] != s.inner[1] || s.From != nil || s.To != nil {
		sinks = s.touchesIn(s.inner[1].Nodes, s.To, s.media...)
	}
	for len(sources) > 0 && len(sinks) > 0 {
		from, moreSources := firstGroup(sources)
		to, moreSinks := firstGroup(sinks)
		order := compareGroups(from[0], to[0])
		if order == 0 && !s.sweepGroup(from, to) {
			return false
		}
		if order <= 0 {
			sources = moreSources
		}
		if order >= 0 {
			sinks = moreSinks
		}
	}
	stops := [2]bool{s.anyMayStop(0), false}
	if stops[1] = stops[0]; s.inner[0] != s.inner[1] {
		stops[1] = s.anyMayStop(1)
	}
	return !stops[0] && !stops[1] || s.sweepGroup(s.progressTouches(0, s.From), s.progressTouches(1, s.To))
}

// sweepGroup tests the pairs in which at least one end writes: flow dependences first, since they explain best.
func (s *search) sweepGroup(from, to []*touch) bool {
	isWrite := func(t *touch) bool { return t.write }
	if len(from) == 0 || len(to) == 0 || !slices.ContainsFunc(from, isWrite) && !slices.ContainsFunc(to, isWrite) {
		return true
	}
	private := 0
	if t := from[0]; t.medium == Scalar && s.isIndex(t.v) {
		return true
	} else if t.medium == Scalar || t.medium == Element && slices.ContainsFunc(from, isDeclaration) {
		private = s.privateDepth(t.v)
	}
	if !s.allowsEqual(private) || from[0].medium == Element && s.pinned(from, to) {
		return true
	}
	for _, writing := range [][2]bool{{true, false}, {false, true}, {true, true}} {
		sinks := slices.DeleteFunc(slices.Clone(to), func(t *touch) bool { return t.write != writing[1] })
		for _, source := range from {
			if source.write != writing[0] {
				continue
			}
			for _, sink := range sinks {
				p := pair{search: s, ends: [2]*touch{source, sink}}
				if s.steps -= pairSteps; s.wants(source, sink) && !p.test(private) {
					return false
				}
			}
		}
	}
	return true
}

func isDeclaration(t *touch) bool { return t.kind == ir.Declare && t.write }

func (s *search) wants(source, sink *touch) bool {
	return (s.Reductions || !s.commute(source, sink)) && (s.Pair == nil || s.Pair(source.node, sink.node))
}

// isIndex reports whether v is the index of a loop named, or of both of two siblings.
func (s *search) isIndex(v *ir.Var) bool {
	for _, level := range s.Levels {
		if s.indexOf(level.Loop) == v && (level.Sibling == nil || s.indexOf(level.Sibling) == v) {
			return true
		}
	}
	return false
}

func (s *search) indexOf(head *ir.Node) *ir.Var { return s.values.Trips(s.forest.Loop(head)).Index }

// privateDepth returns the depth of the innermost loop named if v is private to its iterations, and otherwise 0.
// Of two siblings, each must have it dead at its head, or as its index.
func (s *search) privateDepth(v *ir.Var) int {
	for _, l := range s.inner {
		if l.Depth == 0 || s.indexOf(l.Head) != v && !s.deadAt(v, l.Head) {
			return 0
		} else if l == s.inner[1] {
			break
		}
	}
	return s.inner[0].Depth
}

// allowsEqual reports whether the query lets both ends lie in one iteration of the loops down to a depth.
func (s *search) allowsEqual(depth int) bool {
	return !slices.ContainsFunc(s.named, func(l namedLevel) bool { return l.depth <= depth && l.Dirs&Equal == 0 })
}

// pinned is a cheap test for a whole array at once. If all its references have one subscript in common, which
// varies with a loop's index alone, no two different iterations of that loop meet.
func (s *search) pinned(from, to []*touch) bool {
	for _, level := range s.Levels {
		if level.Dirs&Equal != 0 || level.Sibling != nil {
			continue
		}
		index := s.values.Trips(s.forest.Loop(level.Loop)).Value
		for dim, f := range s.placeOf(from[0]) {
			differs := func(t *touch) bool { return t.whole || !s.placeOf(t)[dim].Equal(f) }
			if s.sharing.Tracks(f, index) && !slices.ContainsFunc(from, differs) && !slices.ContainsFunc(to, differs) {
				return true
			}
		}
	}
	return false
}
