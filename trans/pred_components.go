package trans

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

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

// A bodyGraph is the dependence graph of a loop's statements, closed under transitivity.
type bodyGraph struct {
	*model
	head       *ir.Node
	statements []*region.Block
	before     []*bitset.BitSet // for each statement, those that must run before it, itself included
	cycle      Explanation      // the first thing found that joins a statement to an earlier one
}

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
	g.checker.Spend(size * size)
	for at := range uint(size) {
		g.before = append(g.before, bitset.New(uint(size)).Set(at))
	}
	g.addDependences(g.joinPrivates())
	g.joinSkips()
	parts := g.parts()
	if len(parts) == 1 {
		const headline = "the whole body lies on one cycle of dependences, which this one closes:"
		g.cycle.Details = append([]string{headline}, g.cycle.Details...)
		return nil, explained{g.cycle}
	}
	return []any{region.Join(parts)}, nil
}

func (g *bodyGraph) precedes(from, to int) bool { return g.before[to].Test(uint(from)) }

// add records that one statement must run before another.
func (g *bodyGraph) add(from, to int) {
	if g.precedes(from, to) {
		return
	}
	g.checker.Spend(len(g.before))
	for at := range g.before {
		if g.precedes(to, at) {
			g.before[at].InPlaceUnion(g.before[from])
		}
	}
}

// join puts two statements into one component.
func (g *bodyGraph) join(a, b int) {
	g.add(a, b)
	g.add(b, a)
}

// joinPrivates keeps together the statements that pass each other a value in a variable which every iteration sets
// anew. Those that merely reuse its name stay free. It returns such variables.
func (g *bodyGraph) joinPrivates() map[*ir.Var]bool {
	private := map[*ir.Var]bool{}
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
	return private
}

func (g *bodyGraph) joinUses(v *ir.Var) {
	aliases, last := g.index.aliases(), -1
	accesses := func(n *ir.Node) bool { return aliases.MayDef(n.Stmt, v) || aliases.Uses(n.Stmt, v) }
	for at, statement := range g.statements {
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

func (g *bodyGraph) addDependences(private map[*ir.Var]bool) {
	place := map[*ir.Node]int{}
	for at, statement := range g.statements {
		for _, n := range statement.Nodes {
			place[n] = at
		}
	}
	inBody := func(n *ir.Node) bool { _, ok := place[n]; return ok }
	query := depend.Query{
		Levels: []depend.Level{{Loop: g.head, Dirs: depend.Less | depend.Equal}}, From: inBody, To: inBody, Guarded: true,
		Pair: func(from, to *ir.Node) bool { g.checker.Spend(1); return !g.precedes(place[from], place[to]) },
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
		last, count uint // of its predecessors, its own statements included
		statements  []*region.Block
	}
	var all []*component
	of := make([]*component, len(g.statements))
	for at, statement := range g.statements {
		first := 0
		for !g.precedes(first, at) || !g.precedes(at, first) {
			first++
		}
		if first == at {
			last, _ := g.before[at].PreviousSet(uint(len(of) - 1))
			of[at] = &component{last: last, count: g.before[at].Count()}
			all = append(all, of[at])
		}
		of[first].statements = append(of[first].statements, statement)
	}
	slices.SortStableFunc(all, func(a, b *component) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.count, b.count))
	})
	for _, c := range all {
		parts = append(parts, region.Join(c.statements))
	}
	return parts
}
