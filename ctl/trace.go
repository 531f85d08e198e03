package ctl

import "slices"

// A Trace is a path that shows why a formula has its value: an example of an E, a counterexample to an A.
type Trace struct {
	Nodes []Node // from where it starts, in the order in which the operators go; at least one
	Back  bool   // the path goes against the edges, at least in part
	Cycle bool   // the last node has occurred before, and the path goes round for ever
}

// A tracer builds a trace by descending through a formula. It asks the evaluator which way to go.
type tracer struct {
	Trace
	eval  *evaluator
	graph *topology
	env   Env
}

// trace is [Checker.Trace].
func trace(eval *evaluator, f *Formula, n Node, env Env) Trace {
	t := tracer{Trace{Nodes: []Node{n}}, eval, eval.graph, slices.Clone(env)}
	for f != nil {
		f = t.extend(f)
	}
	return t.Trace
}

// extend adds the steps for the operator of f, and returns the operand that is to be accounted for next.
func (t *tracer) extend(f *Formula) *Formula {
	n := t.Nodes[len(t.Nodes)-1]
	switch {
	case f.core != nil && f.op != Exists:
		return f.core
	case f.op == Not:
		return f.args[0]
	case f.op == And || f.op == Or:
		return t.decisiveOperand(f, n)
	case f.op == At && len(t.Nodes) == 1:
		t.Nodes[0] = t.eval.model.NodeOf(t.env[f.v.Slot])
		return f.args[0]
	case len(f.args) == 0 || f.op == At || !t.eval.holdsAt(f, n, t.env):
		return nil
	}
	switch f.op {
	case Exists:
		t.env[f.v.Slot] = t.eval.planner.witness(f, n, t.env)
		return f.args[0]
	case EX, EY:
		t.Nodes = append(t.Nodes, t.eval.neighbourWhere(f, n, t.env))
		t.Back = t.Back || f.op == EY
		return f.args[0]
	case EG:
		t.addCycle(f)
		return nil
	}
	t.Nodes = append(t.Nodes, t.shortest(f, n)...)
	t.Back = t.Back || f.op == ES
	return f.goal()
}

// decisiveOperand returns an operand that settles a junction, or where it takes all of them, the last and deepest.
func (t *tracer) decisiveOperand(f *Formula, n Node) *Formula {
	for _, arg := range f.args {
		if t.eval.holdsAt(arg, n, t.env) == (f.op == Or) {
			return arg
		}
	}
	return f.args[len(f.args)-1]
}

// shortest returns the nodes after n on a shortest path that makes an until true.
func (t *tracer) shortest(f *Formula, n Node) []Node {
	seen := t.graph.newSet()
	defer t.graph.sets.put(seen)
	seen.startTree(n)
	for at := 0; ; at++ {
		switch t.eval.status(f, seen.order[at], t.env) {
		case yes:
			seen.keepPathTo(at)
			return slices.Clone(seen.order[1:])
		case unknown:
			t.graph.addNeighbours(seen.order[at], f.direction, seen)
			seen.setParents(at)
		}
	}
}

// addCycle follows nodes at which an EG holds, and closes the cycle as soon as it can.
func (t *tracer) addCycle(f *Formula) {
	seen := t.graph.newSet()
	defer t.graph.sets.put(seen)
	for n := t.Nodes[len(t.Nodes)-1]; seen.add(n); t.Nodes = append(t.Nodes, n) {
		arcs, next := t.graph.push(n, future), noNode
		for _, arc := range arcs {
			if (next == noNode || seen.has(arc.Node)) && t.eval.holdsAt(f, arc.Node, t.env) {
				next = arc.Node
			}
		}
		t.graph.pop(arcs)
		n = next
	}
	t.Cycle = true
}
