package interp

import "math"

// runFast is the inner loop. It executes instructions from pc until the fuel runs out, which leaves it negative, or
// until one faults or is not among its cases. It returns the index of that unfinished instruction, and the fuel.
//
// It makes no calls, so that its state stays in registers. Each float result goes through its bits, which keeps the
// Go compiler from fusing a multiplication with an addition.
func runFast(code []instr, r []uint64, blocks *[]block, pc, fuel int) (int, int) {
	for {
		in := &code[pc]
		fuel -= int(in.steps)
		if fuel < 0 {
			return pc, fuel
		}
		in.count++
		switch in.op {
		case opNop:
		case opMove:
			r[in.a] = r[in.b]
		case opJump:
			pc = int(in.a)
			continue
		case opIfLt:
			if int64(r[in.b]) < int64(r[in.c]) {
				pc = int(in.a)
				continue
			}
		case opIfLe:
			if int64(r[in.b]) <= int64(r[in.c]) {
				pc = int(in.a)
				continue
			}
		case opIfEq:
			if r[in.b] == r[in.c] {
				pc = int(in.a)
				continue
			}
		case opIfNe:
			if r[in.b] != r[in.c] {
				pc = int(in.a)
				continue
			}
		case opAdd:
			x, y := r[in.b], r[in.c]
			if addOverflows(x, y) {
				return pc, fuel
			}
			r[in.a] = x + y
		case opSub:
			x, y := r[in.b], r[in.c]
			if subOverflows(x, y) {
				return pc, fuel
			}
			r[in.a] = x - y
		case opMul:
			x, y := r[in.b], r[in.c]
			if mulOverflows(x, y) {
				return pc, fuel
			}
			r[in.a] = x * y
		case opAddSized:
			r[in.a] = signExtend(r[in.b]+r[in.c], in.d)
		case opSubSized:
			r[in.a] = signExtend(r[in.b]-r[in.c], in.d)
		case opMulSized:
			r[in.a] = signExtend(r[in.b]*r[in.c], in.d)
		case opDiv:
			y := int64(r[in.c])
			if y <= 0 {
				return pc, fuel
			}
			r[in.a] = uint64(int64(r[in.b]) / y)
		case opRem:
			y := int64(r[in.c])
			if y <= 0 {
				return pc, fuel
			}
			r[in.a] = uint64(int64(r[in.b]) % y)
		case opMin:
			r[in.a] = uint64(min(int64(r[in.b]), int64(r[in.c])))
		case opMax:
			r[in.a] = uint64(max(int64(r[in.b]), int64(r[in.c])))
		case opLess:
			r[in.a] = fromBool(int64(r[in.b]) < int64(r[in.c]))
		case opEqual:
			r[in.a] = fromBool(r[in.b] == r[in.c])
		case opAddFloat:
			r[in.a] = math.Float64bits(toFloat(r[in.b]) + toFloat(r[in.c]))
		case opSubFloat:
			r[in.a] = math.Float64bits(toFloat(r[in.b]) - toFloat(r[in.c]))
		case opMulFloat:
			r[in.a] = math.Float64bits(toFloat(r[in.b]) * toFloat(r[in.c]))
		case opDivFloat:
			r[in.a] = math.Float64bits(toFloat(r[in.b]) / toFloat(r[in.c]))
		case opLessFloat:
			r[in.a] = fromBool(toFloat(r[in.b]) < toFloat(r[in.c]))
		case opLoad1:
			cells, i := (*blocks)[r[in.b]].cells, r[in.c]
			if i >= uint64(len(cells)) {
				return pc, fuel
			}
			r[in.a] = cells[i]
		case opLoad2:
			i, j, columns := r[in.c], r[in.d], r[in.b+2]
			if i >= r[in.b+1] || j >= columns {
				return pc, fuel
			}
			r[in.a] = (*blocks)[r[in.b]].cells[i*columns+j]
		case opStore1:
			cells, i := (*blocks)[r[in.b]].cells, r[in.c]
			if i >= uint64(len(cells)) {
				return pc, fuel
			}
			cells[i] = r[in.a]
		case opStore2:
			i, j, columns := r[in.c], r[in.d], r[in.b+2]
			if i >= r[in.b+1] || j >= columns {
				return pc, fuel
			}
			(*blocks)[r[in.b]].cells[i*columns+j] = r[in.a]
		case opOffset:
			i, extent := r[in.c], r[in.b]
			if i >= extent {
				return pc, fuel
			}
			r[in.a] = r[in.d]*extent + i
		case opLoad:
			cell := cellAt(*blocks, r[in.b])
			if cell == nil {
				return pc, fuel
			}
			r[in.a] = *cell
		case opStore:
			cell := cellAt(*blocks, r[in.b])
			if cell == nil {
				return pc, fuel
			}
			*cell = r[in.a]
		default:
			return pc, fuel
		}
		pc++
	}
}

func signExtend(x uint64, unused int32) uint64 { return uint64(int64(x<<(unused&63)) >> (unused & 63)) }
