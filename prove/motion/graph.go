package motion

import (
	"maps"
	"slices"

	"transcheck/ctl"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// This file turns formulas into logic about a graph of any size. A node is an integer, and each temporal formula is an
// unknown predicate of nodes. All that the solver learns of it is how it unfolds by one edge, at the two ends of the
// edge that a step takes. Every real graph satisfies that. What needs induction is left to the invariant and the lemmas.

// A graph is any function in which a match has been found, and one edge of a run through it.
type graph struct {
	*prover
	*smt.Terms
	whole environment // the match

	current, next *smt.Term // the node that the old run executes, and the one that it then comes to
	takesThen     *smt.Term // if that is a condition

	variables []*ir.Var // the leaves that stand for variables of the program
	temporary []*ir.Var // and for fresh ones
	defined   map[*ir.Var]*ir.Expr
	before    *state // of the old run

	axioms    []*smt.Term
	instances []instance
	seen      map[[2]any]bool
}

// An environment gives metavariables their values.
type environment struct {
	nodes    map[*ir.Var]*smt.Term // the quantified ones
	operands typing.Binding
}

// An instance is a formula with values for its quantified variables.
type instance struct {
	*formula
	environment
}

func (p *prover) newGraph(b typing.Binding) *graph {
	g := &graph{prover: p, Terms: p.terms, defined: map[*ir.Var]*ir.Expr{}, seen: map[[2]any]bool{}}
	g.whole.operands = maps.Clone(b)
	g.current, g.next, g.takesThen = g.Fun("current node", smt.Int), g.Fun("next node", smt.Int), g.Fun("takes then", smt.Bool)
	for _, v := range p.operands {
		switch leaf := b[v]; {
		case !typing.IsVariable(leaf):
		case p.fresh[v]:
			g.temporary = append(g.temporary, leaf.Var)
		default:
			g.variables = append(g.variables, leaf.Var)
		}
	}
	if p.other != nil {
		g.whole.operands[p.other] = typing.Leaf(ir.MetaVar, p.other.Name, ir.IntType)
	}
	g.before = g.anyState("old")
	return g
}

func (g *graph) node(v *ir.Var, env environment) *smt.Term {
	if n := env.nodes[v]; n != nil {
		return n
	}
	return g.Fun("node "+v.Name, smt.Int)
}

// is says that a node is the one that a metavariable of the match names.
func (g *graph) is(n *smt.Term, v *ir.Var) *smt.Term { return g.Eq(n, g.node(v, g.whole)) }

// hasKind says that the statement of a node is of one of some kinds.
func (g *graph) hasKind(n *smt.Term, kinds ...ir.StmtKind) *smt.Term {
	has := g.False
	for _, kind := range kinds {
		has = g.Or(has, g.Eq(g.Fun("kind", smt.Int, n), g.Int(int64(kind))))
	}
	return has
}

// successors returns the ends of the then and the else edge, or twice the end of the seq edge.
func (g *graph) successors(n *smt.Term) (first, second *smt.Term) {
	first = g.Fun("first successor", smt.Int, n)
	return first, g.Ite(g.hasKind(n, ir.Cond), g.Fun("second successor", smt.Int, n), first)
}

// leavesBy says that the step takes an edge of some kinds.
func (g *graph) leavesBy(edge ctl.Edge) *smt.Term {
	branch := g.Ite(g.takesThen, g.Bool(edge&ctl.Then != 0), g.Bool(edge&ctl.Else != 0))
	return g.Ite(g.hasKind(g.current, ir.Cond), branch, g.And(g.Bool(edge&ctl.Seq != 0), g.Not(g.hasKind(g.current, ir.Exit))))
}

// implied returns what follows from f at a node, or from its negation. Unlike [graph.holds] it looks into quantifiers.
func (g *graph) implied(f *formula, negated bool, n *smt.Term, env environment) *smt.Term {
	switch {
	case f.op == not:
		return g.implied(f.args[0], !negated, n, env)
	case f.op == at:
		return g.implied(f.args[0], negated, g.node(f.v, env), env)
	case f.op == and || f.op == or:
		return g.connect((f.op == and) != negated, f.args, func(arg *formula) *smt.Term { return g.implied(arg, negated, n, env) })
	case f.op == exists && f.v.Meta == ir.MetaNode && negated:
		return g.forEachNode(f, n, env)
	case f.op == exists && (f.v.Meta == ir.MetaConst || f.v.Meta == ir.MetaOp) && !negated && env.nodes == nil:
		return g.forSomeOperand(f, n, env)
	}
	return g.Eq(g.holds(f, n, env), g.Bool(!negated))
}

// connect returns the conjunction or the disjunction of what some formulas mean.
func (g *graph) connect(isAnd bool, args []*formula, meaning func(*formula) *smt.Term) *smt.Term {
	var terms []*smt.Term
	for _, arg := range args {
		term := meaning(arg)
		if term == g.Bool(!isAnd) {
			return term
		}
		terms = append(terms, term)
	}
	if isAnd {
		return g.And(terms...)
	}
	return g.Or(terms...)
}

// forEachNode returns what `not exists m: node. …` says of the nodes of the step. Outside another such quantifier, it
// adds what it says of those of the match.
func (g *graph) forEachNode(f *formula, n *smt.Term, env environment) *smt.Term {
	nodes := []*smt.Term{g.current, g.next}
	if env.nodes == nil {
		for _, v := range g.nodes {
			nodes = append(nodes, g.node(v, g.whole))
		}
	}
	all := g.True
	for _, m := range nodes {
		inner := environment{map[*ir.Var]*smt.Term{f.v: m}, env.operands}
		maps.Copy(inner.nodes, env.nodes)
		all = g.And(all, g.implied(f.args[0], true, n, inner))
	}
	return all
}

// forSomeOperand returns what `exists` says of a constant or an operator: the body holds for some type, or some operator.
func (g *graph) forSomeOperand(f *formula, n *smt.Term, env environment) *smt.Term {
	var choices []*smt.Term
	inner := environment{operands: maps.Clone(env.operands)}
	for _, leaf := range g.universe.Of(f.v) {
		if g.isLikeAnother(leaf) {
			continue
		}
		inner.operands[f.v] = leaf
		if len(f.free) > 0 && g.isClosed(f.free) {
			g.define(leaf, f.args[0], inner.operands)
		}
		choices = append(choices, g.implied(f.args[0], false, n, inner))
	}
	return g.Or(choices...)
}

// define solves a conjunct `leaf is e` or `c is e - leaf` of a formula for an integer constant. Solvers make little of
// an equation inside a product. No definition uses a constant that has one already, so none is circular.
func (g *graph) define(leaf *ir.Expr, f *formula, b typing.Binding) {
	if leaf.Op != ir.OpVar || leaf.Var.Meta != ir.MetaConst || !leaf.Type.IsInteger() {
		return
	}
	isUnusable := func(e *ir.Expr) bool { return e == leaf || g.defined[e.Var] != nil || e.Op == ir.OpDiv }
	for _, part := range g.conjuncts(f) {
		for part.op == at {
			part = part.args[0]
		}
		if part.predicate.Name != "is" {
			continue
		}
		equation := b.Expr(equality(part.predicate.Terms[0], part.predicate.Terms[1]))
		if equation == nil || !typing.IsConstant(equation) {
			continue
		}
		c, e := equation.Args[0], equation.Args[1]
		if e.Op == ir.OpSub && e.Args[1] == leaf {
			c, e = leaf, &ir.Expr{Op: ir.OpSub, Type: leaf.Type, Args: []*ir.Expr{e.Args[0], c}}
		}
		if c == leaf && !e.Any(isUnusable) {
			g.defined[leaf.Var] = e
		}
	}
}

// holds says that f holds at a node.
func (g *graph) holds(f *formula, n *smt.Term, env environment) *smt.Term {
	switch {
	case f.op == and || f.op == or:
		return g.connect(f.op == and, f.args, func(arg *formula) *smt.Term { return g.holds(arg, n, env) })
	case f.op == not:
		return g.Not(g.holds(f.args[0], n, env))
	case f.op == at:
		return g.holds(f.args[0], g.node(f.v, env), env)
	case f.op == neighbour && !f.past:
		first, second := g.successors(n)
		isCond := g.hasKind(n, ir.Cond)
		byFirst := g.Ite(isCond, g.Bool(f.edge&ctl.Then != 0), g.Bool(f.edge&ctl.Seq != 0))
		bySecond := g.And(isCond, g.Bool(f.edge&ctl.Else != 0))
		return g.Or(g.And(byFirst, g.holds(f.args[0], first, env)), g.And(bySecond, g.holds(f.args[0], second, env)))
	case f.op == atom:
		return g.atomHolds(f, n, env)
	case f.saysReached() && (n == g.current || n == g.next):
		return g.True
	}
	g.note(f, env)
	return g.unknownAt(f, n, env)
}

// unknownAt returns the predicate that stands for an instance of f, at a node; or with nil, at all nodes alike.
func (g *graph) unknownAt(f *formula, n *smt.Term, env environment) *smt.Term {
	name := f.key
	var args []*smt.Term
	if n != nil {
		args = append(args, n)
	}
	for _, v := range f.free {
		if m := env.nodes[v]; m != nil {
			args = append(args, m)
		} else if leaf := env.operands[v]; leaf != nil && g.quantifiers[v] {
			name += leafKey(leaf)
		}
	}
	return g.Fun(name, smt.Bool, args...)
}

// note records that the solver has to be told more about an instance.
func (g *graph) note(f *formula, env environment) {
	key := [2]any{f, g.unknownAt(f, g.current, env)}
	if !g.seen[key] {
		g.seen[key] = true
		g.instances = append(g.instances, instance{f, environment{env.nodes, maps.Clone(env.operands)}})
	}
}

// unfoldAll returns what is true of every graph, and of every edge that a run takes through it.
func (g *graph) unfoldAll() *smt.Term {
	first, second := g.successors(g.current)
	axioms := []*smt.Term{g.Eq(g.next, g.Ite(g.takesThen, first, second)), g.Not(g.hasKind(g.next, ir.Entry))}
	entry, exit := g.Fun("node entry", smt.Int), g.Fun("node exit", smt.Int)
	for _, n := range []*smt.Term{g.current, g.next, entry, exit} {
		axioms = append(axioms, g.Eq(g.hasKind(n, ir.Entry), g.Eq(n, entry)), g.Eq(g.hasKind(n, ir.Exit), g.Eq(n, exit)))
	}
	afterExit, _ := g.successors(exit)
	axioms = append(axioms, g.Eq(afterExit, exit))
	for i := 0; i < len(g.instances); i++ { //nolint:intrange // unfolding one may add more
		switch f := g.instances[i]; f.op {
		case until:
			axioms = append(axioms, g.unfold(f, g.current), g.unfold(f, g.next))
		case neighbour:
			cameFromSuch := g.And(g.leavesBy(f.edge), g.holds(f.args[0], g.current, f.environment))
			axioms = append(axioms, g.Implies(cameFromSuch, g.unknownAt(f.formula, g.next, f.environment)),
				g.Not(g.unknownAt(f.formula, entry, f.environment)))
		}
	}
	return g.And(slices.Concat(axioms, g.axioms)...)
}

// unfold says what an until or a since means at a node that a run comes to, in terms of its neighbours.
func (g *graph) unfold(f instance, n *smt.Term) *smt.Term {
	goesOn := g.holds(g.neighbour(path{past: f.past, all: f.all}, ctl.AnyEdge, f.formula), n, f.environment)
	if f.past {
		goesOn = g.And(g.Not(g.hasKind(n, ir.Entry)), goesOn)
	} else { // the exit leads only to itself
		goesOn = g.Ite(g.hasKind(n, ir.Exit), g.Bool(f.weak), goesOn)
	}
	meaning := g.Or(g.holds(f.args[1], n, f.environment), g.And(g.holds(f.args[0], n, f.environment), goesOn))
	return g.Eq(g.unknownAt(f.formula, n, f.environment), meaning)
}
