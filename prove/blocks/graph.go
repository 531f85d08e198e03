package blocks

// This file lays out a pattern or a replacement as a graph, as package region would for a real match. An `each` is a loop
// over its counter, so one graph serves every number of copies. Each loop also counts its trips, in a ghost variable that
// only the relation reads.

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

// A kind is what a node does.
type kind uint8

const (
	pass   kind = iota // nothing, but expr, if any, is true here or the rule would not have matched
	assign             // target := expr
	test               // takes next[0] if expr holds, else next[1]
	kill               // target is dead here
	action             // stmt: a block, or a statement that the two sides must run together
	exit
)

// A node is a place in a graph.
type node struct {
	kind   kind
	stmt   *syntax.Stmt
	target *ir.Var
	expr   *ir.Expr
	next   [2]*node
	loops  []*loop // those that it is inside, outermost first
	heads  *loop   // the loop whose test it is, or nil
	closes *loop   // the loop whose back edge leaves it, or nil
	name   string  // of an action, an exit or a loop's test, in a proof
}

// A loop is a `for`, a `while` or an `each`.
type loop struct {
	stmt  *syntax.Stmt
	trips *ir.Var
	// Of a `for` or an `each`: what it adds to the index, and where that starts and ends.
	step, first, last *ir.Expr
}

// A graph is one side of a rule.
type graph struct {
	entry *node
	nodes []*node // in the order of the text
	loops []*loop
	swaps [][2]*ir.Var // the blocks of the pattern that stand here in the other order
}

// A builder lays out one side, from its end backwards.
type builder struct {
	graph     *graph
	facts     *facts.Facts
	rule      *syntax.Case
	variant   variant
	isPattern bool
	exits     map[string]*node
	loops     []*loop
	err       error
}

func (p *prover) layOut(v variant) (graphs [2]*graph, err error) {
	a := p.rule.Actions[0]
	for side, list := range [...][]*syntax.Stmt{a.Old, a.New} {
		b := &builder{graph: &graph{}, facts: p.facts, rule: p.rule, variant: v, isPattern: side == old, exits: map[string]*node{}}
		first := b.sequence(list, b.exit(theEnd))
		b.graph.entry = b.add(node{kind: pass, name: "the start"}, first)
		if b.err != nil {
			return graphs, b.err
		}
		slices.Reverse(b.graph.nodes)
		b.graph.numberCopies()
		graphs[side] = b.graph
	}
	return graphs, nil
}

const (
	theEnd    = "the end"
	theReturn = "the function's exit"
)

func (b *builder) refuse(what fmt.Stringer) {
	b.err = fmt.Errorf("a proof by bisimulation does not cover `%s`", what)
}

func (b *builder) add(n node, next ...*node) *node {
	copy(n.next[:], next)
	n.loops = b.loops
	b.graph.nodes = append(b.graph.nodes, &n)
	return &n
}

func (b *builder) exit(name string) *node {
	if b.exits[name] == nil {
		b.exits[name] = &node{kind: exit, name: name}
	}
	return b.exits[name]
}

func (b *builder) sequence(list []*syntax.Stmt, next *node) *node {
	if b.isPattern {
		list = b.reordered(list)
	}
	for _, s := range slices.Backward(list) {
		if b.isPattern {
			for _, x := range b.facts.DeadVariables(s) {
				next = b.add(node{kind: kill, target: x}, next)
			}
		}
		next = b.statement(s, next)
	}
	return next
}

// reordered returns some statements of the pattern, with neighbouring blocks in the replacement's order where they commute.
func (b *builder) reordered(list []*syntax.Stmt) []*syntax.Stmt {
	var order []*ir.Var
	eachStatement(b.rule.Actions[0].New, func(s *syntax.Stmt) { order = append(order, s.Var) })
	isMovable := func(s *syntax.Stmt) bool {
		return s.Form == syntax.Named && slices.Contains(order, s.Var) && len(b.facts.DeadVariables(s)) == 0
	}
	list = slices.Clone(list)
	for sorted := 1; sorted < len(list); sorted++ {
		for i := sorted; i > 0 && isMovable(list[i-1]) && isMovable(list[i]); i-- {
			first, second := list[i-1], list[i]
			isInOrder := slices.Index(order, first.Var) <= slices.Index(order, second.Var)
			if isInOrder || !b.facts.Commute(b.rule, b.facts.First(first), b.facts.First(second)) {
				break
			}
			list[i-1], list[i] = second, first
			b.graph.swaps = append(b.graph.swaps, [2]*ir.Var{first.Var, second.Var})
		}
	}
	return list
}

func (b *builder) statement(s *syntax.Stmt, next *node) *node {
	switch s.Form {
	case syntax.Simple:
		return b.simple(s, next)
	case syntax.Named:
		for _, sub := range s.Substitutions {
			if sub.Var.Meta == ir.MetaExpr {
				b.refuse(s)
			}
			b.check(sub.With)
		}
		return b.add(node{kind: action, stmt: s, name: "`" + s.String() + "`"}, next)
	case syntax.If:
		otherwise := b.sequence(s.Else, next)
		return b.add(node{kind: test, expr: b.check(s.Stmt.Src)}, b.sequence(s.Body, next), otherwise)
	case syntax.While:
		return b.loop(&loop{stmt: s}, b.check(s.Stmt.Src), next)
	case syntax.For:
		return b.forLoop(s, next)
	}
	if s.Of != nil || !b.facts.IsConstant(s.From) || !b.facts.IsConstant(s.To) {
		b.refuse(s)
		return next
	}
	l := &loop{stmt: s, step: ir.IntConst(1), first: b.check(s.From), last: b.check(s.To)}
	return b.add(node{kind: assign, target: s.Var, expr: s.From}, b.loop(l, binary(ir.OpLe, s.Var.Ref, s.To), next))
}

func (b *builder) simple(s *syntax.Stmt, next *node) *node {
	switch dst, src := s.Stmt.Dst, s.Stmt.Src; {
	case s.Stmt.Kind == ir.Skip:
		return next
	case s.Stmt.Kind == ir.Cond:
		return b.add(node{kind: test, expr: b.check(src)}, b.exit("the `then` edge"), b.exit("the `else` edge"))
	case s.Stmt.Kind == ir.Assign && isVariable(dst) && !isWildcard(src):
		next = b.add(node{kind: assign, stmt: s, target: dst.Var, expr: b.check(src)}, next)
		return b.add(node{kind: pass, stmt: s, name: "`" + s.String() + "`"}, next) // where the sides may wait for each other
	case s.Stmt.Kind == ir.Return:
		next = b.exit(theReturn)
	}
	for _, e := range operandsOf(s.Stmt) {
		b.check(e)
		if b.isPattern && (s.Stmt.Kind == ir.Write || s.Stmt.Kind == ir.Call) && isNegative(e) { // -1 also fits the greatest u64
			b.refuse(s)
		}
	}
	if s.Stmt.Kind == ir.Declare || s.Stmt.Kind == ir.New || s.Stmt.Any(isUncovered) || s.Stmt.Any(isWildcard) {
		b.refuse(s)
	}
	return b.add(node{kind: action, stmt: s, name: "`" + s.String() + "`"}, next)
}

func (b *builder) forLoop(s *syntax.Stmt, next *node) *node {
	later, within := ir.OpMax, ir.OpLe
	if s.Down || s.Signed && b.variant.falls(s.Step) {
		later, within = ir.OpMin, ir.OpGe
	}
	l := &loop{stmt: s, step: ir.IntConst(1)}
	l.first = b.bound(s.From, later, s.AlsoFrom)
	l.last = b.bound(s.To, later.Dual(), s.AlsoTo)
	var valid *ir.Expr
	if s.Step != nil {
		l.step = b.check(s.Step)
		valid = validStep(s)
	}
	if s.Down {
		l.step = binary(ir.OpSub, ir.IntConst(0), l.step)
	}
	if !isVariable(s.Var.Ref) || !b.facts.IsConstant(l.step) || b.mentionsCounter(l.step) {
		b.refuse(s)
		return next
	}
	start := b.add(node{kind: assign, target: s.Var, expr: l.first}, b.loop(l, binary(within, s.Var.Ref, l.last), next))
	return b.add(node{kind: pass, expr: valid}, start)
}

// mentionsCounter reports whether e differs among the copies that an `each` makes.
func (b *builder) mentionsCounter(e *ir.Expr) bool {
	return slices.ContainsFunc(b.loops, func(l *loop) bool { return l.stmt.Form == syntax.Copies && e.Mentions(l.stmt.Var) })
}

// validStep returns what is true of the step of a `for` wherever the loop is matched or built.
func validStep(s *syntax.Stmt) *ir.Expr {
	if s.Signed {
		return binary(ir.OpNe, s.Step, ir.IntConst(0))
	}
	return binary(ir.OpGt, s.Step, ir.IntConst(0))
}

// bound returns a bound, or if there is also a second one, their min or max.
func (b *builder) bound(e *ir.Expr, op ir.Op, also *ir.Expr) *ir.Expr {
	if also == nil {
		return b.check(e)
	}
	return b.check(binary(op, e, also))
}

// loop lays out a loop but for the start of its index.
func (b *builder) loop(l *loop, condition *ir.Expr, next *node) *node {
	header := *l.stmt
	header.Head = nil
	name, _, _ := strings.Cut(header.String(), " {")
	l.trips = ir.NewVar("trips("+name+")", ir.IntType, 0)
	if l.step != nil {
		l.trips.Name = "trips(" + l.stmt.Var.Name + ")"
	}
	b.graph.loops = slices.Insert(b.graph.loops, 0, l)

	outer := b.loops
	b.loops = append(slices.Clip(outer), l)
	back := b.add(node{kind: assign, target: l.trips, expr: binary(ir.OpAdd, l.trips.Ref, ir.IntConst(1)), closes: l})
	step := back
	if l.step != nil {
		step = b.add(node{kind: assign, target: l.stmt.Var, expr: binary(ir.OpAdd, l.stmt.Var.Ref, l.step)}, back)
	}
	head := node{kind: test, expr: condition, heads: l, name: "the test of `" + name + "`"}
	back.next[0] = b.add(head, b.sequence(l.stmt.Body, step), next)
	b.loops = outer
	return b.add(node{kind: assign, target: l.trips, expr: ir.IntConst(0)}, back.next[0])
}

// check returns e, and refuses it if the model has no meaning for it.
func (b *builder) check(e *ir.Expr) *ir.Expr {
	// A pattern's literals fit those of any integer type, so arithmetic on them alone may wrap.
	isUntyped := func(part *ir.Expr) bool { return b.isPattern && len(part.Args) > 0 && isLiteral(part) }
	if e.Any(isUncovered) || e.Any(isUntyped) {
		b.refuse(e)
	}
	return nameWildcards(e)
}

// numberCopies tells apart the places that have one name.
func (g *graph) numberCopies() {
	byName := map[string][]*node{}
	for _, n := range g.nodes {
		byName[n.name] = append(byName[n.name], n)
	}
	for name, copies := range byName {
		for i := 0; i < len(copies) && len(copies) > 1 && name != ""; i++ {
			copies[i].name = fmt.Sprintf("%s (copy %d)", name, i+1)
		}
	}
}
