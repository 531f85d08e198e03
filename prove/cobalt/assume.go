package cobalt

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/prove/internal/typing"
)

// A visit is a run about to execute a site.
type visit struct {
	*typedProof
	site   *site
	before *run
	step   func(*cond) *smt.Term // what a past or a next implies here
	// asksReads says that the obligation is about what the site may read, and holds whatever it writes.
	asksReads bool
}

// assume returns what c implies of a visit whose statement does not fault.
func (v *visit) assume(c *cond) *smt.Term {
	if !v.spend(1) {
		return v.True
	}
	switch c.op {
	case past, next:
		return v.step(c)
	case atom:
		return v.atom(c)
	}
	terms := make([]*smt.Term, len(c.args))
	for i, arg := range c.args {
		terms[i] = v.assume(arg)
		if terms[i] == v.False && c.op == and {
			return v.False
		}
	}
	if c.op == and {
		return v.And(terms...)
	}
	return v.Or(terms...)
}

func (v *visit) atom(a *cond) *smt.Term {
	if a.pattern != nil {
		return v.matches(a)
	}
	if a.predicate().FailsByType(v.site.binding) {
		return v.False
	}
	terms := make([]*ir.Expr, len(a.terms))
	for i, term := range a.terms {
		terms[i] = v.site.binding.Expr(term)
		if terms[i] == nil {
			return v.True
		}
	}
	if holds := v.aboutMemory(a, terms); holds != nil {
		return holds
	}
	if holds := v.syntactic(a.name, terms); holds != nil {
		return v.Eq(holds, v.Bool(!a.negated))
	}
	if op := typing.ComparisonNamed(a.name); op != 0 {
		return v.comparison(op, a.negated, terms[0], terms[1])
	}
	return v.semantic(a, terms)
}

func (v *visit) matches(a *cond) *smt.Term {
	switch p := a.pattern; {
	case a.negated:
		return v.Not(v.mustMatch(p, v.site.Stmt))
	case !p.exact:
		return v.mayMatch(p, v.site.Stmt)
	}
	return v.Bool(a.pattern.Kind == v.site.Kind && !slices.Contains(v.site.missed, a.pattern))
}

// syntactic returns the exact meaning of a predicate that looks only at the text, and nil for any other.
func (v *visit) syntactic(name string, terms []*ir.Expr) *smt.Term {
	s := v.site.Stmt
	switch name {
	case "entry":
		return v.Bool(s.Kind == ir.Entry)
	case "exit":
		return v.Bool(s.Kind == ir.Exit)
	case "if":
		return v.Bool(s.Kind == ir.Cond)
	case "call":
		return v.Bool(s.Kind == ir.Call)
	case "stores":
		return v.Bool(effects.Stores(s))
	case "loads":
		return v.loads(s)
	case "def":
		return v.def(s, terms[0].Var)
	case "takes_address":
		return v.takesAddress(s, terms[0].Var)
	case "occurs":
		if within := (ir.Stmt{Src: terms[1]}); typing.IsVariable(terms[0]) {
			return v.Or(v.reads(within, terms[0].Var), v.takesAddress(within, terms[0].Var))
		}
	}
	return nil
}

// semantic returns what a predicate promises of the state.
func (v *visit) semantic(a *cond, terms []*ir.Expr) *smt.Term {
	r := v.before
	switch {
	case a.name == "may_point" && a.negated && v.forward && terms[0].Type.Kind == ir.Pointer:
		p, ok := r.Eval(terms[0])
		block, _ := r.Split(p)
		return v.Implies(ok, v.Not(v.Eq(block, r.Block(terms[1].Var))))
	case a.name == "needed" && a.negated && v.differing != nil:
		return v.Not(v.sameVar(terms[0].Var, v.differing)) // the proof trusts that a variable which is not needed does not matter
	case a.negated:
	case a.name == "is", a.name == "value" && v.forward:
		if equation, err := ir.CheckExpr(&ir.Expr{Op: ir.OpEq, Args: terms}); err == nil {
			return r.says(equation)
		}
	case a.name == "computes", a.name == "safe":
		_, ok := r.Eval(terms[0])
		terms[0].Walk(func(e *ir.Expr) {
			if a.name == "safe" && typing.IsOpaque(e) {
				ok = v.And(ok, v.isSafe(e.Var))
			}
		})
		return ok
	}
	return v.True
}

// comparison gives the meaning of `x op y`.
func (v *visit) comparison(op ir.Op, negated bool, x, y *ir.Expr) *smt.Term {
	if typing.IsVariable(x) && typing.IsVariable(y) && !op.IsOrdering() {
		return v.Eq(v.sameVar(x.Var, y.Var), v.Bool((op == ir.OpEq) != negated))
	}
	return typing.Comparison(v.before.State, op, negated, x, y)
}

// isStatic reports whether an atom has one truth value at all nodes.
func (a *cond) isStatic() bool {
	switch a.name {
	case "occurs", "safe", "type", "same_type", "is":
		return true
	}
	return typing.ComparisonNamed(a.name) != 0
}

// arrive returns all that may be assumed of a run that comes to a site where c holds.
func (w *typedProof) arrive(s *site, before *run, c *cond, step func(*cond) *smt.Term) *smt.Term {
	v := &visit{typedProof: w, site: s, before: before, step: step}
	v.asksReads = !w.forward && (w.ignoring || c == w.top && w.endsWithSite())
	assumed := v.assume(c)
	if assumed == w.False {
		return assumed
	}
	v.site = &site{Stmt: s.Stmt, binding: w.binding} // a local of another node's pattern means nothing here
	for _, a := range w.staticAtoms {
		assumed = w.And(assumed, v.atom(a))
	}
	for _, x := range w.vars {
		assumed = w.And(assumed, w.Implies(w.takesAddress(s.Stmt, x), w.addressed(x)))
	}
	return assumed
}
