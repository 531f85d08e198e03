// Package pattern matches and fills in the patterns of expressions and simple statements.
//
// A pattern is an ir tree whose variables are metavariables. Matching `x := e + 0` against `a := b * c + 0` binds
// x to a and e to b * c. It compares syntax and knows no algebra: `0 + b * c` does not fit.
//
// A binding is a slice by slot. An entry is nil while unbound, and then an *ir.Expr (for var, const and expr),
// an *ir.Node, an ir.Op, an ir.Stmt, or a block. A match that fails may leave some of its slots bound.
package pattern

import (
	"fmt"

	"transcheck/ir"
)

// Expr reports whether e fits p, and binds the metavariables of p that env does not.
func Expr(p, e *ir.Expr, env []any) bool {
	if p == nil || e == nil {
		return p == e || IsWildcard(p)
	}
	switch p.Op {
	case ir.OpVar:
		return bindExpr(p.Var, e, env)
	case ir.OpConst:
		return e.Op == ir.OpConst && e.Bits == p.Bits && literalFits(p.Type, e.Type)
	case ir.OpHole:
		if !e.Op.IsBinary() || !Bind(p.Var, e.Op, env) {
			return false
		}
	case ir.OpCall:
		if e.Op != ir.OpCall || p.Callee.Name != "_" && p.Callee.Name != e.Callee.Name {
			return false
		}
	case ir.OpMember:
		return p.SameHead(e) && structure(p.Args[0], e.Args[0], env)
	case ir.OpIndex:
		if e.Op != ir.OpIndex {
			return false
		}
		// Each pointer that is followed starts another OpIndex, but the pattern a[i][j] is one.
		if spare := len(p.Args) - len(e.Args); spare > 0 {
			base := &ir.Expr{Op: ir.OpIndex, Args: p.Args[:spare+1]}
			p = &ir.Expr{Op: ir.OpIndex, Args: append([]*ir.Expr{base}, p.Args[spare+1:]...)}
		}
	default:
		if !p.SameHead(e) {
			return false
		}
	}
	if len(p.Args) != len(e.Args) {
		return false
	}
	for i, arg := range p.Args {
		if !Expr(arg, e.Args[i], env) {
			return false
		}
	}
	return true
}

// structure matches what stands before a dot. As in programs, `p.f` follows p if that is a pointer.
func structure(p, e *ir.Expr, env []any) bool {
	if e.Op != ir.OpDeref || p.Op == ir.OpDeref {
		return Expr(p, e, env)
	}
	if p.Op == ir.OpVar && p.Var.ID >= 0 && Equal(e, env[p.Var.ID]) {
		return true
	}
	return Expr(p, e.Args[0], env)
}

// literalFits lets a pattern's 0 stand for the zero of each integer type, and its 0.0 for that of each float type.
func literalFits(p, t *ir.Type) bool {
	return p.Kind == t.Kind || p.Kind == ir.Int && t.IsInteger() || p.Kind == ir.Float && t.IsFloat()
}

// IsWildcard reports whether p is `_`.
func IsWildcard(p *ir.Expr) bool { return p != nil && p.Op == ir.OpVar && p.Var.Meta == ir.MetaAny }

// Suits reports whether a metavariable of that kind can stand for e.
func Suits(kind ir.MetaKind, e *ir.Expr) bool {
	switch kind {
	case ir.MetaVar:
		return e.Op == ir.OpVar
	case ir.MetaConst:
		return e.Op == ir.OpConst
	case ir.MetaExpr:
		return e.Op.IsValue()
	}
	return kind == ir.MetaAny
}

func bindExpr(meta *ir.Var, e *ir.Expr, env []any) bool {
	if meta.Meta == ir.MetaAny {
		return true
	}
	if bound := env[meta.ID]; bound != nil {
		return bound.(*ir.Expr).Equal(e)
	}
	if !Suits(meta.Meta, e) {
		return false
	}
	env[meta.ID] = e
	return true
}

// Bind binds a metavariable to a value of its kind, or reports whether it has that value already.
func Bind(meta *ir.Var, value any, env []any) bool {
	if meta.Meta == ir.MetaAny {
		return true
	}
	if env[meta.ID] == nil {
		env[meta.ID] = value
		return true
	}
	return Equal(env[meta.ID], value)
}

// Stmt is [Expr] for a simple statement or a condition.
func Stmt(p, s ir.Stmt, env []any) bool {
	if p.Kind == ir.Declare && s.Kind == ir.Declare && p.Src.IsUnset() != s.Src.IsUnset() {
		return false // `var x: _` says that x is zeroed
	}
	return Admits(p, s.Kind) && (p.Dst == nil) == (s.Dst == nil) && Expr(p.Dst, s.Dst, env) && Expr(p.Src, s.Src, env)
}

// Admits reports whether a statement of that kind can fit p.
func Admits(p ir.Stmt, kind ir.StmtKind) bool {
	return p.Kind == kind || p.Kind == ir.Assign && (kind == ir.Call || kind == ir.New) && IsWildcard(p.Src)
}

// Equal reports whether two bound values are the same. Nodes compare by identity.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case *ir.Expr:
		b, ok := b.(*ir.Expr)
		return ok && a.Equal(b)
	case ir.Stmt:
		b, ok := b.(ir.Stmt)
		return ok && a.Equal(b)
	case interface{ Equal(any) bool }:
		return a.Equal(b)
	}
	return a == b
}

// Text returns a bound value as a user writes it; a node is its name.
func Text(value any) string {
	switch value := value.(type) {
	case *ir.Node:
		return value.Name()
	case fmt.Stringer:
		return value.String()
	}
	return "_"
}
