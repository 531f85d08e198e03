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
		case opLoadWord:
			o, at := in.target(r, m.objects, 8)
			if !in.fits(r, o, at, 8) {
				return pc, fuel
			}
			v := binary.LittleEndian.Uint64(o.data[at : at+8])
			if !in.accepts(v, binary.LittleEndian.Uint64(o.tags[at:at+8]), eachByte) {
				return pc, fuel
			}
			r[in.a] = v
		case opLoadHalf:
			o, at := in.target(r, m.objects, 4)
			if !in.fits(r, o, at, 4) {
				return pc, fuel
			}
			v := uint64(binary.LittleEndian.Uint32(o.data[at : at+4]))
			if !in.accepts(v, uint64(binary.LittleEndian.Uint32(o.tags[at:at+4])), eachByte>>32) {
				return pc, fuel
			}
			if in.kind == ir.F32 {
				v = math.Float64bits(float64(math.Float32frombits(uint32(v))))
			} else if in.kind != ir.U32 {
				v = uint64(int32(v))
			}
			r[in.a] = v
		case opLoadQuarter:
			o, at := in.target(r, m.objects, 2)
			if !in.fits(r, o, at, 2) {
				return pc, fuel
			}
			v := uint64(binary.LittleEndian.Uint16(o.data[at : at+2]))
			if !in.accepts(v, uint64(binary.LittleEndian.Uint16(o.tags[at:at+2])), eachByte>>48) {
				return pc, fuel
			}
			if in.kind == ir.I16 {
				v = uint64(int16(v))
			}
			r[in.a] = v
		case opLoadByte:
			o, at := in.target(r, m.objects, 1)
			if !in.fits(r, o, at, 1) {
				return pc, fuel
			}
			v, tag := uint64(o.data[at]), o.tags[at]
			if tag&^classMask != 0 || in.kind == ir.Bool && (v > 1 || !in.accepts(v, uint64(tag), 1)) {
				return pc, fuel
			}
			if in.kind == ir.I8 {
				v = uint64(int8(v))
			}
			r[in.a] = v
		case opStoreWord:
			o, at := in.target(r, m.objects, 8)
			if !in.fits(r, o, at, 8) || !in.mayStore(o, at) {
				return pc, fuel
			}
			binary.LittleEndian.PutUint64(o.data[at:at+8], r[in.a])
			binary.LittleEndian.PutUint64(o.tags[at:at+8], uint64(in.tag)*eachByte)
		case opStoreHalf:
			o, at := in.target(r, m.objects, 4)
			if !in.fits(r, o, at, 4) || !in.mayStore(o, at) {
				return pc, fuel
			}
			v := uint32(r[in.a])
			if in.kind == ir.F32 {
				v = math.Float32bits(float32(toFloat(r[in.a])))
			}
			binary.LittleEndian.PutUint32(o.data[at:at+4], v)
			binary.LittleEndian.PutUint32(o.tags[at:at+4], uint32(in.tag)*(eachByte>>32))
		case opStoreQuarter:
			o, at := in.target(r, m.objects, 2)
			if !in.fits(r, o, at, 2) || !in.mayStore(o, at) {
				return pc, fuel
			}
			binary.LittleEndian.PutUint16(o.data[at:at+2], uint16(r[in.a]))
			binary.LittleEndian.PutUint16(o.tags[at:at+2], uint16(in.tag)*(eachByte>>48))
		case opStoreByte:
			o, at := in.target(r, m.objects, 1)
			if !in.fits(r, o, at, 1) || o.readOnly || in.kind == ir.Bool && !in.mayStore(o, at) {
				return pc, fuel
			}
			o.data[at] = byte(r[in.a])
			o.tags[at] = o.tags[at]&o.fixed | in.tag
		case opElement:
			p, i, stride := r[in.b], r[in.c], r[in.d]
			moved := p + i*stride
			if i+in.bias() >= quickSubscripts || stride != uint64(int32(stride)) || p == 0 || !sameObject(p, moved) {
				return pc, fuel
			}
			r[in.a] = moved
		case opRow:
			p, i, extent := r[in.b], r[in.c], r[in.d]
			moved := p + i*extent<<(in.shift&3)
			if i+in.bias() >= quickSubscripts || extent>>23 != 0 || p == 0 || !sameObject(p, moved) {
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

// target returns the object in the slot that an access leads to, and the index of the access in its window.
func (in *instr) target(r []uint64, objects []*object, size uint64) (*object, uint64) {
	p := r[in.b]
	o := objects[min(slotOf(p), uint64(len(objects)-1))]
	return o, p + r[in.c]*size - o.base
}

// fits reports whether an access has a subscript that runFast takes, is aligned, and lies in the window.
func (in *instr) fits(r []uint64, o *object, at, size uint64) bool {
	return r[in.c]+in.bias() < r[in.d] && r[in.b]%size == 0 && at < uint64(len(o.data)) && at+size <= uint64(len(o.data))
}

// accepts reports whether a load may take bytes with those tags: they have its class or none, or are a plain zero.
func (in *instr) accepts(bits, tags, eachByte uint64) bool {
	return tags == uint64(in.tag)*eachByte || tags == uint64(in.tag&^classMask)*eachByte || tags|bits == 0
}

// mayStore need look at only one tag, since a declared scalar of the store's class is aligned as the store is.
func (in *instr) mayStore(o *object, at uint64) bool {
	return !o.readOnly && (o.tags[at]^in.tag)&o.fixed == 0
}
