package gen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"transcheck/ir"
)

// A writer adds to one sketch. It draws on few variables, so that statements bear on one another.
type writer struct {
	*Sketch
	*rand.Rand
	aim     *Aim
	indices []*ir.Var // of the counted loops around the place where it writes
}

func (w *writer) chance(percent int) bool { return w.IntN(100) < percent }

func pick[T any](w *writer, items ...T) T { return items[w.IntN(len(items))] }

// variables returns the variables of a type.
func (w *writer) variables(t *ir.Type) []*ir.Var {
	names := "uv"
	switch {
	case t.Same(w.mainType):
		names = "xyz"
	case t.Kind == ir.Pointer:
		names = "pq"
	case t.Kind == ir.Array:
		names = "ab"
	}
	return w.declare(t.String(), names, t)
}

// declare returns a group of variables, one for each letter.
func (w *writer) declare(group, letters string, t *ir.Type) []*ir.Var {
	if w.vars[group] == nil {
		for _, letter := range letters {
			name := string(letter)
			for k := 2; slices.ContainsFunc(w.named, func(v *ir.Var) bool { return v.Name == name }); k++ {
				name = string(letter) + strconv.Itoa(k)
			}
			w.named = append(w.named, ir.NewVar(name, t, 0))
			w.vars[group] = append(w.vars[group], w.named[len(w.named)-1])
		}
	}
	return w.vars[group]
}

func (w *writer) size() *ir.Expr { return w.declare("sizes", "nm", ir.IntType)[0].Ref }

func (w *writer) counters() []*ir.Var { return w.declare("indices", "ijk", ir.IntType) }

// arrayType has fixed extents, so that no input makes a run costly.
func arrayType(elem *ir.Type, rank int) *ir.Type {
	extent := ir.IntConst([]int64{10, 7, 3}[min(rank, 3)-1])
	for range rank {
		elem = ir.ArrayOf(extent, elem)
	}
	return elem
}

func (w *writer) variable(t *ir.Type) *ir.Expr {
	switch {
	case t == ir.IntType && len(w.indices) > 0 && w.chance(25):
		return pick(w, w.indices...).Ref
	case t == ir.IntType && w.features.has(Loops) && (w.chance(5) || w.aim.loops && w.chance(12)):
		return pick(w, w.size(), w.counters()[0].Ref, w.counters()[1].Ref)
	}
	return pick(w, w.variables(t)...).Ref
}

func (w *writer) constant(t *ir.Type) *ir.Expr {
	v := pick[int64](w, 0, 0, 1, 1, 2, 2, 3, -1, -1, -2, 4, 5, 7)
	if len(w.aim.numbers) > 0 && w.chance(25) {
		v = pick(w, w.aim.numbers...) + pick[int64](w, 0, 0, 1, -1)
	}
	switch {
	case t.Kind == ir.Bool:
		return ir.BoolConst(w.chance(50))
	case t.Kind == ir.Pointer:
		v = 0
	case t.IsFloat():
		f := pick(w, float64(v), float64(v), math.Copysign(0, -1), 0.1, 0.5, 1e16, 1e30, pick(w, math.NaN(), math.Inf(1)))
		if t.Kind == ir.F32 {
			f = float64(float32(f))
		}
		v = int64(math.Float64bits(f))
	case t.Wraps() && w.chance(30):
		v = v%2 + 1<<(t.Width()-1)
	}
	return &ir.Expr{Op: ir.OpConst, Type: t, Bits: uint64(t.Wrap(v))}
}

func plus(e *ir.Expr, k int64) *ir.Expr {
	switch {
	case k > 0:
		return ir.Binary(ir.OpAdd, e, ir.IntConst(k))
	case k < 0:
		return ir.Binary(ir.OpSub, e, ir.IntConst(-k))
	}
	return e
}

// subscript favours the index of the loop at the same depth, give or take one.
func (w *writer) subscript(dimension, rank int) *ir.Expr {
	if len(w.indices) == 0 || w.chance(12) {
		if w.chance(45) {
			return w.variable(ir.IntType)
		}
		if w.mainType == ir.IntType && w.chance(30) {
			return w.elementOf(w.variable(arrayType(w.mainType, rank)))
		}
		return ir.IntConst(pick[int64](w, 0, 1, 1))
	}
	index := pick(w, w.indices...)
	if at := len(w.indices) - rank + dimension; at >= 0 && w.chance(75) {
		index = w.indices[at]
	}
	return plus(index.Ref, pick[int64](w, 0, 0, 0, 1, -1))
}

func (w *writer) element(t *ir.Type) *ir.Expr {
	if w.space != nil && len(w.indices) > 0 && w.chance(92) {
		return w.fittedElement(t)
	}
	rank := 1
	if len(w.indices) > 1 && w.chance(75) || w.chance(5) {
		rank = 2
	}
	arrays := w.variables(arrayType(t, rank))
	return w.elementOf(pick(w, arrays[0], arrays[0], arrays[1]).Ref)
}

func unary(op ir.Op, t *ir.Type, x *ir.Expr) *ir.Expr {
	return &ir.Expr{Op: op, Type: t, Args: []*ir.Expr{x}}
}

func addressOf(v *ir.Expr) *ir.Expr { return unary(ir.OpAddr, ir.PointerTo(v.Type), v) }

// place returns a variable, an element or a cell.
func (w *writer) place(t *ir.Type) *ir.Expr {
	switch {
	case w.features.has(Arrays) && t == w.mainType && w.chance(25+35*min(len(w.indices), 1)):
		return w.element(t)
	case w.features.has(Pointers) && (t == w.mainType && w.chance(35) || t.Kind == ir.Pointer && w.chance(5)):
		return unary(ir.OpDeref, t, w.variable(ir.PointerTo(t)))
	}
	return w.variable(t)
}

// number returns a type that has arithmetic.
func (w *writer) number() *ir.Type {
	if w.mainType.Kind == ir.Bool || w.chance(5) {
		return ir.IntType
	}
	return w.mainType
}

func (w *writer) operator(t *ir.Type) ir.Op {
	switch {
	case t.IsFloat() && w.chance(15):
		return ir.OpDiv
	case t.IsInteger() && w.features.has(Division) && w.chance(35):
		return pick(w, ir.OpDiv, ir.OpDiv, ir.OpRem)
	}
	return pick(w, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpMul)
}

var comparisons, binaryOps = ir.Ops(ir.Op.IsComparison), ir.Ops(ir.Op.IsBinary)

func (w *writer) comparison() ir.Op { return pick(w, comparisons...) }

// expr returns an expression with at most that many levels of operators.
func (w *writer) expr(t *ir.Type, depth int) *ir.Expr {
	switch {
	case t.Kind == ir.Pointer && w.chance(55):
		return addressOf(w.variable(t.Elem))
	case t.Kind == ir.Pointer && w.chance(15):
		return pick(w, w.constant(t), plus(w.variable(t), 1))
	case t.Kind == ir.Pointer && depth > 0 && w.chance(25):
		return ir.Binary(ir.OpAdd, w.variable(t), w.place(ir.IntType))
	case t.Kind == ir.Bool && (t != w.mainType || depth > 0 && w.chance(50)):
		return w.condition(depth)
	case t.Kind != ir.Pointer && depth == 0 && w.chance(25), t.Kind != ir.Pointer && w.chance(10):
		return w.constant(t)
	case t.Kind == ir.Pointer || t.Kind == ir.Bool || depth == 0 || w.chance(25):
		return w.place(t)
	case w.chance(6):
		return unary(pick(w, ir.OpNeg, ir.OpAbs), t, w.place(t))
	case w.chance(3):
		return ir.Binary(pick(w, ir.OpMin, ir.OpMax), w.place(t), w.expr(t, 0))
	case t != w.mainType && t == ir.IntType && w.chance(20):
		return unary(ir.OpConvert, t, w.place(w.mainType))
	}
	return ir.Binary(w.operator(t), w.expr(t, depth-1), w.expr(t, w.IntN(depth)))
}

func (w *writer) condition(depth int) *ir.Expr {
	switch t := w.number(); {
	case depth > 0 && w.chance(12):
		return ir.Binary(pick(w, ir.OpAnd, ir.OpOr), w.condition(0), w.condition(depth))
	case w.chance(4):
		return pick(w, ir.BoolConst(w.chance(50)), unary(ir.OpNot, ir.BoolType, w.condition(0)))
	case w.mainType == ir.BoolType && w.chance(50):
		return w.place(w.mainType)
	default:
		return ir.Binary(w.comparison(), w.expr(t, w.IntN(depth+1)), w.expr(t, 0))
	}
}

// folded returns an expression made of constants.
func (w *writer) folded(t *ir.Type) *ir.Expr {
	switch operands := w.number(); t.Kind {
	case ir.Bool:
		return ir.Binary(w.comparison(), w.constant(operands), w.constant(operands))
	case ir.Pointer:
		return w.constant(t)
	}
	return ir.Binary(w.operator(t), w.constant(t), w.constant(t))
}
