package typing

import (
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
)

// A Binding gives metavariables their typed leaves.
type Binding map[*ir.Var]*ir.Expr

// Covers reports whether b binds each metavariable of s.
func (b Binding) Covers(s ir.Stmt) bool {
	return !s.Any(func(e *ir.Expr) bool { return e.Var != nil && b[e.Var] == nil })
}

// Substitute fills a pattern in, and does not type it.
func (b Binding) Substitute(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar:
		return b[e.Var]
	case e.Op == ir.OpHole:
		e = &ir.Expr{Op: b[e.Var].Op, Args: e.Args}
	}
	return e.MapArgs(b.Substitute)
}

// Check types a statement under b, as the engine does a replacement. One of the kind Skip with a source stands for
// a bare expression, which may be a whole array. A `return` gives a result, or with nil one of its own type.
func (b Binding) Check(p ir.Stmt, result *ir.Type) (s ir.Stmt, ok bool) {
	s = ir.Stmt{Kind: p.Kind, Dst: b.Substitute(p.Dst), Src: b.Substitute(p.Src)}
	// The checker takes each leaf for a variable.
	misplaced := func(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && !IsVariable(e) }
	if misplaced(s.Dst) || s.Any(func(e *ir.Expr) bool { return e.Op == ir.OpAddr && misplaced(e.Args[0]) }) {
		return s, false
	}
	if s.Any(isOutsideUniverse) {
		return s, false
	}
	var err error
	if s.Src != nil && !IsVariable(s.Src) {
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
// pointer for an array, and that array for a scalar.
func isOutsideUniverse(e *ir.Expr) bool {
	if e.Op != ir.OpIndex && e.Op != ir.OpAddr || e.Args[0].Type == nil {
		return false
	}
	rank := len(e.Args[0].Type.Extents())
	return e.Op == ir.OpIndex && rank < len(e.Args)-1 || e.Op == ir.OpAddr && rank > 0
}

// Expr types an expression under b. It returns nil if that cannot be done.
func (b Binding) Expr(p *ir.Expr) *ir.Expr {
	if bare := (ir.Stmt{Src: p}); b.Covers(bare) {
		if s, ok := b.Check(bare, nil); ok {
			return s.Src
		}
	}
	return nil
}

// Instance returns the statement that a pattern matches under b. A program is typed before it is matched, so there is
// none if typing would change it.
func (b Binding) Instance(p ir.Stmt) (ir.Stmt, bool) {
	s, ok := b.Check(p, nil)
	return s, ok && s.Equal(ir.Stmt{Kind: p.Kind, Dst: b.Substitute(p.Dst), Src: b.Substitute(p.Src)})
}

// AsLiterals returns b with a literal for each leaf that may be one and would then take the type that its place
// needs. What is ill-typed under both bindings is ill-typed in every program.
func (b Binding) AsLiterals() Binding {
	made := maps.Clone(b)
	for v, e := range b {
		switch {
		case e.Op != ir.OpVar || IsVariable(e):
		case e.Type == ir.IntType:
			made[v] = ir.IntConst(1)
		case e.Type.Kind == ir.Pointer:
			made[v] = &ir.Expr{Op: ir.OpConst, Type: e.Type}
		}
	}
	return made
}

// Describe says which types b gives the metavariables that have names.
func (b Binding) Describe(metas []*ir.Var) string {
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

// A Constraint rules out bindings, once they bind all that it needs.
type Constraint struct {
	Needs []*ir.Var
	Holds func(Binding) bool
}

// VarsOf returns the metavariables of some patterns, each once.
func VarsOf(parts ...*ir.Expr) []*ir.Var {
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

// Matchable returns the constraints under which a pattern has an instance, those on its smaller parts first.
func Matchable(p ir.Stmt) []Constraint {
	var list []Constraint
	var add func(e *ir.Expr, mayBeArray bool)
	add = func(e *ir.Expr, mayBeArray bool) {
		for i, arg := range e.Args {
			add(arg, e.Op == ir.OpIndex && i == 0)
		}
		list = append(list, Constraint{VarsOf(e), func(b Binding) bool {
			if e.Op == ir.OpVar {
				return mayBeArray || b[e.Var].Type.Kind != ir.Array
			}
			_, ok := b.Instance(ir.Stmt{Src: e})
			return ok
		}})
	}
	for _, e := range []*ir.Expr{p.Src, p.Dst} {
		if e != nil {
			add(e, p.Kind == ir.Skip)
		}
	}
	return append(list, Constraint{VarsOf(p.Src, p.Dst), func(b Binding) bool {
		_, ok := b.Instance(p)
		return ok
	}})
}

// FreshTypes returns the constraints that a new variable has the type of its first assignment.
func FreshTypes(replacements []ir.Stmt, isFresh func(*ir.Var) bool) []Constraint {
	var list []Constraint
	var assigned []*ir.Var
	for _, s := range replacements {
		if s.Kind != ir.Assign || s.Dst.Op != ir.OpVar || !isFresh(s.Dst.Var) || slices.Contains(assigned, s.Dst.Var) {
			continue
		}
		assigned = append(assigned, s.Dst.Var)
		list = append(list, Constraint{VarsOf(s.Src, s.Dst), func(b Binding) bool {
			e := b.Expr(s.Src)
			return e == nil || e.Type == ir.NilType || e.Type.Same(b[s.Dst.Var].Type)
		}})
	}
	return list
}

// Solve extends b in each way that binds some metavariables and meets the constraints, and calls yield until that
// returns false. It reports whether it came to the end. A constraint that needs yet others is left out.
// It gives up once goesOn, which it asks at each choice, returns false.
func (u *Universe) Solve(b Binding, metas []*ir.Var, constraints []Constraint, goesOn, yield func() bool) bool {
	var order []*ir.Var
	for _, c := range append(slices.Clip(constraints), Constraint{Needs: metas}) {
		for _, v := range c.Needs {
			if b[v] == nil && slices.Contains(metas, v) && !slices.Contains(order, v) {
				order = append(order, v)
			}
		}
	}
	due := make([][]Constraint, len(order)+1) // by how many are bound
	for _, c := range constraints {
		last, usable := 0, true
		for _, v := range c.Needs {
			last, usable = max(last, slices.Index(order, v)+1), usable && (b[v] != nil || slices.Contains(order, v))
		}
		if usable {
			due[last] = append(due[last], c)
		}
	}
	var extend func(bound int) bool
	extend = func(bound int) bool {
		switch {
		case !goesOn():
			return false
		case slices.ContainsFunc(due[bound], func(c Constraint) bool { return !c.Holds(b) }):
			return true
		case bound == len(order):
			return yield()
		}
		v := order[bound]
		defer delete(b, v)
		for _, e := range u.Of(v) {
			b[v] = e
			if !extend(bound + 1) {
				return false
			}
		}
		return true
	}
	return extend(0)
}
