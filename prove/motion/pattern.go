package motion

import (
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// A proof knows variables, constants and operators. Any other part of a pattern, such as `a[i]` or `*p`, becomes an
// `expr` metavariable with that text for its name. What is proved of any expression is true of that one.

// A statement is a pattern, or one statement of a replacement.
type statement struct {
	kind   ir.StmtKind
	target *ir.Var  // the `var` metavariable that it assigns, or nil
	place  *ir.Expr // any other target, or nil
	source *ir.Expr // nil if it has none, or if the pattern leaves some of it open
	// numbers stand in source for the literals, whose types each match chooses anew.
	numbers []*ir.Var
	// anySource says that it is `x := _`, which matches calls too, and wholeKind that it matches all of its kind.
	anySource, wholeKind bool
	isOld                bool // in a replacement, it is the statement that the action matched
	written              ir.Stmt
}

// metas returns the metavariables that a match depends on.
func (s *statement) metas() []*ir.Var {
	isLocal := func(v *ir.Var) bool { return v.Meta == ir.MetaAny || slices.Contains(s.numbers, v) }
	return slices.DeleteFunc(typing.VarsOf(s.written.Dst, s.written.Src, s.source), isLocal)
}

// typed returns what must be well-typed for the statement to be. A bare source has the kind Skip.
func (s *statement) typed() ir.Stmt {
	switch {
	case s.target != nil:
		return ir.Stmt{Kind: s.kind, Dst: s.target.Ref, Src: s.source}
	case s.kind == ir.Cond || s.kind == ir.Write:
		return ir.Stmt{Kind: s.kind, Src: s.source}
	}
	return ir.Stmt{Src: s.source}
}

// assigns reports whether the statement gives a variable the value of a known expression.
func (s *statement) assigns() bool { return s.kind == ir.Assign && s.target != nil && s.source != nil }

// newMeta returns a metavariable whose name no other has.
func (c *claim) newMeta(name string, kind ir.MetaKind) *ir.Var {
	for c.names[name] {
		name += "'"
	}
	c.names[name] = true
	v := ir.NewVar(name, nil, 0)
	v.Meta = kind
	return v
}

func (s scope) rename(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar:
		return s.name(e.Var).Ref
	case e.Op == ir.OpHole:
		e = &ir.Expr{Op: ir.OpHole, Var: s.name(e.Var), Args: e.Args}
	}
	return e.MapArgs(s.rename)
}

func isOperator(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpVar, ir.OpConst, ir.OpHole:
		return true
	case ir.OpAddr, ir.OpFunc, ir.OpWithin:
		return false
	case ir.OpConvert:
		return e.Type.Kind != ir.Pointer && !e.Type.IsBounded()
	}
	return e.Op.IsValue() && !e.Op.IsPlace()
}

// isDefinite reports whether [claim.abstract] can make of e an expression that means the same wherever its text stands.
// Arithmetic on literals cannot be hidden in a name, since a pattern matches it at each type.
func (c *claim) isDefinite(e *ir.Expr) bool {
	isLiteral := func(e *ir.Expr) bool { return e.Op == ir.OpConst }
	varies := func(e *ir.Expr) bool {
		return c.quantifiers[e.Var] || !e.Op.IsPlace() && len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !isLiteral(arg) })
	}
	return !e.Any(func(part *ir.Expr) bool {
		return typing.IsWildcard(part) || !part.Op.IsValue() || !isOperator(part) && part.Any(varies) ||
			part.Op == ir.OpHole && part.Var.Meta == ir.MetaAny
	})
}

// abstract returns e with a metavariable for each part that a proof does not look into.
func (c *claim) abstract(e *ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	if isOperator(e) {
		return e.MapArgs(c.abstract)
	}
	text := e.String()
	if c.hidden[text] == nil {
		c.hidden[text] = c.newMeta(text, ir.MetaExpr)
		c.operands = append(c.operands, c.hidden[text])
	}
	return c.hidden[text].Ref
}

// statement keeps of p what a proof can use.
func (c *claim) statement(p ir.Stmt) *statement {
	s := &statement{kind: p.Kind, written: p}
	s.anySource = p.Kind == ir.Assign && typing.IsWildcard(p.Src)
	s.wholeKind = p.Kind == ir.Skip || typing.IsWildcard(p.Src) && (p.Kind == ir.Cond || p.Kind == ir.Write)
	switch {
	case p.Dst == nil:
	case p.Dst.Op == ir.OpVar && p.Dst.Var.Meta == ir.MetaVar:
		s.target = p.Dst.Var
	case c.isDefinite(p.Dst):
		s.place = c.abstract(p.Dst)
	}
	if p.Src != nil && p.Kind != ir.Free && c.isDefinite(p.Src) {
		s.source = c.abstract(p.Src)
	}
	return s
}

// conditionPattern returns the argument of `stmt`.
func (c *claim) conditionPattern(p ir.Stmt, s scope) *statement {
	renamed := ir.Stmt{Kind: p.Kind, Dst: s.rename(p.Dst), Src: s.rename(p.Src)}
	made := c.statement(renamed)
	made.source = c.literals.Named(made.source, &made.numbers)
	return made
}
