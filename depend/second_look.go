package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
)

// A dependence that is only assumed gets a second look before a query gives it: with the callees' own statements in
// place of their summaries, and with the range test, which can use what the user has promised.

// maxInlinedInto limits the nodes of a function that is copied for a query. A rewrite makes the copy outdated.
const maxInlinedInto = 5000

// isSpurious reports whether a second look shows that no dependence between the ends of d fits the query.
func (s *search) isSpurious(d *Dependence) bool {
	if d.Exact || len(s.Levels) == 0 || d.Medium != Element && d.Medium != Cell {
		return false
	}
	hasBody := func(t access) bool { return t.byCallee() && s.summaries.bodyOf(t.call) != nil }
	if slices.ContainsFunc(d.ends[:], hasBody) {
		return len(s.fn.Nodes) <= maxInlinedInto && !s.occursInlined(d)
	}
	return len(s.fn.Assumed) > 0 && d.Medium == Element && s.isSeparated(d)
}

// occursInlined reports whether the two statements of d may have a dependence once their calls are inlined.
func (s *search) occursInlined(d *Dependence) bool {
	ends := [2]*ir.Node{d.From, d.To}
	if occurs, known := s.inlinedPairs[ends]; known {
		return occurs
	}
	in := s.withCalleesInlined()
	if in.Analysis == s.Analysis {
		return true
	}
	partOf := func(end *ir.Node) func(*ir.Node) bool {
		return func(n *ir.Node) bool { return n.ID == end.ID || in.callOf(n) == end }
	}
	q := Query{From: partOf(d.From), To: partOf(d.To), Reductions: s.Reductions, Indices: s.Indices}
	for _, level := range s.Levels {
		level.Loop = in.fn.Nodes[level.Loop.ID]
		if level.Sibling != nil {
			level.Sibling = in.fn.Nodes[level.Sibling.ID]
		}
		q.Levels = append(q.Levels, level)
	}
	if s.inlinedPairs == nil {
		s.inlinedPairs = map[[2]*ir.Node]bool{}
	}
	s.inlinedPairs[ends] = in.Find(q) != nil
	return s.inlinedPairs[ends]
}

// isSeparated reports whether d would be carried by the outermost loop named, and the range test shows that it is not.
func (s *search) isSeparated(d *Dependence) bool {
	level := s.at(s.sharing.Depth + 1)
	if level.Dirs&Equal != 0 || level.Sibling != level.Loop {
		return false
	}
	loop := s.forest.Loop(level.Loop)
	required, ok := s.values.Separate(loop, s.intervalOf(&d.ends[0]), s.intervalOf(&d.ends[1]))
	return ok && !slices.ContainsFunc(required, func(r affine.Requirement) bool { return !s.values.IsGranted(r, loop) })
}
