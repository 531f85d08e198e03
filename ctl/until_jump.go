package ctl

import "math"

// An until whose operands read labels alone is decided at the nodes of their supports. So a walk that is not short jumps
// from one such node to the next (listindex.go). Most E[p S q] that hold do so along the shortest path from the entry,
// which is tried first.

// maxPathTries is how often a binding is tried before its first round. One that is asked about more is worth solving.
const maxPathTries = 2

// jump looks for a path from n at the expense of an instance's credit. It returns unknown if it cannot tell.
func (u *untilSolver) jump(f *Formula, in *instance, n Node, env Env) verdict {
	if in.credit <= 0 || !u.graph.hasBlocksFor(n) {
		return unknown
	}
	if f.op == ES {
		holds, steps := u.holdsOnShortestPath(f, n, env, math.MaxInt)
		in.credit -= int32(steps)
		if holds {
			return yes
		}
	}
	base := u.supports.base()
	defer u.supports.popTo(base)
	tree := u.graph.treeFor(f, n, nil)
	if tree == nil || !u.supports.pushOperands(f, env, 0) {
		return unknown
	}
	lists := u.supports.lists[base:]
	v, steps := u.lists.search(tree, lists, n, int(in.credit)/2, func(m Node) verdict { return u.eval.status(f, m, env) })
	in.credit -= int32(steps)
	if v != unknown {
		u.supports.watchLists(lists, u.track.Watch)
		u.track.watchPaths(f)
	}
	return v
}

// holdsOnShortestPath reports whether an ES succeeds along the shortest path to n, which the entry reaches. False says
// nothing. It does not try if the support of the invariant has more than most nodes.
func (u *untilSolver) holdsOnShortestPath(f *Formula, n Node, env Env, most int) (holds bool, steps int) {
	if u.graph.blocks == nil || !f.invariant().labelOnly || !f.goal().labelOnly {
		return false, 0
	}
	outer, base := u.track.current, u.supports.base()
	u.track.current = noCell // nothing is watched until there is an answer
	goal := noNode
	if u.supports.pushIf(true, f.invariant(), env, 0) && u.supports.sizeFrom(base) <= most &&
		u.supports.pushIf(false, f.goal(), env, 0) {
		steps, _ = u.lists.scanShortest(u.supports.lists[base:], n, func(m Node) bool {
			v := u.eval.status(f, m, env)
			if v == yes {
				goal = m
			}
			return v != unknown
		})
	}
	u.supports.popTo(base)
	u.track.current = outer
	if goal != noNode && outer != noCell {
		u.track.watchPaths(f)
		u.supports.watch(f.invariant(), env, u.track.Watch)
		u.eval.holdsAt(f.goal(), goal, env) // again, to watch what it reads
	}
	return goal != noNode, steps
}
