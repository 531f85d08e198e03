// Package liveness says whether the value of a variable may still be read. A variable is live at a node if some
// path from there comes to a use of it before it is overwritten. In TRANS that is
//
//	live(x) = E[not def(x) U use(x)]
//
// with def and use as package effects defines them. So in `x := 1; y := x; x := 2; write y`, x is live only at
// `y := x`.
//
// An [Analysis] answers many questions about a function that does not change. It walks backward from the uses of
// one variable at a time, so each costs only its live range. [Search] answers one question by walking forward, in
// any graph of statements: a part of a function, or code that is still being planned.
package liveness

import (
	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// An Analysis answers for one function as it was when the Analysis was made. It belongs to one goroutine at a time.
type Analysis struct {
	fn        *ir.Func
	addressed *effects.Aliases
	uses      map[*ir.Var][]*ir.Node
	loads     []*ir.Node          // these may use any variable whose address is taken
	ranges    map[*ir.Var]nodeSet // where each variable that was asked about is live
}

// New takes one pass over f. alsoUses, which may be nil, says which accesses count as uses besides the reads.
func New(f *ir.Func, alsoUses func(effects.Access) bool) *Analysis {
	a := &Analysis{fn: f, addressed: effects.NewAliases(f), uses: map[*ir.Var][]*ir.Node{}, ranges: map[*ir.Var]nodeSet{}}
	for n := range f.All() {
		a.addressed.Count(n.Stmt, 1)
		for access := range effects.Accesses(n.Stmt) {
			if access.Mode != effects.Read && (alsoUses == nil || !alsoUses(access)) {
				continue
			}
			if access.Indirect() {
				a.loads = append(a.loads, n)
			} else {
				a.uses[access.Var] = append(a.uses[access.Var], n)
			}
		}
	}
	return a
}

// Before reports whether v is live just before n runs.
func (a *Analysis) Before(v *ir.Var, n *ir.Node) bool {
	if a.ranges[v] == nil {
		a.ranges[v] = a.liveRange(v)
	}
	return a.ranges[v].has(n)
}

func (a *Analysis) liveRange(v *ir.Var) nodeSet {
	uses := a.uses[v]
	if a.addressed.Exposed(v) {
		uses = append(uses, a.loads...)
	}
	if a.addressed.Uses(a.fn.Exit.Stmt, v) {
		uses = append(uses, a.fn.Exit)
	}
	var buffer []*ir.Node
	predsThatKeep := func(n *ir.Node) []*ir.Node {
		buffer = buffer[:0]
		for from := range a.fn.Preds(n) {
			if effects.Def(from.Stmt) != v {
				buffer = append(buffer, from)
			}
		}
		return buffer
	}
	live := nodeSet{}
	graph.Walk(predsThatKeep, live.add, uses...)
	return live
}

// A nodeSet is a sparse set of bits by node ID, in words of 64.
type nodeSet map[int32]uint64

func (s nodeSet) has(n *ir.Node) bool { return s[n.ID/64]&(1<<(n.ID%64)) != 0 }

// add reports whether n is new.
func (s nodeSet) add(n *ir.Node) bool {
	old := s[n.ID/64]
	s[n.ID/64] = old | 1<<(n.ID%64)
	return old&(1<<(n.ID%64)) == 0
}

// An Effect is what a node does to the value that a variable has before it.
type Effect uint8

// The effects.
const (
	Keeps Effect = iota
	Uses         // it may read the value, whether or not it then overwrites it
	Kills        // it overwrites the value unread
)

// EffectOf returns what s does to v.
func EffectOf(addressed *effects.Aliases, s ir.Stmt, v *ir.Var) Effect {
	switch {
	case addressed.Uses(s, v):
		return Uses
	case effects.Def(s) == v:
		return Kills
	}
	return Keeps
}

// Search reports whether some path from start comes to a node that Uses the value, through nodes that keep it.
// It asks effect at most once about each node, and succs only about those that keep the value.
func Search[N comparable](start N, succs func(N) []N, effect func(N) Effect) (live bool) {
	seen := map[N]bool{}
	graph.Walk(succs, func(n N) bool {
		if live || seen[n] {
			return false
		}
		seen[n] = true
		e := effect(n)
		live = e == Uses
		return e == Keeps
	}, start)
	return live
}
