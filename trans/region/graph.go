// Package region matches nested statement patterns on a graph, and builds their replacements.
//
//	n: for i := lo to hi { b1 }; for j := lo to hi { b2 }  =>  for i := lo to hi { b1; b2[j -> i] }
//
// A pattern looks at edges alone, so a loop written with `while` or `goto` fits `for`. [Graph.Match] finds the
// [Region] that a pattern covers, [Graph.Plan] lays out and types a replacement without changing anything, and
// [Plan.Commit] makes the edits, keeping every node and edge that it can.
//
// What counts as a `for` loop is decided by [loopnest.Recogniser]. Only reachable code matches.
// A block has one way in and one way out, so it holds no `return`, and no jump into it or out of it.
package region

import (
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A Graph is a function with what is known of it now.
type Graph struct {
	Func      *ir.Func
	Forest    loopnest.View
	Addressed *effects.Aliases
	Live      func(*ir.Var, *ir.Node) bool // if nil, every variable is taken to be live
	Spend     func(steps int)              // if not nil, it is told of all work, and may panic to stop it

	idle []*matcher // matchers that are done, kept for their memory
}

func (g *Graph) spend(steps int) {
	if g.Spend != nil {
		g.Spend(steps)
	}
}

// Loops returns the recogniser of the graph's counted loops.
func (g *Graph) Loops() loopnest.Recogniser {
	return loopnest.Recogniser{Func: g.Func, Forest: g.Forest, Addressed: g.Addressed}
}

// isBack reports whether an edge leads back to the head of a loop.
func (g *Graph) isBack(from, to *ir.Node) bool {
	return g.Forest.Loop(to) != nil && g.Forest.Inside(to, from)
}
