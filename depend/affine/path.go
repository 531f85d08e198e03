package affine

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
)

// Each node has a path condition: what must hold for control to get there. One pass in the forest's order builds them
// all from the edges alone, as a tree of steps. A step becomes linear constraints only when a question needs it.
// Where the exact condition would be too large, the step is unknown: it allows everything, and is marked inexact.

// Limits on how the paths into one node are kept apart.
const (
	maxOptions = 8
	maxLength  = 64 // of the part of a path that is looked at
)

// A path says when control gets somewhere, as one more step than its parent. Where the two arms of an `if` meet
// again, the path is again that of the `if`, so a path is as long as the nesting and not as the function.
type path struct {
	kind    pathKind
	parent  *path
	length  int
	loop    *loopnest.Loop // the innermost loop that the step lies in, or the root
	node    *ir.Node       // the condition of a branch; for other kinds, the cause of their being inexact, or nil
	holds   bool           // the branch is the `then` edge
	fork    *fork          // of a branch, or of one of a loop's several exits
	options []*path        // of a union; each extends the parent
}

type pathKind uint8

const (
	start       pathKind = iota
	branch               // an edge of a condition
	inside               // some iteration of the loop
	union                // any of the options
	unknownStep          // a step about which nothing is known
)

// A fork is a place from which several paths go on. When all of them meet, it is as if it had not been there.
type fork struct {
	from *path
	ways int // how many go on from it
	met  int // how many of them lead to the node at
	at   *ir.Node
}

// paths holds what the edges alone say.
type paths struct {
	forest  *loopnest.Forest
	byPlace []*path
	loops   []loopEdges // by Loop.Index
}

type loopEdges struct {
	entry          *path    // the path just before the loop
	exits          int      // how many edges leave it
	exit, lastExit *ir.Node // the sources of the first and the last of those
	fork           fork
}

func (ps *paths) of(n *ir.Node) *path { return ps.byPlace[ps.forest.Place(n)] }

func (p *path) extend(step path) *path {
	step.parent, step.length = p, p.length+1
	step.loop = cmp.Or(step.loop, p.loop)
	return &step
}

func newPaths(forest *loopnest.Forest) *paths {
	nodes := forest.Root.Nodes
	ps := &paths{forest: forest, byPlace: make([]*path, len(nodes)), loops: make([]loopEdges, len(forest.Loops))}
	closesCycle := ps.surveyEdges()
	// Until a node's turn comes, byPlace holds the path along its first incoming edge, and more those along the others.
	more := map[*ir.Node][]*path{}
	ps.byPlace[0] = &path{kind: start, loop: forest.Root}
	for at, n := range nodes {
		p := ps.byPlace[at]
		if closesCycle[n] {
			p = ps.unknownPathTo(n)
		} else if ways, ok := more[n]; ok {
			p = ps.meet(n, append(ways, p))
			delete(more, n)
		}
		if l := forest.Loop(n); l != nil {
			ps.loops[l.Index].entry, ps.loops[l.Index].fork.from = p, p
			p = p.extend(path{kind: inside, loop: l})
		}
		ps.byPlace[at] = p
		var split *fork
		if n.Kind == ir.Cond {
			split = &fork{from: p, ways: 2}
		}
		for slot, to := range n.Succs() {
			switch place := forest.Place(to); {
			case place <= at:
			case ps.byPlace[place] == nil:
				ps.byPlace[place] = ps.along(n, slot, split)
			default:
				more[to] = append(more[to], ps.along(n, slot, split))
			}
		}
	}
	return ps
}

// surveyEdges finds each loop's exits, and returns the nodes at which irreducible cycles close.
func (ps *paths) surveyEdges() (closesCycle map[*ir.Node]bool) {
	closesCycle = map[*ir.Node]bool{}
	for at, n := range ps.forest.Root.Nodes {
		for _, to := range n.Succs() {
			for l := ps.forest.Innermost(n); l != nil && !l.Contains(to); l = l.Parent {
				edges := &ps.loops[l.Index]
				edges.exits++
				edges.fork.ways++
				edges.exit = cmp.Or(edges.exit, n)
				edges.lastExit = n
			}
			if ps.forest.Place(to) <= at && !ps.forest.Dominates(to, n) {
				closesCycle[to] = true
			}
		}
	}
	return closesCycle
}

// outermostLeft returns the outermost loop that holds from and not to, or nil.
func (ps *paths) outermostLeft(from, to *ir.Node) (left *loopnest.Loop) {
	for l := ps.forest.Innermost(from); l != nil && !l.Contains(to); l = l.Parent {
		left = l
	}
	return left
}

// along returns the path that takes an edge of n.
func (ps *paths) along(n *ir.Node, slot int, split *fork) *path {
	if l := ps.outermostLeft(n, n.Succ[slot]); l != nil {
		edges := &ps.loops[l.Index]
		if edges.exits == 1 {
			return edges.entry
		}
		return edges.entry.extend(path{kind: unknownStep, node: n, fork: &edges.fork})
	}
	if split == nil {
		return ps.of(n)
	}
	return ps.of(n).extend(path{kind: branch, node: n, holds: slot == 0, fork: split})
}

// unknownPathTo returns a path to n that says only that its dominator has run.
func (ps *paths) unknownPathTo(n *ir.Node) *path {
	up := ps.forest.Idom(n)
	p := ps.of(up)
	if l := ps.outermostLeft(up, n); l != nil {
		p = ps.loops[l.Index].entry
	}
	return p.extend(path{kind: unknownStep, node: up})
}

// meet returns the path to n, given that along each edge into it. It opens unions into their options, and replaces
// the paths of a fork that are all there by the path before the fork. What remains is the options of the result.
func (ps *paths) meet(n *ir.Node, ways []*path) *path {
	for k := 0; k < len(ways); k++ {
		switch p := ways[k]; {
		case p.kind == union:
			ways = append(ways, p.options...)
		case p.fork != nil:
			if p.fork.at != n {
				p.fork.at, p.fork.met = n, 0
			}
			p.fork.met++
			if p.fork.met == p.fork.ways {
				ways = append(ways, p.fork.from)
			}
		}
	}
	ways = slices.DeleteFunc(ways, func(p *path) bool {
		return p.kind == union || p.fork != nil && p.fork.met >= p.fork.ways
	})
	if len(ways) == 1 {
		return ways[0]
	}
	if len(ways) <= maxOptions {
		if common := commonStart(ways); common != nil {
			return common.extend(path{kind: union, options: ways})
		}
	}
	return ps.unknownPathTo(n)
}

// commonStart returns the longest path that all of them extend, or nil if that lies too far back.
func commonStart(ways []*path) *path {
	common, steps := ways[0], 0
	for _, p := range ways[1:] {
		for ; p != common; steps++ {
			switch {
			case steps > maxLength:
				return nil
			case p.length > common.length:
				p = p.parent
			default:
				common = common.parent
			}
		}
	}
	return common
}

// conditionOf returns what the last step of p adds to its parent. The step into a loop is left to [Trips].
func (v *Values) conditionOf(p *path) Condition {
	c, ok := v.conditions[p]
	if ok {
		return c
	}
	c = Condition{Inexact: TooComplex}
	if p.node != nil && p.node.Kind == ir.Cond {
		c.Inexact = p.node.Src
	}
	switch {
	case p.kind == branch && !v.changes.isMoved(p.node):
		c = v.Truth(p.node.Src, p.node, p.holds)
	case p.kind == start:
		v.conditions[p] = Condition{} // for the proofs that working it out may need
		c = v.assumed()
	case p.kind == union:
		v.recurse(func() {
			options := make([]Condition, len(p.options))
			for k, step := range p.options {
				for ; step != p.parent; step = step.parent {
					options[k] = options[k].and(v.conditionOf(step))
				}
			}
			c = either(options...)
		})
	}
	v.conditions[p] = c
	return c
}

// assumed returns what the user has promised of the function's inputs. A product is there both as it was written and
// multiplied out.
func (v *Values) assumed() (c Condition) {
	for _, e := range v.fn.Assumed {
		c = c.and(v.Truth(e, v.fn.Entry, true))
	}
	for _, f := range c.NonNeg {
		if p := v.expand(f, v.forest.Root); p.Valid() && !p.Equal(f) {
			c = c.and(nonNeg(p))
		}
	}
	return c
}
