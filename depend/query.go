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
	// Indices keeps the dependences through the named loops' indices, likewise.
	Indices bool
	// Near, if not 0, keeps for each source only so many sinks on either side of it in the loop, and the first and the last.
	// That finds some dependences in linear time, and not all.
	Near int
	// Guarded leaves out the pairs with different bases that a test before the loops can tell apart. It has no effect
	// unless the program's language has a writer that adds such tests (see [ir.ArraysApart]).
	Guarded bool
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
		if d.Medium == Scalar && len(q.Levels) > 0 && d.Var.Type.IsScalar() && !a.values.Aliases().Exposed(d.Var) {
			return cmp.Or(a.lastWrite(q, d.Var), d)
		}
		return d
	}
	return nil
}

// lastWrite returns an output dependence on v, if v is not private only because it is read after the loop.
// Any flow dependence between iterations then has an overwrite in between, and would be a confusing reason to give.
func (a *Analysis) lastWrite(q Query, v *ir.Var) (found *Dependence) {
	s, _ := a.newSearch(q)
	if l := s.inner[0]; l != s.inner[1] || s.allowsEqual(l.Depth) || a.readsOldValue(l, v) {
		return nil
	}
	s.yield = func(d *Dependence) bool {
		d.liveOut = true
		found = d
		return false
	}
	writesIn := func(keep func(*ir.Node) bool) []*access {
		scalars := a.accessesIn(s.inner[0].Nodes, keep, Scalar)
		return slices.DeleteFunc(scalars, func(t *access) bool { return t.Var != v || !t.writes() })
	}
	s.testGroup(writesIn(q.From), writesIn(q.To))
	return found
}

// All gives one dependence for each ordered pair of references that has any which fits the query. If the query
// names what is not a loop, or loops that do not nest, it gives just one, which is Undecided.
func (a *Analysis) All(q Query) iter.Seq[*Dependence] {
	return func(yield func(*Dependence) bool) {
		s, problem := a.newSearch(q)
		if problem != "" {
			head := q.Levels[0].Loop
			yield(&Dependence{Kind: Control, Medium: Progress, From: head, To: head, Undecided: problem})
			return
		}
		if a.searches == 0 {
			a.values.Trim()
		}
		a.searches++
		defer func() { a.searches-- }()
		s.yield = func(d *Dependence) bool { return s.isSpurious(d) || yield(d) }
		s.run()
	}
}

// A search is the state of one query. It extends the Analysis, as a pair extends it, and a refiner the pair.
type search struct {
	*Analysis
	Query
	// inner has the innermost loop named for the source and for the sink; the root if none is.
	inner   [2]*loopnest.Loop
	named   []namedLevel
	sharing affine.Sharing
	steps   int // what is left of the budget
	detail  detail
	yield   func(*Dependence) bool
	leftOut overlapSet // if not nil, it collects the pairs that Guarded leaves out
	// enough, which yield may set, ends the tests of the present group.
	enough bool
	// inlinedPairs says of some pairs of nodes whether they have a dependence once their calls are inlined.
	inlinedPairs map[[2]*ir.Node]bool
	media        []Medium // if not empty, only these are of interest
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
		level.Sibling = cmp.Or(level.Sibling, level.Loop)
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
		if same := s.at(loops[0].Depth); same != nil {
			same.Dirs &= level.Dirs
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

// run yields the dependences. With siblings, either loop may hold the source.
func (s *search) run() {
	if s.testLoops() && s.inner[0] != s.inner[1] {
		s.inner[0], s.inner[1] = s.inner[1], s.inner[0]
		s.testLoops()
	}
}

// testLoops tests the accesses in inner[0] against those in inner[1]. It returns false once yield has,
// as do the functions that it calls.
func (s *search) testLoops() bool {
	s.steps -= nodeSteps * len(s.inner[0].Nodes)
	sources := groups(s.accessesIn(s.inner[0].Nodes, s.From, s.media...))
	sinks := sources
	if s.inner[0] != s.inner[1] || s.From != nil || s.To != nil {
		sinks = groups(s.accessesIn(s.inner[1].Nodes, s.To, s.media...))
	}
	for _, from := range sources {
		at, found := slices.BinarySearchFunc(sinks, from, func(a, b []*access) int { return compareGroups(a[0], b[0]) })
		if found && !s.testGroup(from, sinks[at]) {
			return false
		}
	}
	if !s.testRenewals() {
		return false
	}
	mayStop := s.anyMayStop(0) || s.inner[0] != s.inner[1] && s.anyMayStop(1)
	return !mayStop || s.testGroup(s.progressAccesses(0, s.From), s.progressAccesses(1, s.To))
}

// testGroup tests the accesses to one variable, or to cells.
func (s *search) testGroup(from, to []*access) bool {
	anyWrite := slices.ContainsFunc(from, (*access).writes) || slices.ContainsFunc(to, (*access).writes)
	if len(from) == 0 || len(to) == 0 || !anyWrite {
		return true
	}
	t, private := from[0], 0
	if t.medium == Scalar && !s.Indices && s.isIndex(t.Var) {
		return true
	}
	if t.medium == Scalar || t.medium == Element && slices.ContainsFunc(from, (*access).replacesVariable) {
		private = s.privateDepth(t.object())
	}
	if private > 0 && t.medium == Element && s.passesOnlyExtents(t.object()) {
		private = 0
	}
	if !s.allowsEqual(private) || t.medium == Element && s.separatedByIndex(from, to) ||
		t.medium == Cell && s.areAllCompared(from, to) {
		return true
	}
	return s.testPairs(from, to, private)
}

// testPairs tests the pairs in which at least one end writes: flow dependences first, since they explain best.
func (s *search) testPairs(from, to []*access, private int) bool {
	for _, writing := range [][2]bool{{true, false}, {false, true}, {true, true}} {
		sinks := slices.DeleteFunc(slices.Clone(to), func(sink *access) bool { return sink.writes() != writing[1] })
		for _, source := range from {
			if source.writes() != writing[0] {
				continue
			}
			for _, sink := range s.near(source, sinks) {
				s.steps -= pairSteps
				if !s.wants(source, sink) {
					continue
				}
				if p := (pair{search: s, ends: [2]*access{source, sink}}); !p.test(private) {
					return false
				}
				if s.enough {
					s.enough = false
					return true
				}
			}
		}
	}
	return true
}

// near returns the sinks that Query.Near keeps for a source.
func (s *search) near(source *access, sinks []*access) []*access {
	if s.Near == 0 || len(sinks) <= 2*s.Near+2 {
		return sinks
	}
	at, _ := slices.BinarySearchFunc(sinks, s.forest.Place(source.node), func(sink *access, place int) int {
		return s.forest.Place(sink.node) - place
	})
	last := len(sinks) - 1
	return slices.Concat(sinks[max(at-s.Near, 1):min(at+s.Near, last)], sinks[:1], sinks[last:])
}

func (s *search) wants(source, sink *access) bool {
	return (s.Reductions || !s.commute(source, sink)) && (s.Pair == nil || s.Pair(source.node, sink.node))
}

// isIndex reports whether v is the index of a loop named, or of both of two siblings.
func (s *search) isIndex(v *ir.Var) bool {
	return slices.ContainsFunc(s.Levels, func(level Level) bool {
		return s.indexOf(level.Loop) == v && (level.Sibling == nil || s.indexOf(level.Sibling) == v)
	})
}

func (s *search) indexOf(head *ir.Node) *ir.Var { return s.values.Trips(s.forest.Loop(head)).Index }

// allowsEqual reports whether the query lets both ends lie in one iteration of the loops down to a depth.
func (s *search) allowsEqual(depth int) bool {
	return !slices.ContainsFunc(s.named, func(l namedLevel) bool { return l.depth <= depth && l.Dirs&Equal == 0 })
}

// separatedByIndex is the strong SIV test, for a whole array at once. If all its references have one subscript in
// common, which varies with a loop's index alone, different iterations of that loop access different elements.
func (s *search) separatedByIndex(from, to []*access) bool {
	first := from[0]
	for _, level := range s.Levels {
		if first.whole || level.Dirs&Equal != 0 || level.Sibling != nil {
			continue
		}
		index := s.values.Trips(s.forest.Loop(level.Loop)).Value
		for k, step := range s.locate(first).Steps {
			differs := func(t *access) bool { return !s.hasStep(t, first, k) }
			if s.sharing.Tracks(step.Index, index) && !slices.ContainsFunc(from, differs) && !slices.ContainsFunc(to, differs) {
				return true
			}
		}
	}
	return false
}

// hasStep reports whether t has the same subscript as first at a step, and the same members before it.
func (s *search) hasStep(t, first *access, k int) bool {
	if !s.sameShape(t, first) {
		return false
	}
	steps, wanted := s.locate(t).Steps, s.locate(first).Steps
	sameMember := func(a, b affine.Step) bool { return a.Field == b.Field }
	return k < len(steps) && steps[k].Index.Equal(wanted[k].Index) && slices.EqualFunc(steps[:k], wanted[:k], sameMember)
}
