package ctl

// A deepWalk searches depth first and records a verdict for each node that it leaves, so that all the walks of one
// binding together take linear time. It finds strongly connected components as it goes (Gabow, "Path-based depth-first
// search for strong and biconnected components", 2000). A component that it leaves without success has failed.
// When a path succeeds, so does every node that is still waiting, since each of them leads to that path.
//
// Where changes are tracked, each verdict has a cell that rests on those of the node's neighbours. So a change
// invalidates only the verdicts of the nodes that lead to it.
type deepWalk struct {
	memo  *memo
	nodes int // in the graph

	waiting []nodeCell // entered, and in no finished component
	roots   []int      // where each unfinished component starts in waiting
	todo    []nodeCell // nodes to enter, each with the cell of the node that led to it; and as ^n, nodes to leave
}

type nodeCell struct {
	node Node
	cell cellID
}

// walkDepthFirst returns unknown if the credit of in runs out.
func (u *untilSolver) walkDepthFirst(f *Formula, in *instance, n Node, env Env) verdict {
	outer := u.track.current
	defer func() { u.track.current = outer }()
	w := deepWalk{memo: in.memo(), nodes: u.model.Len(), todo: []nodeCell{{n, outer}}}
	for len(w.todo) > 0 {
		next := pop(&w.todo)
		if next.node < 0 {
			w.leave(^next.node)
			continue
		}
		u.track.current = next.cell
		v := u.known(in, next.node)
		if v == unknown {
			in.credit--
			if in.credit < 0 {
				return w.settle(0, unknown)
			}
			v = u.enter(&w, f, next.node, env)
		}
		if v == pending { // a cycle: its components become one
			index := w.memo.get(next.node).index()
			u.track.watchCell(w.waiting[index].cell)
			for w.roots[len(w.roots)-1] > index {
				pop(&w.roots)
			}
		}
		if v == yes || v == pending && f.op == EG {
			return w.settle(0, yes)
		}
	}
	return no
}

// enter returns the status of n and, if a path goes on from there, makes n wait for its neighbours.
func (u *untilSolver) enter(w *deepWalk, f *Formula, n Node, env Env) verdict {
	cell := u.track.newCell(ownedByAnswer, 0)
	u.track.watchCell(cell)
	u.track.current = cell
	u.track.WatchNode(n)
	if v := u.eval.status(f, n, env); v != unknown {
		w.memo.set(n, v.with(cell), w.nodes)
		return v
	}
	w.memo.set(n, pending.with(cellID(len(w.waiting))), w.nodes)
	w.roots = append(w.roots, len(w.waiting))
	w.waiting = append(w.waiting, nodeCell{n, cell})
	w.todo = append(w.todo, nodeCell{node: ^n})
	arcs := u.graph.push(n, f.direction)
	for _, arc := range arcs {
		w.todo = append(w.todo, nodeCell{arc.Node, cell})
	}
	u.graph.pop(arcs)
	return unknown
}

// leave finishes the component of n, if n is its root.
func (w *deepWalk) leave(n Node) {
	if index := w.memo.get(n).index(); w.roots[len(w.roots)-1] == index {
		pop(&w.roots)
		w.settle(index, no)
	}
}

// settle gives a verdict to the waiting nodes from an index on, and returns it.
func (w *deepWalk) settle(from int, v verdict) verdict {
	for _, waiting := range w.waiting[from:] {
		if v == unknown {
			waiting.cell = noCell
		}
		w.memo.set(waiting.node, v.with(waiting.cell), w.nodes)
	}
	w.waiting = w.waiting[:from]
	return v
}
