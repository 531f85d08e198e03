package facts

// This file finds the metavariables that are ints at every match. A program is well typed, and a replacement that is not
// is no match, so one int in an expression tells of the others.

import (
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// IsInt reports whether e is arithmetic on integer literals and on metavariables of the type int.
func (f *Facts) IsInt(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpConst:
		return e.Type.Kind == ir.Int
	case ir.OpVar:
		return f.ints[e.Var]
	}
	return isArithmetic(e.Op) && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !f.IsInt(arg) })
}

func isArithmetic(op ir.Op) bool {
	return slices.Contains([]ir.Op{
		ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpFloorDiv, ir.OpMin, ir.OpMax, ir.OpAbs,
	}, op)
}

func (f *Facts) inferInts(action *syntax.Action) {
	f.ownIndices(action.New, map[*ir.Var]bool{})
	for known := -1; known < len(f.ints); {
		known = len(f.ints)
		for _, l := range f.Atoms {
			switch {
			case l.Negated:
			case l.Name == "type" && l.Type.Kind == ir.Int:
				f.mustBeInt(l.Terms[0])
			case l.Name == "same_type" && (f.IsInt(l.Terms[0]) || f.IsInt(l.Terms[1])), l.Name == "same_value":
				f.mustBeInt(l.Terms...)
			}
		}
		inference{f, true}.statements(action.Old)
		inference{f, false}.statements(action.New)
	}
}

// mustBeInt takes in that some expressions have the type int. Any may be nil.
func (f *Facts) mustBeInt(list ...*ir.Expr) {
	for _, e := range list {
		switch {
		case e == nil:
		case e.Op == ir.OpVar && e.Var != syntax.Wildcard:
			f.ints[e.Var] = true
		case e.Op == ir.OpSub && !f.IsInt(e.Args[0]) && !f.IsInt(e.Args[1]): // it may subtract pointers
		case isArithmetic(e.Op):
			f.mustBeInt(e.Args...)
		}
	}
}

// An inference reads the pattern or the replacement.
type inference struct {
	facts     *Facts
	isPattern bool
}

// isFirm reports whether e is an int whatever its context. A literal takes the type that its context needs, and in a
// replacement so does a metavariable that stands for one.
func (in inference) isFirm(e *ir.Expr) bool {
	return in.facts.IsInt(e) && e.Any(func(part *ir.Expr) bool {
		return part.Op == ir.OpVar && (in.isPattern || part.Var.Meta == ir.MetaVar)
	})
}

func (in inference) statements(list []*syntax.Stmt) {
	for _, s := range list {
		in.statement(s)
		if in.isPattern || isAlwaysBuilt(s) {
			in.statements(s.Body)
			in.statements(s.Else)
		}
	}
}

// ownIndices takes in the indices that a replacement brings with it, however deep: those of `each`, and a fresh variable
// whose first assignment, which gives it its type, starts a `for`.
func (f *Facts) ownIndices(list []*syntax.Stmt, assigned map[*ir.Var]bool) {
	for _, s := range list {
		switch {
		case s.Form == syntax.Copies && s.Of == nil, s.Form == syntax.For && f.Fresh(s.Var) && !assigned[s.Var]:
			f.ints[s.Var] = true
		case s.Stmt.Dst != nil:
			assigned[s.Stmt.Dst.Var] = true
		}
		f.ownIndices(slices.Concat(s.Body, s.Else), assigned)
	}
}

// isAlwaysBuilt reports whether the bodies of a statement of a replacement are laid out, and so type-checked, at every
// match. Those under a condition that may fold to a constant are not.
func isAlwaysBuilt(s *syntax.Stmt) bool {
	if s.Form != syntax.If {
		return s.Form == syntax.While
	}
	test := s.Stmt.Src
	if test.Op.IsComparison() && test.Args[1].Op == ir.OpConst {
		return test.Args[0].Op == ir.OpVar && test.Args[0].Var.Meta == ir.MetaVar
	}
	return test.Op == ir.OpVar
}

func (in inference) statement(s *syntax.Stmt) {
	f := in.facts
	switch dst, src := s.Stmt.Dst, s.Stmt.Src; {
	case s.Form == syntax.For:
		f.mustBeInt(s.Var.Ref, s.From, s.AlsoFrom, s.To, s.AlsoTo, s.Step)
	case s.Form == syntax.Copies:
		f.mustBeInt(s.From, s.To)
	case s.Form != syntax.Simple || dst == nil || dst.Op != ir.OpVar:
	case s.Stmt.Kind != ir.Assign:
	case f.IsInt(dst):
		f.mustBeInt(src)
	case in.isFirm(src):
		f.mustBeInt(dst)
	}
	for _, sub := range s.Substitutions {
		if f.IsInt(sub.Var.Ref) {
			f.mustBeInt(sub.With)
		}
	}
	s.Stmt.Walk(func(e *ir.Expr) {
		if len(e.Args) != 2 || !e.Op.IsComparison() && !isArithmetic(e.Op) {
			return
		}
		mayMovePointer := e.Op == ir.OpAdd || e.Op == ir.OpSub
		if in.isFirm(e.Args[0]) || in.isFirm(e.Args[1]) && !mayMovePointer {
			f.mustBeInt(e.Args...)
		}
	})
}
