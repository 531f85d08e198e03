package ir

import (
	"math"
	"slices"
)

// A Var is a variable of one function, or in a pattern a metavariable. Clones of a function share their Vars.
type Var struct {
	Name string
	Type *Type    // nil in a pattern
	ID   int32    // the index in Func.Vars; of a metavariable, its slot in a binding
	Pos  Pos      // of its first mention
	Ref  *Expr    // the one OpVar expression that names it
	Meta MetaKind // zero for a program's variable
	// Shown, if not empty, is what messages call it: its name in the source text, or for a temporary what it holds.
	Shown string
	// Restrict promises of a pointer that, while its function runs, what is changed is reached either only or never
	// by way of it.
	Restrict bool
	// MayBeUnset says that its function has a `var … unset` for it.
	MayBeUnset bool
	Global     *Global // nil for a parameter or a local
}

// A MetaKind says what a metavariable stands for.
type MetaKind uint8

// The kinds of metavariable. MetaAny is the wildcard `_`, whose ID is -1.
const (
	MetaNode MetaKind = iota + 1
	MetaVar
	MetaConst
	MetaExpr
	MetaStmt
	MetaBlock
	MetaOp
	MetaAny
)

func (k MetaKind) String() string {
	return [...]string{"", "node", "var", "const", "expr", "stmt", "block", "op", "_"}[k]
}

// NewVar returns a variable that belongs to no function. See also [Func.AddVar].
func NewVar(name string, t *Type, id int32) *Var {
	both := &struct {
		Var
		ref Expr
	}{Var: Var{Name: name, Type: t, ID: id}}
	both.ref = Expr{Op: OpVar, Type: t, Var: &both.Var}
	both.Ref = &both.ref
	return &both.Var
}

// SetType gives a variable its type, while its function is being read.
func (v *Var) SetType(t *Type) { v.Type, v.Ref.Type = t, t }

// An Expr is a syntax tree. It is immutable once its program has loaded, so trees share subtrees freely.
type Expr struct {
	Op     Op
	Pos    Pos   // of the operator; none for OpVar and for what a rewrite made
	Type   *Type // nil for a call without a result, and in a pattern for all but literals and conversions
	Args   []*Expr
	Var    *Var
	Callee *Signature
	Field  *Field
	Bits   uint64 // an integer, 0 or 1 for a bool, 0 for nil, the binary64 bits of a float or an f32
}

// IntConst returns an int literal.
func IntConst(v int64) *Expr { return &Expr{Op: OpConst, Type: IntType, Bits: uint64(v)} }

// FloatConst returns a float literal.
func FloatConst(v float64) *Expr {
	return &Expr{Op: OpConst, Type: FloatType, Bits: math.Float64bits(v)}
}

// BoolConst returns true or false.
func BoolConst(v bool) *Expr {
	e := &Expr{Op: OpConst, Type: BoolType}
	if v {
		e.Bits = 1
	}
	return e
}

// Binary returns x op y, for operands that are known to suit op. An int result is unbounded.
func Binary(op Op, x, y *Expr) *Expr {
	e := &Expr{Op: op, Type: x.Type.Unbounded(), Args: []*Expr{x, y}}
	if op.IsBoolean() {
		e.Type = BoolType
	}
	return e
}

// Convert returns x converted to a type.
func Convert(to *Type, x *Expr) *Expr { return &Expr{Op: OpConvert, Type: to, Args: []*Expr{x}} }

// Int returns the value of an integer literal.
func (e *Expr) Int() int64 { return int64(e.Bits) }

// Float returns the value of a float or f32 literal.
func (e *Expr) Float() float64 { return math.Float64frombits(e.Bits) }

// Equal reports whether e and f are the same tree. Either may be nil. Variables compare by identity.
// The bounds of operations do not count, so the two have the same value where neither overflows.
func (e *Expr) Equal(f *Expr) bool {
	if e == f {
		return true
	}
	if e == nil || f == nil || !e.SameHead(f) {
		return false
	}
	for i, arg := range slices.Backward(e.Args) { // a long chain lies in the first operand, so the others tell sooner
		if !arg.Equal(f.Args[i]) {
			return false
		}
	}
	return true
}

// SameHead reports whether e and f are equal but for what their operands are.
func (e *Expr) SameHead(f *Expr) bool {
	if e.Op != f.Op || e.Var != f.Var || e.Bits != f.Bits || len(e.Args) != len(f.Args) {
		return false
	}
	switch e.Op {
	case OpConst:
		return e.Type == f.Type || e.Type.Kind == Pointer && f.Type.Kind == Pointer
	case OpConvert, OpNew, OpShape:
		return e.Type.Same(f.Type)
	case OpCall, OpFunc:
		return e.Callee.Name == f.Callee.Name
	case OpMember:
		return e.Field.Name == f.Field.Name
	}
	return true
}

// Any reports whether test holds of e or of some part of it. A nil e has no parts.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return false
}

// Walk visits e and then each of its parts, left to right.
func (e *Expr) Walk(visit func(*Expr)) {
	e.Any(func(part *Expr) bool { visit(part); return false })
}

// Mentions reports whether v occurs in e.
func (e *Expr) Mentions(v *Var) bool {
	return e.Any(func(part *Expr) bool { return part.Var == v })
}

// MapArgs returns e with f applied to each operand; e itself if none changed.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	made := e
	for i, arg := range e.Args {
		if mapped := f(arg); mapped != arg {
			if made == e {
				fresh := *e
				fresh.Args = append([]*Expr(nil), e.Args...)
				made = &fresh
			}
			made.Args[i] = mapped
		}
	}
	return made
}
