package motion

import (
	"maps"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// This file says what each predicate promises. An atom is an unknown predicate of nodes, together with what follows
// from it, in terms of four relations that mean just what they say:
//
//	reads(n, x)     what the node does may depend on x, under any name
//	changes(n, x)   it may change x, under any name
//	defines(n, x)   it surely overwrites all of x
//	keeps(n, e)     it changes neither the value of the unknown expression e, nor whether that faults
//
// The engine's `use` and `may_def` may hold more often than the first two, and its `trans` less often than the last.

func (g *graph) id(x *ir.Var) *smt.Term { return g.Fun("id of "+x.Name, smt.Int) }

// sameVariable says that two leaves stand for one variable.
func (g *graph) sameVariable(x, y *ir.Var) *smt.Term {
	switch isOther := func(v *ir.Var) bool { return g.other != nil && v == g.whole.operands[g.other].Var }; {
	case x == y:
		return g.True
	case slices.Contains(g.temporary, x) || slices.Contains(g.temporary, y), !x.Type.Same(y.Type) && !isOther(x) && !isOther(y):
		return g.False
	}
	return g.Eq(g.id(x), g.id(y))
}

// isInert says that a node changes nothing.
func (g *graph) isInert(n *smt.Term) *smt.Term {
	return g.hasKind(n, ir.Cond, ir.Skip, ir.Entry, ir.Exit)
}

func (g *graph) reads(n *smt.Term, x *ir.Var) *smt.Term {
	// The exit reads a global. But the engine refuses to add or drop a write to one, if the condition names the exit.
	readsNothing := g.Or(g.hasKind(n, ir.Skip, ir.Entry), g.And(g.hasKind(n, ir.Exit), g.Bool(g.namesExit && g.isMoved(x))))
	return g.And(g.Not(readsNothing), g.Fun("reads", smt.Bool, n, g.id(x)))
}

func (g *graph) defines(n *smt.Term, x *ir.Var) *smt.Term {
	return g.And(g.Not(g.isInert(n)), g.Fun("defines", smt.Bool, n, g.id(x)))
}

func (g *graph) changes(n *smt.Term, x *ir.Var) *smt.Term {
	return g.Or(g.defines(n, x), g.And(g.Not(g.isInert(n)), g.Fun("changes", smt.Bool, n, g.id(x))))
}

func (g *graph) keeps(n *smt.Term, opaque *ir.Var) *smt.Term {
	return g.And(g.Fun("keeps "+opaque.Name, smt.Bool, n), g.forEachVariable(func(x *ir.Var) *smt.Term {
		return g.Not(g.And(g.dependsOn(opaque.Ref, x), g.defines(n, x)))
	}))
}

// isMoved reports whether a leaf is a scalar whose value may differ between the two runs.
func (g *graph) isMoved(x *ir.Var) bool {
	isLeaf := func(v *ir.Var) bool { return g.whole.operands[v] == x.Ref }
	return x.Type.Kind != ir.Array && slices.ContainsFunc(g.moved, isLeaf)
}

// dependsOn says that the value of e, or whether it faults, may depend on x.
func (g *graph) dependsOn(e *ir.Expr, x *ir.Var) *smt.Term {
	depends := g.False
	e.Walk(func(part *ir.Expr) {
		if typing.IsVariable(part) {
			depends = g.Or(depends, g.sameVariable(part.Var, x))
		} else if typing.IsOpaque(part) {
			depends = g.Or(depends, g.Fun(part.Var.Name+" depends on", smt.Bool, g.id(x)))
		}
	})
	return depends
}

// forEachVariable says something of each variable of the program that the proof has a name for.
func (g *graph) forEachVariable(says func(*ir.Var) *smt.Term) *smt.Term {
	var all []*smt.Term
	for _, x := range g.variables {
		all = append(all, says(x))
	}
	if g.other != nil {
		all = append(all, says(g.whole.operands[g.other].Var))
	}
	return g.And(all...)
}

// readsAllOf says that a node reads what e depends on.
func (g *graph) readsAllOf(n *smt.Term, e *ir.Expr) *smt.Term {
	return g.forEachVariable(func(x *ir.Var) *smt.Term { return g.Implies(g.dependsOn(e, x), g.reads(n, x)) })
}

// typedTerms returns the arguments of a predicate, or nil unless all are expressions with a type.
func (g *graph) typedTerms(f *formula, env environment) (terms []*ir.Expr) {
	for _, term := range f.predicate.Terms {
		if term.Op == ir.OpVar && term.Var.Meta == ir.MetaOp {
			return nil
		}
		typed := env.operands.Expr(term)
		if typed == nil {
			return nil
		}
		terms = append(terms, typed)
	}
	return terms
}

func (g *graph) atomHolds(f *formula, n *smt.Term, env environment) *smt.Term {
	p := f.predicate
	switch {
	case slices.ContainsFunc(f.free, func(v *ir.Var) bool { return g.fresh[v] }): // it has no type yet, nor an identity
		return g.unknownAt(f, n, env)
	case f.pattern != nil:
		return g.matchesAt(f, n, env)
	case p.Name == "entry":
		return g.hasKind(n, ir.Entry)
	case p.Name == "exit":
		return g.hasKind(n, ir.Exit)
	case p.Name == "call":
		return g.hasKind(n, ir.Call)
	case p.Name == "node":
		return g.Eq(n, g.node(p.Terms[0].Var, env))
	case (p.Name == "==" || p.Name == "!=") && isNode(p.Terms[0]) && isNode(p.Terms[1]):
		return g.Eq(g.Eq(g.node(p.Terms[0].Var, env), g.node(p.Terms[1].Var, env)), g.Bool(p.Name == "=="))
	case p.Name != "value" && p.FailsByType(env.operands):
		return g.False
	}
	if terms := g.typedTerms(f, env); terms != nil {
		return g.predicateHolds(f, terms, n, env)
	}
	return g.unknownAt(f, n, env)
}

func isNode(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Meta == ir.MetaNode }

func (g *graph) predicateHolds(f *formula, terms []*ir.Expr, n *smt.Term, env environment) *smt.Term {
	here, everywhere := g.unknownAt(f, n, env), g.unknownAt(f, nil, env)
	switch name, e := f.predicate.Name, terms[0]; {
	case name == "type" && !f.predicate.Type.IsBounded(), name == "same_type":
		return g.True
	case name == "def" && typing.IsVariable(e):
		return g.defines(n, e.Var)
	case name == "may_def" && typing.IsVariable(e):
		return g.Or(g.changes(n, e.Var), here)
	case name == "use" && typing.IsVariable(e):
		return g.Or(g.reads(n, e.Var), here)
	case name == "trans":
		return g.And(here, g.leaves(n, e))
	case name == "computes":
		g.note(f, env)
		return g.And(here, g.Not(g.hasKind(n, ir.Skip, ir.Entry, ir.Exit)), g.readsAllOf(n, e))
	case name == "safe":
		e.Walk(func(part *ir.Expr) {
			if typing.IsOpaque(part) {
				everywhere = g.And(everywhere, g.isSafe(part.Var))
			}
		})
		return everywhere
	case name == "is":
		if equation := env.operands.Expr(&ir.Expr{Op: ir.OpEq, Args: f.predicate.Terms}); equation != nil {
			return g.And(everywhere, sameValue(g.before, equation.Args[0], g.before, equation.Args[1]))
		}
	case typing.ComparisonNamed(name) != 0:
		return g.compares(typing.ComparisonNamed(name), terms[0], terms[1], everywhere)
	}
	return here
}

// leaves says that a node changes no part of e.
func (g *graph) leaves(n *smt.Term, e *ir.Expr) *smt.Term {
	leaves := g.True
	e.Walk(func(part *ir.Expr) {
		if typing.IsVariable(part) {
			leaves = g.And(leaves, g.Not(g.changes(n, part.Var)))
		} else if typing.IsOpaque(part) {
			leaves = g.And(leaves, g.keeps(n, part.Var))
		}
	})
	return leaves
}

func (g *graph) compares(op ir.Op, x, y *ir.Expr, holds *smt.Term) *smt.Term {
	if typing.IsVariable(x) && typing.IsVariable(y) && !op.IsOrdering() {
		return g.Eq(g.sameVariable(x.Var, y.Var), g.Bool(op == ir.OpEq))
	}
	values := g.before.evaluator()
	g.axioms = append(g.axioms, g.Ite(holds, typing.Comparison(values, op, false, x, y), typing.Comparison(values, op, true, x, y)))
	return holds
}

// A match is one typed statement that a pattern stands for, and what says that a node holds it.
type match struct {
	ir.Stmt
	holds *smt.Term
}

// matchesAt says that the statement of a node fits the pattern of f.
func (g *graph) matchesAt(f *formula, n *smt.Term, env environment) *smt.Term {
	p := f.pattern
	if p.wholeKind {
		return g.hasKind(n, p.kind)
	}
	if p.source != nil && g.covers(p, env) {
		found := g.False
		for _, m := range g.matchesOf(f, n, env) {
			found = g.Or(found, m.holds)
		}
		if found != g.False {
			g.note(f, env)
		}
		return found
	}
	holds := g.hasKind(n, p.kind)
	if p.anySource {
		holds = g.hasKind(n, ir.Assign, ir.Call, ir.New)
	}
	if x := env.operands[p.target]; x != nil && p.kind != ir.Declare {
		holds = g.And(holds, g.defines(n, x.Var))
	}
	return g.And(holds, g.unknownAt(f, n, env))
}

// covers reports whether an environment has a value for each metavariable that the type of a pattern depends on.
func (g *graph) covers(p *statement, env environment) bool {
	typed := p.typed()
	return !slices.ContainsFunc(typing.VarsOf(typed.Dst, typed.Src), func(v *ir.Var) bool {
		return env.operands[v] == nil && !slices.Contains(p.numbers, v)
	})
}

// matchesOf lists the statements that a pattern stands for: one for each choice of types for its literals.
func (g *graph) matchesOf(f *formula, n *smt.Term, env environment) (list []match) {
	p, b := f.pattern, env.operands
	add := func() bool {
		s, ok := b.Instance(p.typed())
		if !ok {
			return true
		}
		s.Kind = p.kind
		holds := g.And(g.unknownAt(f, n, env), g.hasKind(n, p.kind), g.accesses(n, s))
		for _, number := range p.numbers {
			holds = g.And(holds, g.Fun(f.key+" has"+leafKey(b[number]), smt.Bool, n))
		}
		list = append(list, match{s, holds})
		return true
	}
	if len(p.numbers) == 0 {
		add()
		return list
	}
	b = maps.Clone(b)
	g.solve(b, p.numbers, typing.Matchable(p.typed()), add)
	return list
}

// accesses says what a node that holds s reads and changes. Without a target, s may be a store to any place.
func (g *graph) accesses(n *smt.Term, s ir.Stmt) *smt.Term {
	if s.Dst == nil && s.Kind != ir.Cond {
		return g.readsAllOf(n, s.Src)
	}
	return g.forEachVariable(func(x *ir.Var) *smt.Term {
		isTarget := g.False
		if s.Dst != nil {
			isTarget = g.sameVariable(s.Dst.Var, x)
		}
		return g.And(g.Eq(g.reads(n, x), g.dependsOn(s.Src, x)), g.Eq(g.defines(n, x), isTarget), g.Eq(g.changes(n, x), isTarget))
	})
}
