package interp

import (
	"encoding/binary"
	"math"

	"transcheck/ir"
)

// runFast is the inner loop. It executes instructions from pc until the fuel runs out, which leaves it negative, or
// until one faults or is not among its cases. It returns the index of that unfinished instruction, and the fuel.
//
// It makes no calls, so that its state stays in registers. Each float result goes through its bits, which keeps the
// Go compiler from fusing a multiplication with an addition.
func runFast(code []instr, r []uint64, m *Machine, pc, fuel int) (int, int) {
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
		case opIfBelow:
			if r[in.b] < r[in.c] {
				pc = int(in.a)
				continue
			}
		case opIfNotAbove:
			if r[in.b] <= r[in.c] {
				pc = int(in.a)
				continue
			}
		case opAdd32:
			v := r[in.b] + r[in.c]
			if v != uint64(int32(v)) {
				return pc, fuel
			}
			r[in.a] = v
		case opSub32:
			v := r[in.b] - r[in.c]
			if v != uint64(int32(v)) {
				return pc, fuel
			}
			r[in.a] = v
		case opMul32:
			v := r[in.b] * r[in.c]
			if v != uint64(int32(v)) {
				return pc, fuel
			}
			r[in.a] = v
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
			r[in.a] = in.wrap(r[in.b] + r[in.c])
		case opSubSized:
			r[in.a] = in.wrap(r[in.b] - r[in.c])
		case opMulSized:
			r[in.a] = in.wrap(r[in.b] * r[in.c])
		case opShlSized:
			if r[in.c] >= 64 {
				return pc, fuel
			}
			r[in.a] = in.wrap(r[in.b] << r[in.c])
		case opWrap:
			r[in.a] = in.wrap(r[in.b])
		case opShr:
			if r[in.c] >= 64 {
				return pc, fuel
			}
			r[in.a] = uint64(int64(r[in.b]) >> r[in.c])
		case opShrUnsigned:
			if r[in.c] >= 64 {
				return pc, fuel
			}
			r[in.a] = r[in.b] >> r[in.c]
		case opBitAnd:
			r[in.a] = r[in.b] & r[in.c]
		case opBitOr:
			r[in.a] = r[in.b] | r[in.c]
		case opBitXor:
			r[in.a] = r[in.b] ^ r[in.c]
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
		case opLessOrEqual:
			r[in.a] = fromBool(int64(r[in.b]) <= int64(r[in.c]))
		case opNotEqual:
			r[in.a] = fromBool(r[in.b] != r[in.c])
		case opNot:
			r[in.a] = fromBool(r[in.b] == 0)
		case opToFloat:
			r[in.a] = math.Float64bits(float64(int64(r[in.b])))
		case opRound:
			r[in.a] = math.Float64bits(float64(float32(toFloat(r[in.b]))))
		case opWithin:
			v := int64(r[in.b])
			if v < int64(r[in.c]) || v > int64(r[in.d]) {
				return pc, fuel
			}
			r[in.a] = uint64(v)
		case opFit:
			if v := r[in.b]; v != uint64(int32(v)) {
				return pc, fuel
			}
		case opIsSet:
			if r[in.b] != 0 {
				return pc, fuel
			}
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
			cells, i := m.arrays[r[in.b]], r[in.c]
			if i >= uint64(len(cells)) {
				return pc, fuel
			}
			r[in.a] = cells[i]
		case opLoad2:
			i, j, columns := r[in.c], r[in.d], r[in.b+2]
			if i >= r[in.b+1] || j >= columns {
				return pc, fuel
			}
			r[in.a] = m.arrays[r[in.b]][i*columns+j]
		case opStore1:
			cells, i := m.arrays[r[in.b]], r[in.c]
			if i >= uint64(len(cells)) {
				return pc, fuel
			}
			cells[i] = r[in.a]
		case opStore2:
			i, j, columns := r[in.c], r[in.d], r[in.b+2]
			if i >= r[in.b+1] || j >= columns {
				return pc, fuel
			}
			m.arrays[r[in.b]][i*columns+j] = r[in.a]
		case opOffset:
			i, extent := r[in.c], r[in.b]
			if i >= extent {
				return pc, fuel
			}
			r[in.a] = r[in.d]*extent + i
		case opLoad:
			p, i := r[in.b], r[in.c]
			objects := m.objects
			if i+in.bias() >= r[in.d] || slotOf(p) >= uint64(len(objects)) {
				return pc, fuel
			}
			o := objects[slotOf(p)]
			p += i << (in.shift & 3)
			at := p - o.base
			if !in.fits(p, at, o) {
				return pc, fuel
			}
			var v, tags, each uint64
			switch in.shift {
			case 3:
				v = binary.LittleEndian.Uint64(o.data[at:])
				tags, each = binary.LittleEndian.Uint64(o.tags[at:]), eachByte
			case 2:
				v = uint64(binary.LittleEndian.Uint32(o.data[at:]))
				tags, each = uint64(binary.LittleEndian.Uint32(o.tags[at:])), eachByte>>32
				if in.kind == ir.F32 {
					v = math.Float64bits(float64(math.Float32frombits(uint32(v))))
				} else if in.kind != ir.U32 {
					v = uint64(int32(v))
				}
			case 1:
				v = uint64(binary.LittleEndian.Uint16(o.data[at:]))
				tags, each = uint64(binary.LittleEndian.Uint16(o.tags[at:])), eachByte>>48
				if in.kind == ir.I16 {
					v = uint64(int16(v))
				}
			default:
				v = uint64(o.data[at])
				tags, each = uint64(o.tags[at]), 1
				if in.kind == ir.I8 {
					v = uint64(int8(v))
				}
				if in.kind != ir.Bool {
					tags &^= classMask
				} else if v > 1 {
					return pc, fuel
				}
			}
			if tags != uint64(in.tag)*each && tags != uint64(in.tag&^classMask)*each && tags|v != 0 {
				return pc, fuel
			}
			r[in.a] = v
		case opStore:
			p, i := r[in.b], r[in.c]
			objects := m.objects
			if i+in.bias() >= r[in.d] || slotOf(p) >= uint64(len(objects)) {
				return pc, fuel
			}
			o := objects[slotOf(p)]
			p += i << (in.shift & 3)
			at := p - o.base
			if !in.fits(p, at, o) || o.readOnly {
				return pc, fuel
			}
			if in.tag == byte(ir.Bytes) {
				o.data[at] = byte(r[in.a])
				o.tags[at] &= o.fixed
				break
			}
			if (o.tags[at]^in.tag)&o.fixed != 0 { // a declared scalar of that class is aligned, so it is this one
				return pc, fuel
			}
			switch v, tags := r[in.a], uint64(in.tag)*eachByte; in.shift {
			case 3:
				binary.LittleEndian.PutUint64(o.data[at:], v)
				binary.LittleEndian.PutUint64(o.tags[at:], tags)
			case 2:
				if in.kind == ir.F32 {
					v = uint64(math.Float32bits(float32(toFloat(v))))
				}
				binary.LittleEndian.PutUint32(o.data[at:], uint32(v))
				binary.LittleEndian.PutUint32(o.tags[at:], uint32(tags))
			case 1:
				binary.LittleEndian.PutUint16(o.data[at:], uint16(v))
				binary.LittleEndian.PutUint16(o.tags[at:], uint16(tags))
			default:
				o.data[at] = byte(v)
				o.tags[at] = in.tag
			}
		case opElement:
			p, i, stride := r[in.b], r[in.c], r[in.d]
			moved := p + i*stride
			if i+in.bias() >= quickSubscripts || stride != uint64(int32(stride)) || p == 0 || !sameObject(p, moved) {
				return pc, fuel
			}
			r[in.a] = moved
		case opBound:
			if i, extent := r[in.c], r[in.d]; i > extent || i == extent && in.mode&pastEnd == 0 {
				return pc, fuel
			}
		case opScale:
			if (r[in.b]|r[in.c])>>23 != 0 {
				return pc, fuel
			}
			r[in.a] = r[in.b] * r[in.c]
		case opAddress:
			p, objects := r[in.b], m.objects
			if slotOf(p) >= uint64(len(objects)) {
				return pc, fuel
			}
			if o := objects[slotOf(p)]; p-o.base > uint64(len(o.data)) || p == 0 {
				return pc, fuel
			}
			r[in.a] = p
		case opRelated:
			if !sameObject(r[in.b], r[in.c]) {
				return pc, fuel
			}
		default:
			return pc, fuel
		}
		pc++
	}
}

// bias moves the subscripts that runFast takes to the range from zero on.
func (in *instr) bias() uint64 { return uint64(in.mode&signedSubscript) * (quickSubscripts / 2) }

// fits reports whether an access at p is aligned, and lies in the window of o, where it is at that index.
func (in *instr) fits(p, at uint64, o *object) bool {
	last := uint64(1)<<(in.shift&3) - 1
	return at < uint64(len(o.data)) && at+last < uint64(len(o.data)) && p&last == 0
}
