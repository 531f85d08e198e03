package bril

import (
	"math"
	"unicode/utf8"

	"transcheck/ir/interp"
)

// operate applies an operator that cannot fault. One with a single argument takes it in y.
func operate(op opcode, x, y uint64) uint64 {
	a, b := math.Float64frombits(x), math.Float64frombits(y)
	switch op {
	case opAdd:
		return x + y
	case opSub:
		return x - y
	case opMul:
		return x * y
	case opAnd:
		return x & y
	case opOr:
		return x | y
	case opNot:
		return y ^ 1
	case opChar2Int:
		return y
	case opFAdd:
		return math.Float64bits(a + b)
	case opFSub:
		return math.Float64bits(a - b)
	case opFMul:
		return math.Float64bits(a * b)
	case opFDiv:
		return math.Float64bits(a / b)
	case opFEq, opFLt, opFLe, opFGt, opFGe:
		return fromBool(compare(op, a, b))
	}
	return fromBool(compare(op, int64(x), int64(y)))
}

func compare[T int64 | float64](op opcode, a, b T) bool {
	switch op {
	case opEq, opFEq, opCEq:
		return a == b
	case opLt, opFLt, opCLt:
		return a < b
	case opLe, opFLe, opCLe:
		return a <= b
	case opGt, opFGt, opCGt:
		return a > b
	}
	return a >= b
}

// executeChecked executes an instruction that may end the run, and reports whether it goes on.
func (m *machine) executeChecked(s *decoded, vars []value, x, y value) bool {
	switch n := int64(y.bits); s.op {
	case opDiv:
		if n == 0 {
			return m.stop(interp.Fault, "division by zero")
		}
		vars[s.dest] = value{uint64(int64(x.bits) / n), scalar}
	case opInt2Char:
		if y.bits > utf8.MaxRune || !utf8.ValidRune(rune(n)) {
			return m.stop(interp.Fault, "%d is not the code of a character", n)
		}
		vars[s.dest] = y
	case opPrint:
		return m.print(s, vars)
	case opAlloc:
		return m.alloc(&vars[s.dest], n)
	case opFree:
		return m.free(y)
	case opLoad:
		cells := y.region.cells
		if y.bits >= uint64(len(cells)) || cells[n].region == nil {
			return m.inBounds(y) && m.stop(interp.Fault, "`%s` points to a cell where nothing was stored", s.from.args[0])
		}
		vars[s.dest] = cells[n]
	case opStore:
		if !m.inBounds(x) {
			return false
		}
		if r := x.region; x.bits >= uint64(len(r.cells)) {
			r.cells = append(r.cells, make([]value, int(x.bits)+1-len(r.cells))...)
		}
		x.region.cells[x.bits] = y
	}
	return true
}

func (m *machine) print(s *decoded, vars []value) bool {
	f := m.prog.funcs[m.frames[len(m.frames)-1].fn]
	m.line = m.line[:0]
	for _, slot := range s.args {
		m.line = append(m.line, interp.Value{Type: f.vars[slot].typ, Bits: vars[slot].bits})
	}
	return m.options.Print == nil || m.options.Print(m.line) || m.stop(interp.Limit, "the run was stopped")
}

func (m *machine) alloc(p *value, n int64) bool {
	if n <= 0 {
		return m.stop(interp.Fault, "cannot allocate %d cells", n)
	}
	if !m.fits(int(n)) {
		return false
	}
	m.cells += int(n)
	m.result.Unfreed++
	*p = value{0, &region{size: int(n)}}
	return true
}

func (m *machine) free(p value) bool {
	switch {
	case p.region.size == 0:
		return m.stop(interp.Fault, "the pointer's region is already freed")
	case p.bits != 0:
		return m.stop(interp.Fault, "free of a pointer that is not at the start of its region")
	}
	m.cells -= p.region.size
	m.result.Unfreed--
	*p.region = region{}
	return true
}

func (m *machine) inBounds(p value) bool {
	switch n := p.region.size; {
	case p.bits < uint64(n):
		return true
	case n == 0:
		return m.stop(interp.Fault, "the pointer's region is already freed")
	default:
		return m.stop(interp.Fault, "the offset %d is outside a region of %d cells", int64(p.bits), n)
	}
}
