package ctl

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	letters = 3
	colours = 2
)

const (
	letterSort = ValueSort
	nodeSort   = NodeSort
)

// A toy is a graph whose nodes carry, in each colour, a set of letters. Values are ints.
type toy struct {
	succs   [][]Arc
	labels  [][colours][letters]bool
	removed []bool
	lists   [colours][letters][]Node // of the nodes that have or had each letter
}

func (g *toy) Len() int                      { return len(g.succs) }
func (g *toy) Has(n Node) bool               { return !g.removed[n] }
func (g *toy) Entry() Node                   { return 0 }
func (g *toy) Succs(n Node, buf []Arc) []Arc { return append(buf, g.succs[n]...) }
func (g *toy) Key(value any) int32           { return int32(value.(int)) }
func (g *toy) NodeValue(n Node) any          { return int(n) }
func (g *toy) NodeOf(value any) Node         { return Node(value.(int)) }

func (g *toy) Preds(n Node, buf []Arc) []Arc {
	for from, arcs := range g.succs {
		for _, arc := range arcs {
			if arc.Node == n {
				buf = append(buf, Arc{Node(from), arc.Edge})
			}
		}
	}
	return buf
}

func (g *toy) Domain(sort int) (values []any) {
	if sort == letterSort {
		return []any{0, 1, 2}
	}
	for _, n := range g.nodes() {
		values = append(values, int(n))
	}
	return values
}

func (g *toy) nodes() (nodes []Node) {
	for n := range Node(g.Len()) {
		if g.Has(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (g *toy) add(rng *rand.Rand, arcs ...Arc) Node {
	g.succs, g.removed = append(g.succs, arcs), append(g.removed, false)
	g.labels = append(g.labels, randomLabel(rng))
	g.list(Node(g.Len()-1), [colours][letters]bool{})
	return Node(g.Len() - 1)
}

// list adds n to the lists of the letters that it has gained.
func (g *toy) list(n Node, old [colours][letters]bool) {
	for colour, has := range g.labels[n] {
		for letter := range letters {
			if has[letter] && !old[colour][letter] {
				g.lists[colour][letter] = append(g.lists[colour][letter], n)
			}
		}
	}
}

func labelsOf(colour, letter int) Topic { return Topic(100 + letters*colour + letter) }

func (g *toy) IsListed(labels Topic, n Node) bool {
	return g.labels[n][(labels-100)/letters][(labels-100)%letters]
}

func randomLabel(rng *rand.Rand) (label [colours][letters]bool) {
	for colour := range label {
		for letter := range letters {
			label[colour][letter] = rng.IntN(7) == 0
		}
	}
	return label
}

// randomToy has straight lines, forks, endless and irreducible loops, several sinks and unreachable nodes.
func randomToy(rng *rand.Rand) *toy {
	g, size := &toy{}, 2+rng.IntN(22)
	for n := range size - 1 {
		next, far := Node(n+1), Node(1+rng.IntN(size-1))
		switch roll := rng.IntN(20); {
		case roll < 5:
			g.add(rng, Arc{next, Then}, Arc{far, Else})
		case roll < 7:
			g.add(rng, Arc{far, Seq})
		case roll < 8:
			g.add(rng)
		default:
			g.add(rng, Arc{next, Seq})
		}
	}
	g.add(rng)
	return g
}

// plain holds where a node has a letter in a colour, and gives the planner no help.
type plain struct {
	colour int
	letter Var
}

func (p plain) Describe() Traits {
	return Traits{Vars: []Var{p.letter}, Key: fmt.Sprint("plain", p.colour)}
}

func (p plain) Holds(m Model, n Node, env Env) bool {
	return m.(*toy).labels[n][p.colour][env[p.letter.Slot].(int)]
}

// helpful is plain with an index and a way to bind.
type helpful struct{ plain }

func (p helpful) Describe() Traits {
	return Traits{Vars: []Var{p.letter}, Key: fmt.Sprint("helpful", p.colour), LabelOnly: true}
}

func (helpful) BindCost(uint64) Cost { return Local }

func (p helpful) Bind(m Model, n Node, env Env, out *Rows) {
	for letter, has := range m.(*toy).labels[n][p.colour] {
		if env[p.letter.Slot] = letter; has {
			out.Add(env)
		}
	}
}

func (p helpful) Support(m Model, env Env, buf []List) (lists []List, usual, ok bool) {
	for letter := range letters {
		if bound := env[p.letter.Slot]; bound != nil && bound != letter {
			continue
		}
		list := List{Topic: Topic(1 + letters*p.colour + letter), Labels: labelsOf(p.colour, letter), OnlyGrows: true}
		list.Nodes = m.(*toy).lists[p.colour][letter]
		buf = append(buf, list)
	}
	return buf, false, true
}

// A tree is a formula as a user writes it.
type tree struct {
	op      Op
	edge    Edge
	v       Var
	colour  int
	isPlain bool
	args    []*tree
}

func (t *tree) String() string { return fmt.Sprint("(", t.op, t.edge, t.v, t.colour, t.args, ")") }

func randomTree(rng *rand.Rand, scope []Var, depth int) *tree {
	sub := func() *tree { return randomTree(rng, scope, depth-1-rng.IntN(2)) }
	v := scope[rng.IntN(len(scope))]
	if depth <= 0 {
		leaf := &tree{op: Atom, v: v, colour: rng.IntN(colours), isPlain: rng.IntN(8) == 0}
		switch {
		case rng.IntN(10) == 0:
			leaf.op = []Op{True, False, atEntry}[rng.IntN(3)]
		case v.Sort == nodeSort:
			leaf.op = here
		}
		if rng.IntN(5) < 2 {
			return &tree{op: Not, args: []*tree{leaf}}
		}
		return leaf
	}
	t := &tree{op: Not + Op(rng.IntN(int(PrecededBy-Not)+1)), v: v, edge: []Edge{AnyEdge, AnyEdge, Seq, Then, Else}[rng.IntN(5)]}
	switch t.op {
	case Exists, Forall:
		t.v = Var{len(scope), rng.IntN(2)}
		if t.v.Sort == nodeSort && rng.IntN(2) == 0 {
			t.args = []*tree{{op: At, v: t.v, args: []*tree{sub()}}}
		} else {
			t.args = []*tree{randomTree(rng, append(slices.Clip(scope), t.v), depth-1)}
		}
	case And, Or, Implies, EU, AU, EW, AW, ES, AS, FollowedBy, PrecededBy:
		t.args = []*tree{sub(), sub()}
	default:
		t.args = []*tree{sub()}
	}
	if t.op == At && v.Sort != nodeSort {
		t.op = Not
	}
	return t
}

func (t *tree) lower(l *Logic) *Formula {
	return t.lowerWith(l, func(atom *tree) *Formula {
		if atom.isPlain {
			return l.Atom(plain{atom.colour, atom.v})
		}
		return l.Atom(helpful{plain{atom.colour, atom.v}})
	})
}

func (t *tree) lowerWith(l *Logic, lowerAtom func(*tree) *Formula) *Formula {
	var args []*Formula
	for _, arg := range t.args {
		args = append(args, arg.lowerWith(l, lowerAtom))
	}
	switch t.op {
	case True, False:
		return l.Const(t.op == True)
	case atEntry:
		return l.Entry()
	case here:
		return l.Here(t.v)
	case Atom:
		return lowerAtom(t)
	case At:
		return l.At(args[0], t.v)
	case Exists, Forall:
		return l.Quantify(t.op, t.v, args[0])
	case EX, AX, EY, AY:
		return l.Next(t.op, t.edge, args[0])
	}
	return l.Make(t.op, args...)
}

// naive gives formulas their textbook meaning, by plain fixed points over sets of nodes.
type naive struct {
	*toy
	future, past [][]Arc
	reached      uint64
}

func newNaive(g *toy) *naive {
	m := &naive{toy: g, future: slices.Clone(g.succs), past: make([][]Arc, g.Len()), reached: 1}
	for range g.Len() {
		for n, arcs := range g.succs {
			for _, arc := range arcs {
				m.reached |= m.reached >> n & 1 << arc.Node
			}
		}
	}
	for n, arcs := range g.succs {
		if len(arcs) == 0 {
			m.future[n] = []Arc{{Node(n), Seq}}
		}
		for _, arc := range arcs {
			if m.reached>>n&1 != 0 {
				m.past[arc.Node] = append(m.past[arc.Node], Arc{Node(n), arc.Edge})
			}
		}
	}
	return m
}

func some(edges [][]Arc, kinds Edge, set uint64) (found uint64) {
	for n, arcs := range edges {
		for _, arc := range arcs {
			if arc.Edge&kinds != 0 {
				found |= set >> arc.Node & 1 << n
			}
		}
	}
	return found
}

func every(edges [][]Arc, kinds Edge, set uint64) uint64 { return ^some(edges, kinds, ^set) }

// fix iterates `q or (p and next)` from a start: nothing for the least solution, everything for the greatest.
func fix(start, p, q uint64, next func([][]Arc, Edge, uint64) uint64, edges [][]Arc) uint64 {
	for {
		then := q | p&next(edges, AnyEdge, start)
		if then == start {
			return then
		}
		start = then
	}
}

func (m *naive) eval(t *tree, env Env) uint64 {
	const all = ^uint64(0)
	if t.op == Exists || t.op == Forall {
		anyOf, allOf := uint64(0), all
		for _, value := range m.Domain(t.v.Sort) {
			set := m.eval(t.args[0], append(slices.Clone(env[:t.v.Slot]), value))
			anyOf, allOf = anyOf|set, allOf&set
		}
		return map[Op]uint64{Exists: anyOf, Forall: allOf}[t.op]
	}
	var p, q uint64
	if len(t.args) > 0 {
		p = m.eval(t.args[0], env)
	}
	if len(t.args) > 1 {
		q = m.eval(t.args[1], env)
	}
	since := func(p, q uint64) uint64 { return fix(0, p, q&m.reached, some, m.past) }
	alwaysSince := func(p, q uint64) uint64 { return fix(all, p&^1, q|^m.reached, every, m.past) }
	switch t.op {
	case Atom:
		for _, n := range m.nodes() {
			if m.labels[n][t.colour][env[t.v.Slot].(int)] {
				p |= 1 << n
			}
		}
		return p
	case here:
		return 1 << env[t.v.Slot].(int)
	case At:
		return -(p >> env[t.v.Slot].(int) & 1)
	}
	return map[Op]func() uint64{
		True: func() uint64 { return all }, False: func() uint64 { return 0 }, atEntry: func() uint64 { return 1 },
		Not: func() uint64 { return ^p }, And: func() uint64 { return p & q }, Or: func() uint64 { return p | q },
		Implies:    func() uint64 { return ^p | q },
		EX:         func() uint64 { return some(m.future, t.edge, p) },
		AX:         func() uint64 { return every(m.future, t.edge, p) },
		EY:         func() uint64 { return some(m.past, t.edge, p) },
		AY:         func() uint64 { return every(m.past, t.edge, p) },
		EU:         func() uint64 { return fix(0, p, q, some, m.future) },
		AU:         func() uint64 { return fix(0, p, q, every, m.future) },
		EW:         func() uint64 { return fix(all, p, q, some, m.future) },
		AW:         func() uint64 { return fix(all, p, q, every, m.future) },
		EF:         func() uint64 { return fix(0, all, p, some, m.future) },
		AF:         func() uint64 { return fix(0, all, p, every, m.future) },
		EG:         func() uint64 { return fix(all, p, 0, some, m.future) },
		AG:         func() uint64 { return fix(all, p, 0, every, m.future) },
		ES:         func() uint64 { return since(p, q) },
		AS:         func() uint64 { return alwaysSince(p, q) },
		EO:         func() uint64 { return since(all, p) },
		AO:         func() uint64 { return alwaysSince(all, p) },
		EH:         func() uint64 { return since(p, p&1) },
		AH:         func() uint64 { return ^since(all, ^p) },
		FollowedBy: func() uint64 { return some(m.past, AnyEdge, all) & every(m.past, AnyEdge, alwaysSince(q, p)) },
		PrecededBy: func() uint64 { return every(m.future, AnyEdge, fix(all, q, p, every, m.future)) },
	}[t.op]()
}
