package interp_test

import (
	"math"
	"math/big"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// The naive interpreter walks trees, keeps every integer in a big.Int and every variable in a box of its own.

type box struct {
	values     []any // *big.Int, float64, bool or pointer
	extents    []int
	heap, gone bool
}

type pointer struct {
	box *box
	at  int64
}

type naive struct {
	prog   *ir.Program
	read   []interp.Value
	output []string
	steps  int
	budget int
	counts map[*ir.Node]uint64
}

type env map[*ir.Var]*box

func need(ok bool, otherwise interp.Status) {
	if !ok {
		panic(otherwise)
	}
}

func naiveValue(t *ir.Type, bits uint64) any {
	switch {
	case t.Kind == ir.Bool:
		return bits != 0
	case t.Kind == ir.Pointer:
		return pointer{}
	case t.IsFloat():
		return math.Float64frombits(bits)
	case t.IsUnsigned():
		return new(big.Int).SetUint64(bits)
	}
	return big.NewInt(int64(bits))
}

func naiveText(v any) string {
	switch v := v.(type) {
	case *big.Int:
		return v.String()
	case float64:
		return interp.Float(v).String()
	case bool:
		return map[bool]string{true: "true", false: "false"}[v]
	}
	return map[bool]string{true: "nil", false: "pointer"}[v == pointer{}]
}

func fit(t *ir.Type, v any) any {
	switch n, _ := v.(*big.Int); {
	case t.Kind == ir.F32:
		return float64(float32(v.(float64)))
	case t.IsBounded():
		need(n.IsInt64() && n.Int64()>>(t.Bits-1) == n.Int64()>>63, interp.Fault)
	case t.Kind == ir.Int:
		need(n.IsInt64(), interp.Limit)
	case t.Wraps():
		span := new(big.Int).Lsh(big.NewInt(1), uint(t.Width()))
		if n = new(big.Int).Mod(n, span); !t.IsUnsigned() && n.BitLen() == t.Width() {
			n.Sub(n, span)
		}
		return n
	}
	return v
}

func (m *naive) place(e *ir.Expr, vars env) *any {
	switch e.Op {
	case ir.OpVar:
		return &vars[e.Var].values[0]
	case ir.OpDeref:
		p := m.eval(e.Args[0], vars).(pointer)
		need(p.box != nil && !p.box.gone && 0 <= p.at && p.at < int64(len(p.box.values)), interp.Fault)
		return &p.box.values[p.at]
	}
	array, offset := vars[e.Args[0].Var], 0
	subscripts := m.integers(e.Args[1:], vars)
	need(array != nil, interp.Fault)
	for d, index := range subscripts {
		need(0 <= index && index < array.extents[d], interp.Fault)
		offset = offset*array.extents[d] + index
	}
	return &array.values[offset]
}

func (m *naive) integers(exprs []*ir.Expr, vars env) (values []int) {
	for _, e := range exprs {
		values = append(values, int(m.eval(e, vars).(*big.Int).Int64()))
	}
	return values
}

func (m *naive) eval(e *ir.Expr, vars env) any {
	switch e.Op {
	case ir.OpConst:
		return naiveValue(e.Type, e.Bits)
	case ir.OpVar, ir.OpIndex, ir.OpDeref:
		return *m.place(e, vars)
	case ir.OpAddr:
		return pointer{box: vars[e.Args[0].Var]}
	case ir.OpNot:
		return !m.eval(e.Args[0], vars).(bool)
	case ir.OpAnd:
		return m.eval(e.Args[0], vars).(bool) && m.eval(e.Args[1], vars).(bool)
	case ir.OpOr:
		return m.eval(e.Args[0], vars).(bool) || m.eval(e.Args[1], vars).(bool)
	case ir.OpConvert:
		return fit(e.Type, naiveConvert(e.Type, m.eval(e.Args[0], vars)))
	}
	x, y := m.eval(e.Args[0], vars), m.eval(e.Args[len(e.Args)-1], vars)
	switch x := x.(type) {
	case *big.Int:
		if e.Op == ir.OpRem && e.Type.IsBounded() {
			fit(e.Type, naiveInteger(ir.OpDiv, x, y.(*big.Int)))
		}
		return fit(e.Type, naiveInteger(e.Op, x, y.(*big.Int)))
	case float64:
		return fit(e.Type, naiveFloat(e.Op, x, y.(float64)))
	case pointer:
		if by, moves := y.(*big.Int); moves && x.box != nil {
			return pointer{x.box, x.at + by.Int64()*map[ir.Op]int64{ir.OpAdd: 1, ir.OpSub: -1}[e.Op]}
		} else if moves {
			return x
		}
	}
	return (x == y) == (e.Op == ir.OpEq)
}

func naiveConvert(to *ir.Type, v any) any {
	if b, ok := v.(bool); ok {
		v = big.NewInt(map[bool]int64{true: 1}[b])
	}
	switch n, isInteger := v.(*big.Int); {
	case isInteger && to.Kind == ir.F32:
		rounded, _ := new(big.Float).SetInt(n).Float32()
		return float64(rounded)
	case isInteger && to.Kind == ir.Float:
		rounded, _ := n.Float64()
		return rounded
	case !isInteger && to.IsInteger():
		need(!math.IsNaN(v.(float64)) && !math.IsInf(v.(float64), 0), interp.Fault)
		n, _ = big.NewFloat(v.(float64)).Int(nil)
		return n
	}
	return v
}

func naiveInteger(op ir.Op, x, y *big.Int) any {
	z, order := new(big.Int), x.Cmp(y)
	switch op {
	case ir.OpNeg:
		return z.Neg(x)
	case ir.OpAbs:
		return z.Abs(x)
	case ir.OpMin, ir.OpMax:
		return map[bool]*big.Int{true: x, false: y}[(order < 0) == (op == ir.OpMin)]
	case ir.OpShl, ir.OpShr:
		need(y.IsUint64() && y.Uint64() < 64, interp.Fault)
		return map[ir.Op]func(*big.Int, uint) *big.Int{ir.OpShl: z.Lsh, ir.OpShr: z.Rsh}[op](x, uint(y.Uint64()))
	case ir.OpFloorDiv:
		need(y.Sign() != 0, interp.Fault)
		return z.Div(z.Mul(x, big.NewInt(int64(y.Sign()))), new(big.Int).Abs(y))
	case ir.OpDiv, ir.OpRem:
		need(y.Sign() != 0, interp.Fault)
	}
	if op.IsComparison() {
		return naiveFloat(op, float64(order), 0)
	}
	return map[ir.Op]func(x, y *big.Int) *big.Int{
		ir.OpAdd: z.Add, ir.OpSub: z.Sub, ir.OpMul: z.Mul, ir.OpDiv: z.Quo, ir.OpRem: z.Rem,
		ir.OpBitAnd: z.And, ir.OpBitOr: z.Or, ir.OpBitXor: z.Xor,
	}[op](x, y)
}

func naiveFloat(op ir.Op, x, y float64) any {
	return map[ir.Op]any{
		ir.OpEq: x == y, ir.OpNe: x != y, ir.OpLt: x < y, ir.OpLe: x <= y, ir.OpGt: x > y, ir.OpGe: x >= y,
		ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y, ir.OpDiv: x / y, ir.OpNeg: -x, ir.OpAbs: math.Abs(x),
		ir.OpMin: map[bool]float64{true: y, false: x}[y < x], ir.OpMax: map[bool]float64{true: y, false: x}[y > x],
		ir.OpSqrt: math.Sqrt(x), ir.OpFloor: math.Floor(x), ir.OpCeil: math.Ceil(x),
	}[op]
}

func newBox(t *ir.Type, extents []int) *box {
	b, count := &box{extents: extents}, 1
	for _, extent := range extents {
		need(extent >= 0, interp.Fault)
		count *= extent
	}
	for range count {
		b.values = append(b.values, naiveValue(t, 0))
	}
	return b
}

func (m *naive) call(f *ir.Func, args []*box) any {
	vars := env{}
	for _, v := range f.Vars {
		switch {
		case int(v.ID) < len(args):
			vars[v] = args[v.ID]
		case v.Type.Kind != ir.Array:
			vars[v] = newBox(v.Type, nil)
		}
	}
	for _, v := range f.Params {
		for d, extent := range m.integers(v.Type.Extents(), vars) {
			need(vars[v] != nil && vars[v].extents[d] == extent, interp.Fault)
		}
	}
	var result any
	if f.Result != nil {
		result = naiveValue(f.Result, 0)
	}
	for n := f.Entry.Succ[0]; n != f.Exit; {
		need(m.steps < m.budget, interp.Limit)
		m.steps++
		m.counts[n]++
		n = n.Succ[m.exec(n, vars, &result)]
	}
	for v, b := range vars {
		b.gone = v.Type.Kind != ir.Array
	}
	return result
}

func (m *naive) exec(n *ir.Node, vars env, result *any) (slot int) {
	var value any
	if n.Src != nil && n.Src.Op.IsValue() {
		value = m.eval(n.Src, vars)
	}
	switch n.Kind {
	case ir.Cond:
		return map[bool]int{true: 1}[naiveText(value) == "false" || naiveText(value) == "0"]
	case ir.Write:
		m.output = append(m.output, naiveText(value))
	case ir.Return:
		if value != nil {
			*result = value
		}
	case ir.Free:
		p := value.(pointer)
		need(p.box != nil && p.box.heap && !p.box.gone && p.at == 0, interp.Fault)
		p.box.gone = true
	case ir.Read:
		need(len(m.read) > 0, interp.Fault)
		value, m.read = naiveValue(m.read[0].Type, m.read[0].Bits), m.read[1:]
	case ir.New:
		b := newBox(n.Dst.Type.Elem, m.integers(n.Src.Args, vars))
		b.heap, value = true, pointer{box: b}
	case ir.Declare:
		if n.Dst.Type.Kind == ir.Array {
			vars[n.Dst.Var] = newBox(n.Dst.Type.Element(), m.integers(n.Src.Args, vars))
			return 0
		}
		value = naiveValue(n.Dst.Type, 0)
	case ir.Call:
		value = m.call(m.prog.Func(n.Src.Callee.Name), m.arguments(n.Src.Args, vars))
	}
	if n.Dst != nil {
		*m.place(n.Dst, vars) = value
	}
	return 0
}

func (m *naive) arguments(exprs []*ir.Expr, vars env) (args []*box) {
	for _, e := range exprs {
		if e.Type.Kind == ir.Array {
			args = append(args, vars[e.Var])
		} else {
			args = append(args, &box{values: []any{m.eval(e, vars)}})
		}
	}
	return args
}

// An outcome is what both interpreters are to agree on.
type outcome struct {
	Status interp.Status
	Steps  int
	Output []string
	Final  []string // the result, then the elements of the arrays, then the input's cells
}

func (m *naive) run(in *interp.Input) (out outcome) {
	defer func() {
		if stop := recover(); stop != nil {
			out.Status = stop.(interp.Status)
		}
		out.Steps, out.Output = m.steps, m.output
	}()
	m.read, m.steps, m.output = in.Read, 0, nil
	cells := make([]*box, len(in.Cells))
	for k, cell := range in.Cells {
		cells[k] = &box{heap: cell.Heap}
	}
	fill := func(b *box, t *ir.Type, values ...uint64) *box {
		for _, bits := range values {
			v := naiveValue(t, bits)
			if k, offset := interp.Target(bits); t.Kind == ir.Pointer && bits != 0 {
				size, _ := t.Elem.Size()
				v = pointer{cells[k], int64(offset) / size}
			}
			b.values = append(b.values, v)
		}
		return b
	}
	var args, kept []*box
	for i, v := range in.Func.Params {
		if arg := in.Args[i]; v.Type.Kind == ir.Array {
			need(arg.Extents != nil, interp.Fault)
			args = append(args, fill(&box{extents: arg.Extents}, v.Type.Element(), arg.Elements...))
			kept = append(kept, args[i])
		} else {
			args = append(args, fill(&box{}, v.Type, arg.Bits))
		}
	}
	for k, cell := range in.Cells {
		kept = append(kept, fill(cells[k], cell.Type, cell.Values...))
	}
	if result := m.call(m.prog.Func(in.Func.Name), args); result != nil {
		out.Final = append(out.Final, naiveText(result))
	}
	for _, b := range kept {
		for _, v := range b.values {
			if !b.gone {
				out.Final = append(out.Final, naiveText(v))
			}
		}
	}
	return out
}
