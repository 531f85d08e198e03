package ir

import "math"

// The types int32 and int64 are C's signed integers: an int that must fit in so many bits. They mix freely with
// int and with each other, and a literal is always an int. An operation has the widest type of its other operands,
// and faults if its result does not fit that. So with x: int32,
//
//	x + 1           faults if x is 2147483647
//	int64(x) + 1    does not
//
// The conversion in the second line is only notation. The tree is that of the first, with another Type.

// IsBounded reports whether t is int32 or int64.
func (t *Type) IsBounded() bool { return t.Bits != 0 }

// Unbounded returns int for int32 and int64, and any other type as it is.
func (t *Type) Unbounded() *Type {
	if t != nil && t.IsBounded() {
		return IntType
	}
	return t
}

// Fits reports whether v is within the bounds of t, if t has any.
func (t *Type) Fits(v int64) bool { return t != Int32Type || math.MinInt32 <= v && v <= math.MaxInt32 }

// Holds reports whether every value of u is one of t, for two types of the kind Int.
func (t *Type) Holds(u *Type) bool { return !t.IsBounded() || u.IsBounded() && u.Bits <= t.Bits }

// impliedType returns the type that the notation gives to an operation on operands of the kind Int.
func impliedType(operands []*Expr) *Type {
	var widest *Type
	for _, e := range operands {
		if e.Op != OpConst && (widest == nil || !widest.Holds(e.Type)) {
			widest = e.Type
		}
	}
	if widest == nil {
		return IntType
	}
	return widest
}

// withoutWidening returns the operand of a conversion that only chooses the type of an operation; else e.
func withoutWidening(e *Expr) *Expr {
	if e.Op != OpConvert || e.Type.Kind != Int || e.Args[0].Type.Kind != Int {
		return e
	}
	x := e.Args[0]
	if x.Op == OpConst && e.Type.IsBounded() && e.Type.Fits(x.Int()) || x.Type != e.Type && e.Type.Holds(x.Type) {
		return x
	}
	return e
}

// ShowingBounds returns e with the conversions that its text needs to give each operation the bounds that it has.
// [Expr.String] leaves those out. e may be nil.
func (e *Expr) ShowingBounds() *Expr {
	if e == nil || len(e.Args) == 0 {
		return e
	}
	e = e.MapArgs((*Expr).ShowingBounds)
	if !e.Op.computes() || e.Type.Kind != Int || e.Args[0].Type.Kind != Int {
		return e
	}
	implied := impliedType(e.Args)
	if implied == e.Type {
		return e
	}
	made := *e
	if e.Type.Holds(implied) || !anyVaries(e.Args) {
		made.Args = append([]*Expr{Convert(e.Type, e.Args[0])}, e.Args[1:]...)
		return &made
	}
	made.Type = implied
	return Convert(e.Type, &made)
}

func anyVaries(operands []*Expr) bool {
	for _, e := range operands {
		if e.Op != OpConst {
			return true
		}
	}
	return false
}
