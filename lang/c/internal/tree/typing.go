package tree

import (
	"cmp"

	"transcheck/internal/csyntax"
)

// This file gives each operator the type of its result (C11 6.5), and says why it has no model if it has none.

// unsuited is the reason for an operation that C does not allow, though the parser has let it pass.
const unsuited = "its operands do not suit it"

// whyOther returns the reason for an operation on values of some types, if one of them has no model.
func whyOther(types ...*Type) string {
	for _, t := range types {
		if t.Kind == OtherType {
			return "a value is " + t.Why
		}
	}
	return ""
}

// canMove reports whether t is a pointer whose steps have a known size.
func canMove(t *Type) bool {
	if t.Kind != PointerType {
		return false
	}
	_, known := t.Elem.Element().Size()
	return known && (t.Elem.Kind != ArrayType || t.Elem.Count >= 0 || t.Elem.Extent != nil)
}

func binaryType(op string, left, right *Expr) (t *Type, why string) {
	x, y := left.Type.Unqualified(), right.Type.Unqualified()
	level := csyntax.PrecedenceOf(op)
	integer := TypeOf(csyntax.Int)
	compares := level == csyntax.PrecRelation || op == "==" || op == "!="
	switch {
	case op == ",":
		return y, ""
	case (op == "&&" || op == "||") && x.IsScalar() && y.IsScalar():
		return integer, ""
	case compares && (x.Kind == y.Kind && x.IsScalar() || x.Kind == PointerType && right.IsZero() ||
		y.Kind == PointerType && left.IsZero()):
		return integer, ""
	case (compares || op == "&&" || op == "||") && x.size <= 0 && y.size <= 0 && whyOther(x, y) == "":
		return integer, "it compares a pointer with an integer"
	case (op == "<<" || op == ">>") && x.IsInteger() && y.IsInteger():
		return x.Promoted(), ""
	case x.IsInteger() && y.IsInteger(),
		x.Kind == NumberType && y.Kind == NumberType && (op == "*" || op == "/" || level == csyntax.PrecSum):
		return commonType(x, y), ""
	case level == csyntax.PrecSum && canMove(x) && y.IsInteger():
		return x, ""
	case op == "+" && x.IsInteger() && canMove(y):
		return y, ""
	case op == "-" && canMove(x) && canMove(y):
		return TypeOf(csyntax.Long), ""
	}
	return resultOfOther(x, y), cmp.Or(whyOther(x, y), unsuited)
}

// resultOfOther returns the type of an operation without a model. It has none either, and names that of an operand.
func resultOfOther(operands ...*Type) *Type {
	for _, t := range operands {
		if t.Kind == OtherType {
			return &Type{Kind: OtherType, Why: t.Why}
		}
	}
	return unknownType
}

func choiceType(condition, left, right *Expr) (t *Type, why string) {
	x, y := left.Type.Unqualified(), right.Type.Unqualified()
	switch {
	case x.Kind == VoidType || y.Kind == VoidType:
		t = voidType
	case x.Kind == NumberType && y.Kind == NumberType:
		t = commonType(x, y)
	case x.Kind == PointerType && right.IsZero(), x.Kind == RecordType && x.Record == y.Record:
		t = x
	case y.Kind == PointerType && left.IsZero():
		t = y
	case x.Kind == PointerType && y.Kind == PointerType:
		t = x
		if y.Elem.Kind == VoidType || y.Elem.Element().Why != "" && x.Elem.Kind != VoidType {
			t = y
		}
		if x.Elem.Element().Const || y.Elem.Element().Const {
			t = t.Elem.AsConst().Pointer()
		}
	default:
		return resultOfOther(x, y), cmp.Or(whyOther(x, y), unsuited)
	}
	return t, whyNotConverted(condition, TypeOf(csyntax.Bool))
}

// whyNotConverted says why the conversion of e to a type has no model, or returns "".
func whyNotConverted(e *Expr, to *Type) string {
	from := e.Type.Decayed()
	switch {
	case to.Kind == VoidType:
		return ""
	case to.Kind == PointerType && from.IsInteger() && !e.IsZero():
		return "it converts an integer to a pointer"
	case to.Kind == PointerType && (from.Kind == PointerType || from.IsInteger()),
		to.Kind == NumberType && from.Kind == NumberType, to.IsInteger() && from.Kind == PointerType,
		to.Kind == RecordType && to.Record == from.Record:
		return ""
	case to.Kind == RecordType && to.Record.Union:
		return "it converts a value to a union"
	}
	return cmp.Or(whyOther(from, to), unsuited)
}

// prefixed returns a unary operation.
func prefixed(op string, operand *Expr) *Expr {
	e := &Expr{Kind: Unary, Op: op, Kids: []*Expr{operand}}
	switch t := operand.Type.Unqualified(); {
	case op == "&":
		e.Type = operand.Type.Pointer()
	case op == "*" && t.Kind == PointerType:
		e.Type = t.Elem
	case op == "!" && t.IsScalar():
		e.Type = TypeOf(csyntax.Int)
	case len(op) == 2 && (t.Kind == NumberType || canMove(t)):
		e.Type = t
	case op != "*" && t.IsInteger():
		e.Type = t.Promoted()
	case (op == "+" || op == "-") && t.Kind == NumberType:
		e.Type = t
	default:
		e.Type, e.Why = resultOfOther(t), cmp.Or(whyOther(t), unsuited)
	}
	return e
}

// element returns `base[subscript]`, which C also lets one write as `subscript[base]`.
func element(base, subscript *Expr) *Expr {
	if base.Type.IsInteger() {
		base, subscript = subscript, base
	}
	e := &Expr{Kind: Index, Kids: []*Expr{base, subscript}}
	if t := base.Type.Decayed(); canMove(t) && subscript.Type.IsInteger() && t.Elem.Kind != VoidType {
		e.Type = t.Elem
	} else {
		e.Type, e.Why = unknownType, cmp.Or(whyOther(t, subscript.Type), unsuited)
	}
	return e
}

// member returns `base.name` or `base->name`, with one more Select for each anonymous member on the way.
func member(base *Expr, op, name string) *Expr {
	holder := base.Type
	if op == "->" && holder.Elem != nil {
		holder = holder.Elem
	}
	var path []*Member
	if holder.Kind == RecordType {
		path = holder.Record.find(name)
	}
	if path == nil {
		return &Expr{Kind: Unknown, Type: unknownType, Kids: []*Expr{base}, Why: cmp.Or(whyOther(holder), unsuited)}
	}
	for _, m := range path {
		t := m.valueType().unmodelled(holder.Why)
		if holder.Const {
			t = t.AsConst()
		}
		base = &Expr{Kind: Select, Op: op, Type: t, Member: m, Kids: []*Expr{base}, HasEffects: base.HasEffects}
		op, holder = ".", base.Type
	}
	return base
}

// valueType returns the type of the member's values. A narrow bit-field is promoted to int, and gcc gives a wide one
// a type of its own width.
func (m *Member) valueType() *Type {
	switch size, _ := m.Type.Size(); {
	case !m.BitField || m.Width == 8*size:
		return m.Type
	case m.Width < 32:
		return TypeOf(csyntax.Int)
	}
	return unknownType
}

// Called returns the type of the function that a call of e runs, or nil if e is neither a function nor a pointer to one.
func (e *Expr) Called() *Type {
	if t := e.Type.Decayed(); t.Kind == PointerType && t.Elem.Kind == FuncType {
		return t.Elem
	}
	return nil
}

// Callee returns the function that a Call names, or nil if it goes through a pointer.
func (e *Expr) Callee() *Object {
	f := e.Kids[0].Bare()
	for f.Kind == Unary && (f.Op == "*" || f.Op == "&") {
		f = f.Kids[0].Bare()
	}
	if f.Kind != Name || f.Object.Storage != Function {
		return nil
	}
	return f.Object
}

// IsPlace reports whether e has the form of an lvalue.
func (e *Expr) IsPlace() bool {
	switch e = e.Bare(); e.Kind {
	case Name, Index, Select, String, Compound:
		return true
	}
	return e.Kind == Unary && e.Op == "*"
}

// Holder returns the array or the structure of which the place e is a part, or nil if it is a whole object or a pointer
// leads to it.
func (e *Expr) Holder() *Expr {
	e = e.Bare()
	if e.Kind == Select && e.Op == "." ||
		(e.Kind == Select || e.Kind == Index || e.Kind == Unary && e.Op == "*") && e.Kids[0].Type.Kind == ArrayType {
		return e.Kids[0].Bare()
	}
	return nil
}

// Root returns the object in which the place e lies, or nil if a pointer leads there.
func (e *Expr) Root() *Object {
	for e = e.Bare(); e.Holder() != nil; {
		e = e.Holder()
	}
	return e.Object
}
