package cobalt

import (
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
)

// A binding gives metavariables their typed leaves.
type binding map[*ir.Var]*ir.Expr

// covers reports whether b binds each metavariable of s.
func (b binding) covers(s ir.Stmt) bool {
	return !s.Any(func(e *ir.Expr) bool { return e.Var != nil && b[e.Var] == nil })
}

func (b binding) substitute(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar:
		return b[e.Var]
	case e.Op == ir.OpHole:
		e = &ir.Expr{Op: b[e.Var].Op, Args: e.Args}
	}
	return e.MapArgs(b.substitute)
}

// check types a statement under b, as the engine does a replacement. One of the kind Skip with a source stands for
// a bare expression, which may be a whole array. A `return` gives a result, or with nil one of its own type.
func (b binding) check(p ir.Stmt, result *ir.Type) (s ir.Stmt, ok bool) {
	s = ir.Stmt{Kind: p.Kind, Dst: b.substitute(p.Dst), Src: b.substitute(p.Src)}
	// The checker takes each leaf for a variable.
	misplaced := func(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && !isVariable(e) }
	if misplaced(s.Dst) || s.Any(func(e *ir.Expr) bool { return e.Op == ir.OpAddr && misplaced(e.Args[0]) }) {
		return s, false
	}
	if s.Any(isOutsideUniverse) {
		return s, false
	}
	var err error
	if s.Src != nil && !isVariable(s.Src) {
		if s.Src, err = ir.CheckExpr(s.Src); err != nil {
			return s, false
		}
	}
	if result == nil && s.Src != nil {
		result = s.Src.Type
	}
	s, err = ir.CheckStmt(&ir.Signature{Result: result}, s)
	return s, err == nil
}

// isOutsideUniverse reports whether e subscripts a pointer, or takes the address of an array. A proof takes that
// pointer for an array, and that array for a scalar (memory.go).
func isOutsideUniverse(e *ir.Expr) bool {
	if e.Op != ir.OpIndex && e.Op != ir.OpAddr || e.Args[0].Type == nil {
		return false
	}
	rank := len(e.Args[0].Type.Extents())
	return e.Op == ir.OpIndex && rank < len(e.Args)-1 || e.Op == ir.OpAddr && rank > 0
}

// expr types an expression under b. It returns nil if that cannot be done.
func (b binding) expr(p *ir.Expr) *ir.Expr {
	if bare := (ir.Stmt{Src: p}); b.covers(bare) {
		if s, ok := b.check(bare, nil); ok {
			return s.Src
		}
	}
	return nil
}

// instance returns the statement that a pattern matches under b. A program is typed before it is matched, so there is
// none if typing would change it.
func (b binding) instance(p ir.Stmt) (ir.Stmt, bool) {
	s, ok := b.check(p, nil)
	return s, ok && s.Equal(ir.Stmt{Kind: p.Kind, Dst: b.substitute(p.Dst), Src: b.substitute(p.Src)})
}

// asLiterals returns b with a literal for each leaf that may be one and would then take the type that its place
// needs. What is ill-typed under both bindings is ill-typed in every program.
func (b binding) asLiterals() binding {
	made := maps.Clone(b)
	for v, e := range b {
		switch {
		case e.Op != ir.OpVar || isVariable(e):
		case e.Type == ir.IntType:
			made[v] = ir.IntConst(1)
		case e.Type.Kind == ir.Pointer:
			made[v] = &ir.Expr{Op: ir.OpConst, Type: e.Type}
		}
	}
	return made
}

// describe says which types b gives the metavariables that have names.
func (b binding) describe(metas []*ir.Var) string {
	var parts []string
	for _, v := range metas {
		if e := b[v]; e.Type == nil {
			parts = append(parts, v.Name+": "+e.Op.String())
		} else if v.Name != "_" {
			parts = append(parts, v.Name+": "+strings.ReplaceAll(e.Type.String(), "[1]", "[]"))
		}
	}
	return strings.Join(parts, ", ")
}

// A constraint rules out bindings, once they bind all that it needs.
type constraint struct {
	needs []*ir.Var
	holds func(binding) bool
}

func varsOf(parts ...*ir.Expr) []*ir.Var {
	var vars []*ir.Var
	for _, part := range parts {
		part.Walk(func(e *ir.Expr) {
			if e.Var != nil && !slices.Contains(vars, e.Var) {
				vars = append(vars, e.Var)
			}
		})
	}
	return vars
}

// matchable returns the constraints under which a pattern has an instance, those on its smaller parts first.
func matchable(p ir.Stmt) []constraint {
	var list []constraint
	var add func(e *ir.Expr, mayBeArray bool)
	add = func(e *ir.Expr, mayBeArray bool) {
		for i, arg := range e.Args {
			add(arg, e.Op == ir.OpIndex && i == 0)
		}
		list = append(list, constraint{varsOf(e), func(b binding) bool {
			if e.Op == ir.OpVar {
				return mayBeArray || b[e.Var].Type.Kind != ir.Array
			}
			_, ok := b.instance(ir.Stmt{Src: e})
			return ok
		}})
	}
	for _, e := range []*ir.Expr{p.Src, p.Dst} {
		if e != nil {
			add(e, p.Kind == ir.Skip)
		}
	}
	return append(list, constraint{varsOf(p.Src, p.Dst), func(b binding) bool {
		_, ok := b.instance(p)
		return ok
	}})
}

// constraints returns what every binding satisfies under which a run can come to a match.
func (p *claimProof) constraints() []constraint {
	var tests, patterns []constraint
	if p.oldExpr != nil {
		patterns = matchable(ir.Stmt{Src: p.oldExpr})
	}
	for _, a := range p.top.required(false) {
		switch {
		case a.pattern == nil:
			tests = append(tests, constraint{varsOf(a.terms...), func(b binding) bool { return !a.failsByType(b) }})
		case a.pattern.exact:
			locals := a.pattern.locals
			needs := slices.DeleteFunc(varsOf(a.pattern.Src, a.pattern.Dst), func(v *ir.Var) bool {
				return slices.Contains(locals, v)
			})
			whole := matchable(a.pattern.Stmt)
			patterns = append(append(patterns, whole...), constraint{needs, func(b binding) bool {
				return !p.solve(b, locals, whole, func() bool { return false })
			}})
		}
	}
	return slices.Concat(patterns, tests, p.freshTypes())
}

// freshTypes returns the constraints that a new variable has the type of its first assignment.
func (p *claimProof) freshTypes() []constraint {
	var list []constraint
	var assigned []*ir.Var
	for _, s := range p.replacements() {
		if s.Kind != ir.Assign || s.Dst.Op != ir.OpVar || !p.isFresh(s.Dst.Var) || slices.Contains(assigned, s.Dst.Var) {
			continue
		}
		assigned = append(assigned, s.Dst.Var)
		list = append(list, constraint{varsOf(s.Src, s.Dst), func(b binding) bool {
			e := b.expr(s.Src)
			return e == nil || e.Type == ir.NilType || e.Type.Same(b[s.Dst.Var].Type)
		}})
	}
	return list
}

// solve extends b in each way that binds some metavariables and meets the constraints, and calls yield until that
// returns false. It reports whether it came to the end. A constraint that needs yet others is left out.
func (p *claimProof) solve(b binding, metas []*ir.Var, constraints []constraint, yield func() bool) bool {
	var order []*ir.Var
	for _, c := range append(slices.Clip(constraints), constraint{needs: metas}) {
		for _, v := range c.needs {
			if b[v] == nil && slices.Contains(metas, v) && !slices.Contains(order, v) {
				order = append(order, v)
			}
		}
	}
	due := make([][]constraint, len(order)+1) // by how many are bound
	for _, c := range constraints {
		last, usable := 0, true
		for _, v := range c.needs {
			last, usable = max(last, slices.Index(order, v)+1), usable && (b[v] != nil || slices.Contains(order, v))
		}
		if usable {
			due[last] = append(due[last], c)
		}
	}
	var extend func(bound int) bool
	extend = func(bound int) bool {
		switch {
		case !p.spend(1):
			return false
		case slices.ContainsFunc(due[bound], func(c constraint) bool { return !c.holds(b) }):
			return true
		case bound == len(order):
			return yield()
		}
		v := order[bound]
		defer delete(b, v)
		for _, e := range p.universe.of(v) {
			b[v] = e
			if !extend(bound + 1) {
				return false
			}
		}
		return true
	}
	return extend(0)
}

// failsByType reports whether the types alone make an atom false.
func (a *cond) failsByType(b binding) bool {
	if a.name != "type" && a.name != "same_type" && a.name != "is" && a.name != "value" {
		return false
	}
	want, e := a.typ, b.expr(a.terms[0])
	if len(a.terms) > 1 {
		other := b.expr(a.terms[1])
		if other == nil {
			return a.name == "is" && !a.negated && b.covers(ir.Stmt{Src: a.terms[1]}) && b.asLiterals().expr(a.terms[1]) == nil
		}
		want = other.Type
	}
	switch {
	case e == nil:
		return false
	case a.name == "type" || a.name == "same_type":
		return e.Type.Same(want) == a.negated
	}
	areNames := a.terms[0].Op == ir.OpVar && (a.name == "is" || a.terms[1].Op == ir.OpVar) // a number has no one type
	return !a.negated && areNames && !e.Type.Same(want) && (e.Type.Kind != ir.Pointer || want.Kind != ir.Pointer)
}
