package trans

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"transcheck/ctl/graph"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/region"
)

// `components(h, body, parts)` binds parts to the statements of a loop's body, grouped into the strongly connected
// components of their dependence graph, in an order that each dependence follows (Allen and Kennedy, "Automatic
// translation of Fortran programs to vector form", 1987). It holds if there are two or more.

func componentsPredicate() *predicate {
	p := computed(2, components, ir.MetaNode, ir.MetaBlock, ir.MetaBlock)
	p.assumes = depAssumes
	return p
}

// A bodyGraph is the dependence graph of a loop's statements. A long body has quadratically many dependences, and nearly
// all of them lie within one component. So the statements are first merged into units, by the cycles among some of the
// dependences. Only the pairs of references from different units are then tested.
type bodyGraph struct {
	*model
	head       *ir.Node
	statements []*region.Block
	place      map[*ir.Node]int // the index of each node's statement
	private    map[*ir.Var]bool
	cycle      Explanation // the first thing found that joins a statement to an earlier one

	edges     [][2]int32       // between statements, until the units are settled
	edgesSeen int              // by the last findCycles
	unit      []int            // by statement
	before    []*bitset.BitSet // for each unit, those that must run before it, itself included
}

// longBody is the number of nodes from which the dependences between near references are sought first. Only a
// test changes it.
var longBody = 64

// A partition is the last answer of `components`, which the checker asks for once to bind it and again to test it.
type partition struct {
	head    *ir.Node
	body    *region.Block
	version int
	parts   []any
	err     error
}

func components(q question) ([]any, error) {
	regions := q.regions()
	head := q.node(0)
	body := q.value(1).(*region.Block)
	last := &q.partition
	if last.head != head || last.version != q.version || !last.body.Equal(body) {
		g := &bodyGraph{model: q.model, head: head, statements: regions.Statements(body)}
		parts, err := g.split()
		*last = partition{head, body, q.version, parts, err}
	}
	return last.parts, last.err
}

func (g *bodyGraph) split() ([]any, error) {
	if slices.ContainsFunc(g.statements, func(b *region.Block) bool { return b.Parts != nil }) {
		return nil, errors.New("the block is already made of components")
	}
	size := len(g.statements)
	if size < 2 {
		return nil, errors.New("the body is a single statement")
	}
	g.place = map[*ir.Node]int{}
	for at, statement := range g.statements {
		for _, n := range statement.Nodes {
			g.place[n] = at
		}
	}
	g.joinPrivates()
	isLong := len(g.place) >= longBody
	if isLong {
		g.addDependences(depend.Query{Near: 1, From: g.inBody, To: g.inBody})
		g.findCycles()
		g.addBetweenUnits(true, widerNear)
	}
	g.makeUnits()
	g.addBetweenUnits(isLong, 0)
	g.joinSkips()
	parts := g.parts()
	if len(parts) == 1 {
		const headline = "the whole body lies on one cycle of dependences, which this one closes:"
		g.cycle.Details = append([]string{headline}, g.cycle.Details...)
		return nil, explained{g.cycle}
	}
	return []any{region.Join(parts)}, nil
}

func (g *bodyGraph) inBody(n *ir.Node) bool {
	_, ok := g.place[n]
	return ok
}

// findCycles puts the statements on each cycle of the edges so far into one unit. It returns the units in topological
// order, and the predecessors of each statement.
func (g *bodyGraph) findCycles() (units [][]int32, pred graph.Adjacency) {
	size := len(g.statements)
	succ, all := graph.FromEdges(size, g.edges), make([]int32, size)
	pred = succ.Reversed()
	for at := range all {
		all[at] = int32(at)
	}
	units = graph.Components(graph.ReversePostorder(succ, all...), size, func(at int32, visit func(int32)) {
		for _, from := range pred.Of(at) {
			visit(from)
		}
	})
	g.unit = make([]int, size)
	for u, statements := range units {
		for _, at := range statements {
			g.unit[at] = u
		}
	}
	g.edgesSeen = len(g.edges)
	g.checker.Spend(size + len(g.edges))
	return units, pred
}

// makeUnits settles the units, and closes the edges between them under transitivity.
func (g *bodyGraph) makeUnits() {
	units, pred := g.findCycles()
	g.checker.Spend((len(units) + len(g.edges)) * (1 + len(units)/256))
	for u, statements := range units {
		g.before = append(g.before, bitset.New(uint(len(units))).Set(uint(u)))
		for _, at := range statements {
			for _, from := range pred.Of(at) {
				if !g.precedes(int(from), int(at)) {
					g.before[u].InPlaceUnion(g.before[g.unit[from]])
				}
			}
		}
	}
}

// widerNear is the depend.Query.Near of the second try, which most statements outside the large units need to join one.
const widerNear = 16

// addBetweenUnits adds the dependences between units, all of them if near is 0. In a long body, each large
// unit has a query of its own, so that the pairs within it are not even listed.
func (g *bodyGraph) addBetweenUnits(isLong bool, near int) {
	sizes, unit := make([]int, slices.Max(g.unit)+1), g.unit
	for at, u := range unit {
		sizes[u] += len(g.statements[at].Nodes)
	}
	isLarge := func(u int) bool { return isLong && sizes[u] > len(g.place)/8 }
	inUnits := func(keep func(u int) bool) func(*ir.Node) bool {
		return func(n *ir.Node) bool { return g.inBody(n) && keep(unit[g.place[n]]) }
	}
	g.addDependences(depend.Query{Near: near, From: inUnits(func(u int) bool { return !isLarge(u) }), To: g.inBody})
	for large := range sizes {
		if isLarge(large) {
			g.addDependences(depend.Query{
				Near: near,
				From: inUnits(func(u int) bool { return u == large }), To: inUnits(func(u int) bool { return u != large }),
			})
		}
	}
}

// precedes reports whether one statement is known to have to run before another.
func (g *bodyGraph) precedes(from, to int) bool {
	if g.before == nil {
		return from == to || g.unit != nil && g.unit[from] == g.unit[to]
	}
	return g.before[g.unit[to]].Test(uint(g.unit[from]))
}

// add records that one statement must run before another.
func (g *bodyGraph) add(from, to int) {
	switch {
	case g.precedes(from, to):
	case g.before == nil:
		g.edges = append(g.edges, [2]int32{int32(from), int32(to)})
		if len(g.edges) > g.edgesSeen+(g.edgesSeen+len(g.statements))/8 { // so that known cycles spare further tests
			g.findCycles()
		}
	default:
		g.checker.Spend(len(g.before))
		for _, before := range g.before {
			if before.Test(uint(g.unit[to])) {
				before.InPlaceUnion(g.before[g.unit[from]])
			}
		}
	}
}

// join puts two statements into one component.
func (g *bodyGraph) join(a, b int) {
	g.add(a, b)
	g.add(b, a)
}

// joinPrivates keeps together the statements that pass each other a value in a variable which every iteration sets
// anew. Those that merely reuse its name stay free.
func (g *bodyGraph) joinPrivates() {
	private := map[*ir.Var]bool{}
	g.private = private
	for _, statement := range g.statements {
		for _, n := range statement.Nodes {
			v := effects.Def(n.Stmt)
			if _, seen := private[v]; v != nil && !seen {
				private[v] = !g.isLive(v, g.head)
				if private[v] {
					g.joinUses(v)
				}
			}
		}
	}
}

// mayAccess returns in order the indices of some statements, among them all that access v.
func (g *bodyGraph) mayAccess(v *ir.Var) (indices []int) {
	lists := g.index.appendAccesses(g.index.appendAccesses(nil, v, targets), v, operands)
	for _, list := range lists {
		if len(list.Nodes) > len(g.place) { // the function's list is longer than the body
			indices = slices.Collect(maps.Values(g.place))
			break
		}
		for _, id := range list.Nodes {
			if at, ok := g.place[g.fn.Nodes[id]]; ok {
				indices = append(indices, at)
			}
		}
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

func (g *bodyGraph) joinUses(v *ir.Var) {
	aliases, last := g.index.aliases(), -1
	accesses := func(n *ir.Node) bool { return aliases.MayDef(n.Stmt, v) || aliases.Uses(n.Stmt, v) }
	for _, at := range g.mayAccess(v) {
		statement := g.statements[at]
		g.checker.Spend(len(statement.Nodes))
		if !slices.ContainsFunc(statement.Nodes, accesses) {
			continue
		}
		// A store does not make an array live, but whether it faults depends on which `var` ran last.
		if last >= 0 && (v.Type.Kind == ir.Array || g.isLive(v, statement.Entry)) {
			g.join(last, at)
			if g.cycle.Details == nil {
				g.cycle.Path = []*ir.Node{g.statements[last].Nodes[0], statement.Nodes[0]}
				g.cycle.Details = []string{fmt.Sprintf(
					"%s carries a value from line %d to line %d, and the next iteration overwrites it",
					v.Name, g.cycle.Path[0].Line, g.cycle.Path[1].Line)}
			}
		}
		last = at
	}
}

// addDependences adds those that fit a query, which says where their ends lie.
func (g *bodyGraph) addDependences(query depend.Query) {
	place, private, inBody := g.place, g.private, g.inBody
	query.Levels, query.Guarded = []depend.Level{{Loop: g.head, Dirs: depend.Less | depend.Equal}}, true
	query.Pair = func(from, to *ir.Node) bool {
		g.checker.Spend(1)
		return !g.precedes(place[from], place[to])
	}
	for d := range g.loops.dependences(g.head).All(query) {
		from, to := place[d.From], place[d.To]
		switch {
		case !inBody(d.From) || !inBody(d.To): // the loop itself is in doubt
			from, to = len(g.statements)-1, 0
			for at := range from {
				g.join(at, at+1)
			}
		case private[d.Var] && g.endsPointers(d):
		case private[d.Var] && (d.Medium == depend.Scalar || d.Var.Type.Kind != ir.Pointer): // not what it leads to
			continue
		}
		g.add(from, to)
		if from > to && g.cycle.Dependence == nil {
			g.cycle = Explanation{Details: d.Explain(), Dependence: d}
		}
	}
}

// endsPointers reports whether one end of a dependence declares its variable anew, and a pointer may lead to the old one.
func (g *bodyGraph) endsPointers(d *depend.Dependence) bool {
	return g.index.aliases().Addressed(d.Var) && (effects.Renews(d.From.Stmt) || effects.Renews(d.To.Stmt))
}

// joinSkips keeps a `skip` from getting a loop to itself.
func (g *bodyGraph) joinSkips() {
	for at, statement := range g.statements {
		if len(statement.Nodes) == 1 && statement.Nodes[0].Kind == ir.Skip {
			g.join(at, max(at-1, 1-at)) // the one before it, or for the first the one after
		}
	}
}

// parts returns the components. Each comes as early as its last predecessor in the text allows.
func (g *bodyGraph) parts() (parts []*region.Block) {
	type component struct {
		last, count int // of its predecessors, its own statements included
		statements  []*region.Block
	}
	lasts, sizes := make([]int, len(g.before)), make([]int, len(g.before))
	for at, u := range g.unit {
		lasts[u] = at
		sizes[u]++
	}
	var all []*component
	of := make([]*component, len(g.before))
	for at, u := range g.unit {
		if of[u] == nil {
			made := &component{}
			for other := range g.before[u].EachSet() {
				made.last = max(made.last, lasts[other])
				made.count += sizes[other]
				if g.before[other].Test(uint(u)) {
					of[other] = made
				}
			}
			g.checker.Spend(made.count)
			all = append(all, made)
		}
		of[u].statements = append(of[u].statements, g.statements[at])
	}
	slices.SortStableFunc(all, func(a, b *component) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.count, b.count))
	})
	for _, c := range all {
		parts = append(parts, region.Join(c.statements))
	}
	return parts
}
