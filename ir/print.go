package ir

import (
	"math"
	"slices"
	"strconv"
)

func (e *Expr) precedence() int {
	switch {
	case e.Op.in(infix|prefix) || e.Op == OpHole:
		return e.Op.Precedence()
	case e.Op == OpConst && e.Type.Kind == Float && !isFinite(e.Float()):
		return OpDiv.Precedence()
	case e.Op == OpConvert && e.Type.Kind == Pointer || e.Op == OpFunc:
		return precProduct
	}
	return precOperand
}

func isFinite(v float64) bool { return !math.IsInf(v, 0) && !math.IsNaN(v) }

func (e *Expr) String() string { return string(e.Append(nil)) }

// Append appends e as it is written, with the fewest parentheses that keep its tree.
func (e *Expr) Append(b []byte) []byte {
	switch {
	case e.Op == OpVar:
		return append(b, e.Var.Name...)
	case e.Op == OpConst:
		return e.appendConst(b)
	case e.Op == OpIndex:
		return appendExtents(e.Args[0].appendWithin(b, precOperand), e.Args[1:])
	case e.Op == OpMember:
		base := e.Args[0]
		if base.Op == OpDeref && base.Type != nil {
			base = base.Args[0]
		}
		return append(base.appendWithin(b, precOperand), "."+e.Field.Name...)
	case e.Op == OpFunc:
		return append(b, "func "+e.Callee.Name...)
	case e.Op == OpHole:
		b = append(e.Args[0].appendWithin(b, precPrefix), " "+e.Var.Name+" "...)
		return e.Args[1].appendWithin(b, precPrefix)
	case e.Op.IsBinary():
		b = append(e.Args[0].appendWithin(b, e.precedence()), ' ')
		b = append(append(b, e.Op.String()...), ' ')
		return e.Args[1].appendWithin(b, e.precedence()+1)
	case e.Op == OpNeg && e.Args[0].Op == OpConst: // a bare minus would join the literal
		return appendArgs(append(b, '-'), e.Args)
	case e.Op.in(prefix):
		return e.Args[0].appendWithin(append(b, e.Op.String()...), precPrefix)
	case e.Op == OpConvert && e.Type.Kind == Pointer:
		return append(e.Args[0].appendWithin(b, precPrefix), " as "+e.Type.String()...)
	case e.Op == OpConvert:
		return appendArgs(append(b, e.Type.String()...), e.Args)
	case e.Op == OpCall:
		return appendArgs(append(b, e.Callee.Name...), e.Args)
	case e.Op == OpNew:
		return append(appendExtents(append(b, "new "...), e.Args), e.Type.Elem.String()...)
	case e.IsUnset():
		return append(appendExtents(b, e.Args), e.Type.Element().String()+" unset"...)
	case e.Op == OpShape:
		return append(appendExtents(b, e.Args), e.Type.Element().String()...)
	}
	return appendArgs(append(b, e.Op.String()...), e.Args)
}

func (e *Expr) appendWithin(b []byte, least int) []byte {
	if e.precedence() >= least {
		return e.Append(b)
	}
	return append(e.Append(append(b, '(')), ')')
}

func appendArgs(b []byte, args []*Expr) []byte {
	b = append(b, '(')
	for i, arg := range args {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = arg.Append(b)
	}
	return append(b, ')')
}

func appendExtents(b []byte, extents []*Expr) []byte {
	for _, e := range extents {
		b = append(e.Append(append(b, '[')), ']')
	}
	return b
}

// appendConst writes a literal of a sized type as a conversion, `u8(3)`, which the parser reads as that literal.
func (e *Expr) appendConst(b []byte) []byte {
	switch t := e.Type; t.Kind {
	case Pointer:
		return append(b, "nil"...)
	case Bool:
		return strconv.AppendBool(b, e.Bits != 0)
	case Int:
		return strconv.AppendInt(b, e.Int(), 10)
	case Float:
		return AppendFloat(b, e.Float())
	case F32:
		return append(AppendFloat(append(b, "f32("...), shortestFor(float32(e.Float()))), ')')
	default:
		return append(strconv.AppendInt(append(b, t.String()+"("...), e.Int(), 10), ')')
	}
}

// shortestFor returns the float with the shortest text that `f32(…)` reads as v.
func shortestFor(v float32) float64 {
	short, err := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
	if err != nil || math.Abs(short) > math.MaxFloat32 || float32(short) != v {
		return float64(v)
	}
	return short
}

// AppendFloat appends the shortest text that reads back as the float v.
func AppendFloat(b []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(b, "0.0 / 0.0"...)
	case math.IsInf(v, 0):
		return append(AppendFloat(b, math.Copysign(1, v)), " / 0.0"...)
	case v != 0 && (math.Abs(v) < 1e-5 || math.Abs(v) >= 1e16):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	}
	start := len(b)
	b = strconv.AppendFloat(b, v, 'f', -1, 64)
	if !slices.Contains(b[start:], '.') {
		b = append(b, ".0"...)
	}
	return b
}

var stmtWords = [StmtKinds]string{
	Skip: "skip", Entry: "entry", Exit: "exit", Declare: "var", Read: "read",
	Write: "write", Free: "free", Return: "return", Cond: "if",
}

func (s Stmt) String() string { return string(s.Append(nil)) }

// Append appends s as it is written; a condition is `if e`.
func (s Stmt) Append(b []byte) []byte {
	word := stmtWords[s.Kind]
	b = append(b, word...)
	if word != "" && (s.Dst != nil || s.Src != nil) {
		b = append(b, ' ')
	}
	if s.Dst != nil {
		b = s.Dst.Append(b)
	}
	switch {
	case s.Src == nil:
		return b
	case s.Kind == Declare:
		b = append(b, ": "...)
	case s.Dst != nil:
		b = append(b, " := "...)
	}
	return s.Src.Append(b)
}
