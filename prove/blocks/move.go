package blocks

// This file finds the moves of the product. From a pair of actions, both sides run theirs, and then go on to their next
// stop: an action, an exit, or the test of a loop that has just made a whole trip without an action. From any other pair, a
// side that is at an action or an exit waits for the other. The paths of a side cover all its states, and so do the moves.

import (
	"slices"
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

// A path is one way from a node to the next stop.
type path struct {
	to    *node
	state state
	taken *smt.Term // its branches go this way
	ok    *smt.Term // and nothing on it faults
}

// A move is a path of each side.
type move struct {
	from  [2]*node
	start [2]state
	paths [2]path
	frame *smt.Term // what is known of the action that it starts with
}

func (v *move) to() [2]*node { return [2]*node{v.paths[old].to, v.paths[newer].to} }

func (v *move) states() [2]state { return [2]state{v.paths[old].state, v.paths[newer].state} }

// A walker lists the paths from a node.
type walker struct {
	*product
	dead  func(*ir.Var) *smt.Term // the value that a dead variable is given; or nil
	paths []path
}

const maxPaths, maxMoves = 200, 2000

// waits reports whether a side cannot go on from a node alone.
func (g *product) waits(n *node) bool { return n.kind == action || n.kind == exit || g.pauses[n] }

func (g *product) pathsFrom(n *node, s state, dead func(*ir.Var) *smt.Term) []path {
	w := &walker{product: g, dead: dead}
	w.walk(path{n, s, g.terms.True, g.terms.True}, nil)
	g.tooLarge = g.tooLarge || len(w.paths) > maxPaths
	return w.paths
}

// walk extends a path that has entered the bodies of some loops.
func (w *walker) walk(p path, entered []*loop) {
	t := w.terms
	for p.taken != t.False && len(w.paths) <= maxPaths {
		n := p.to
		if w.waits(n) {
			p.ok = t.And(p.ok, w.operandsAreDefined(n, p.state))
			w.paths = append(w.paths, p)
			return
		}
		p = w.step(p)
		if n.kind == test {
			holds := w.truth(w.eval(p.state, n.expr).term)
			w.walk(path{n.next[0], p.state, t.And(p.taken, holds), p.ok}, append(slices.Clip(entered), n.heads))
			p.to, p.taken = n.next[1], t.And(p.taken, t.Not(holds))
		}
		if n.closes != nil && slices.Contains(entered, n.closes) {
			w.paths = append(w.paths, p)
			return
		}
	}
}

// operandsAreDefined says that a simple statement does not fault before it can have any effect.
func (m *model) operandsAreDefined(n *node, s state) *smt.Term {
	ok := m.terms.True
	if n.kind == action {
		for _, e := range operandsOf(n.stmt.Stmt) {
			ok = m.terms.And(ok, m.eval(s, e).ok)
		}
	}
	return ok
}

// step runs the node that a path has come to, and takes its first edge.
func (w *walker) step(p path) path {
	t, n := w.terms, p.to
	switch {
	case n.kind == assign:
		stored := w.stored(p.state, n)
		p.state, p.ok = w.set(p.state, n.target, stored.term), t.And(p.ok, stored.ok)
	case n.kind == test:
		p.ok = t.And(p.ok, w.eval(p.state, n.expr).ok)
	case n.kind == kill && w.dead != nil && w.mayKill(n.target):
		p.state = w.set(p.state, n.target, w.dead(n.target))
	case n.kind == pass && n.expr != nil:
		p.taken = t.And(p.taken, t.Implies(p.ok, w.truth(w.eval(p.state, n.expr).term)))
	}
	p.to = n.next[0]
	return p
}

// moves returns the moves from a pair of nodes.
func (g *product) moves(from [2]*node, start [2]state) (moves []*move) {
	t := g.terms
	nodes, states, frame := from, start, t.True
	isTogether := g.waits(from[old]) && g.waits(from[newer])
	if isTogether {
		for side, n := range from {
			nodes[side] = n.next[0]
			if n.kind == action {
				var known *smt.Term
				states[side], known = g.run(from[old].stmt, n.stmt, start[side], "after")
				frame = t.And(frame, known)
			}
		}
	}
	for _, second := range g.pathsFrom(nodes[newer], states[newer], nil) {
		if len(moves) > maxMoves {
			g.tooLarge = true
			break
		}
		// The old program does the same whatever a dead variable holds. So it may as well hold what the new one will see.
		seen := func(x *ir.Var) *smt.Term {
			if second.to.kind == action {
				if with := g.replacementOf(second.to.stmt, x); with != nil {
					return g.eval(second.state, with).term
				}
			}
			return g.get(second.state, x)
		}
		for _, first := range g.pathsFrom(nodes[old], states[old], seen) {
			if first.to == from[old] && !isTogether {
				first.state = g.killAgain(first.to, first.state, seen)
			}
			moves = append(moves, &move{from, start, [2]path{first, second}, frame})
		}
	}
	return moves
}

// mayKill reports whether the proof gives x another value where it is dead. It must be no array: a store to a dead
// array may still fault, so its extents matter.
func (m *model) mayKill(x *ir.Var) bool {
	isInt := func(name *ir.Var) bool { return m.facts.IsInt(name.Ref) }
	return m.known(x, m.isAssigned) || m.known(x, m.isChanged) && m.known(x, isInt)
}

// killAgain gives new values to the variables that are dead at a node of the pattern, whichever way leads there.
func (g *product) killAgain(n *node, s state, dead func(*ir.Var) *smt.Term) state {
	for _, x := range g.variables {
		if g.mayKill(x) && g.isDeadAt(n, x) {
			s = g.set(s, x, dead(x))
		}
	}
	return s
}

func (m *model) isDeadAt(n *node, x *ir.Var) bool {
	return !slices.ContainsFunc(m.graphs[old].nodes, func(from *node) bool {
		isKilled := from.kind == kill && slices.Contains(m.variant.classOf(x), from.target)
		return slices.Contains(from.next[:], n) && !isKilled && (from.kind != kill || !m.isDeadAt(from, x))
	})
}

// survives returns what follows from the old program's not going wrong, if it is about to run a node. Past an action that
// cannot go on reading or writing for ever, it will not fault either.
func (g *product) survives(n *node, s state, depth int) *smt.Term {
	const farthest = 3
	t := g.terms
	if n.kind != action || depth == farthest || !g.endsOrGoesWrong(n.stmt) {
		return t.True
	}
	after, frame := g.run(n.stmt, n.stmt, s, "later "+strconv.Itoa(depth))
	var ways []*smt.Term
	for _, p := range g.pathsFrom(n.next[0], after, nil) {
		ways = append(ways, t.And(p.taken, p.ok, g.survives(p.to, p.state, depth+1)))
	}
	return t.And(frame, t.Or(ways...))
}

func (m *model) endsOrGoesWrong(s *syntax.Stmt) bool {
	if s.Form == syntax.Simple {
		return s.Stmt.Kind != ir.Call
	}
	part := m.partOf(s)
	return m.facts.IsQuiet(part) || part.Kind == facts.Single && m.facts.NeverCalls(part)
}
