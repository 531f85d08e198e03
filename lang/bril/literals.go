package bril

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// A constant is a literal that some instruction takes as an operand, and so needs in a variable.
type constant struct {
	value *ir.Expr
	name  string
	uses  []*ir.Node
}

// literalName returns a name that says the value of a literal, and that no other literal has.
func (s *selector) literalName(e *ir.Expr) string {
	t := s.typeOf(e.Type, e.Pos)
	switch {
	case t.Kind == ir.Pointer:
		return "nil." + strings.NewReplacer("<", ".", ">", "").Replace(typeName(t.Elem))
	case t == boolType:
		return "c." + e.String()
	case t == charType:
		return "char." + strconv.FormatUint(e.Bits, 10)
	case t == floatType:
		return "f." + strings.NewReplacer("-", "m", "+", "").Replace(strconv.FormatFloat(e.Float(), 'g', -1, 64))
	}
	return "c." + strings.Replace(strconv.FormatInt(e.Int(), 10), "-", "m", 1)
}

// literal returns the variable that holds a literal when n starts.
func (s *selector) literal(n *ir.Node, e *ir.Expr) string {
	if v := s.varHolding(n, e); v != nil {
		return s.name(v)
	}
	key := s.literalName(e)
	c := s.constantOf[key]
	if c == nil {
		c = &constant{value: e, name: s.taken.fresh(key)}
		s.constantOf[key] = c
		s.constants = append(s.constants, c)
	}
	c.uses = append(c.uses, n)
	return c.name
}

// varHolding returns a variable that holds a literal at n, or nil. It looks back along the straight line before n.
func (s *selector) varHolding(n *ir.Node, e *ir.Expr) *ir.Var {
	const furthest = 32
	changed := make([]*ir.Var, 0, furthest)
	for len(changed) < furthest && s.preds[n.ID] == 1 {
		n = s.forest.Idom(n)
		v := effects.Def(n.Stmt)
		if v != nil && n.Src.Equal(e) && e.Type.Kind != ir.Pointer && !slices.Contains(changed, v) {
			return v
		}
		changed = append(changed, v)
	}
	return nil
}

// fitsConst reports whether one `const` can give a literal. JSON has no infinity or NaN, Bril has no nil, and its
// reference interpreter reads every number as a float.
func fitsConst(e *ir.Expr) bool {
	if e.Type == floatType {
		return !math.IsInf(e.Float(), 0) && !math.IsNaN(e.Float())
	}
	rounded := float64(e.Int())
	return e.Type.Kind != ir.Pointer && rounded < 1<<63 && int64(rounded) == e.Int()
}

// materialize returns the instructions that put a literal in a variable.
func (s *selector) materialize(at *ir.Node, dest string, e *ir.Expr) []instr {
	var code []instr
	add := func(op opcode, dest string, t *ir.Type, bits uint64, args ...string) {
		code = append(code, instr{op: op, dest: dest, typ: t, bits: bits, args: args, pos: at.Pos, line: at.Line})
	}
	t := s.typeOf(e.Type, at.Pos)
	if fitsConst(e) {
		add(opConst, dest, t, e.Bits)
		return code
	}
	part := s.taken.fresh("part")
	switch {
	case t.Kind == ir.Pointer: // like nil, a freed pointer can be copied and moved but not followed
		add(opConst, part, intType, 1)
		add(opAlloc, dest, t, 0, part)
		add(opFree, "", nil, 0, dest)
	case t == floatType:
		sign := math.Copysign(float64(fromBool(math.IsInf(e.Float(), 0))), e.Float())
		add(opConst, dest, t, math.Float64bits(sign))
		add(opConst, part, t, 0)
		add(opFDiv, dest, t, 0, dest, part)
	default:
		add(opConst, dest, t, e.Bits&^math.MaxUint32)
		add(opConst, part, t, e.Bits&math.MaxUint32)
		add(opAdd, dest, t, 0, dest, part)
	}
	return code
}
