package blocks

// This file tells which expressions of a rule surely have one type. An operator on anything but ints is an unknown
// function, and it must be another one for each type: 200 + 100 is not the same for an int and a u8. Two expressions whose
// types are not known to agree get different names for them, which loses proofs and never makes one.

import (
	"strings"

	"transcheck/ir"
)

// A valueType is the name of a type, or of the unknown type of some expression.
type valueType string

const (
	intType  valueType = "int"
	boolType valueType = "bool"
)

// A typing is a union-find structure over the names of types.
type typing struct {
	model  *model
	parent map[valueType]valueType
	cache  map[*ir.Expr]valueType
}

func newTyping(m *model) *typing {
	y := &typing{model: m, parent: map[valueType]valueType{}}
	for _, class := range m.variant.classes {
		for _, x := range class[1:] {
			y.unify(x.Ref, class[0].Ref)
		}
	}
	for _, l := range m.facts.Atoms {
		switch {
		case l.Negated:
		case l.Name == "same_type":
			y.unify(l.Terms[0], l.Terms[1])
		case l.Name == "type" && l.Type == ir.BoolType:
			y.unify(l.Terms[0], ir.BoolConst(true))
		}
	}
	for _, n := range m.graphs[old].nodes { // the old program is well typed, and has no conversions that do not show
		n.eachExpr(func(whole *ir.Expr) {
			whole.Walk(func(e *ir.Expr) {
				if e.Op.IsComparison() || e.Op == ir.OpMul || e.Op == ir.OpDiv || e.Op == ir.OpMin || e.Op == ir.OpMax {
					y.unify(e.Args[0], e.Args[1])
				}
			})
		})
		if n.kind == assign {
			y.unify(n.target.Ref, n.expr)
		}
	}
	typed := map[*ir.Var]bool{} // a fresh variable has the type of its first assignment
	for _, n := range m.graphs[newer].nodes {
		x := n.target
		if n.kind == action && isVariable(n.stmt.Stmt.Dst) {
			x = n.stmt.Stmt.Dst.Var
		}
		if n.kind == assign && m.isFresh(x) && !typed[x] {
			y.join(y.of(x.Ref), y.of(n.expr))
		}
		typed[x] = true
	}
	y.cache = map[*ir.Expr]valueType{}
	return y
}

// unify takes in that two expressions have one type. A number among them says nothing, since it fits several.
func (y *typing) unify(a, b *ir.Expr) {
	if !isNumber(a) && !isNumber(b) {
		y.join(y.of(a), y.of(b))
	}
}

func isNumber(e *ir.Expr) bool { return isLiteral(e) && e.Type != ir.BoolType }

func (y *typing) join(a, b valueType) {
	switch {
	case a == b:
	case a != intType && a != boolType:
		y.parent[a] = b
	case b != intType && b != boolType:
		y.parent[b] = a
	}
}

// of returns the type of an expression.
func (y *typing) of(e *ir.Expr) valueType {
	of, isKnown := y.cache[e]
	if isKnown {
		return of
	}
	of = y.own(e)
	for y.parent[of] != "" {
		of = y.parent[of]
	}
	if y.cache != nil {
		y.cache[e] = of
	}
	return of
}

func (y *typing) own(e *ir.Expr) valueType {
	m := y.model
	switch {
	case e.Op == ir.OpVar && (e.Var.Meta == 0 || m.facts.IsInt(e)):
		return intType
	case e.Op == ir.OpVar:
		return valueType("that of " + m.nameOf(e.Var))
	case e.Op == ir.OpConvert && e.Type.IsBounded():
		return valueType("bounded " + e.Type.String())
	case e.Op == ir.OpConst || e.Op == ir.OpConvert:
		return valueType(e.Type.String())
	case e.Op.IsBoolean():
		return boolType
	case y.hasIntOperands(e):
		return intType
	}
	if e.Op == ir.OpAdd || e.Op == ir.OpMul || e.Op == ir.OpDiv || e.Op == ir.OpMin || e.Op == ir.OpMax {
		if left := y.of(e.Args[0]); !isLiteral(e.Args[0]) && (isLiteral(e.Args[1]) || left == y.of(e.Args[1])) {
			return left
		}
	}
	return valueType("that of " + y.signature(e))
}

// hasIntOperands reports whether e is arithmetic or a comparison on ints, if it is well typed. An operand that reads an
// int variable is no literal, so it makes the other an int too; but an int may be added to a pointer.
func (y *typing) hasIntOperands(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpNeg, ir.OpAbs:
		return y.of(e.Args[0]) == intType
	case ir.OpMin, ir.OpMax, ir.OpFloorDiv:
	default:
		if !e.Op.IsArithmetic() && !e.Op.IsComparison() {
			return false
		}
	}
	left, right := y.of(e.Args[0]) == intType, y.of(e.Args[1]) == intType
	mayMovePointer := e.Op == ir.OpAdd || e.Op == ir.OpSub
	return left && (right || e.Args[0].Any(isVariable)) || right && e.Args[1].Any(isVariable) && !mayMovePointer
}

// signature returns a name for the operator of e at the types of its operands.
func (y *typing) signature(e *ir.Expr) string {
	name := e.Op.String()
	switch e.Op {
	case ir.OpHole:
		name = y.model.nameOf(e.Var)
	case ir.OpIndex:
		name = "element"
	case ir.OpConvert:
		name = "to " + string(y.of(e))
	}
	return name + y.list(e.Args)
}

func (y *typing) list(operands []*ir.Expr) string {
	var names []string
	for _, operand := range operands {
		names = append(names, string(y.of(operand)))
	}
	return "(" + strings.Join(names, ", ") + ")"
}
