package port

import (
	"slices"
	"strings"

	"transcheck/ir"
)

func isShift(name string) bool {
	return slices.Contains([]string{"shl", "sal", "shr", "sar", "rol", "ror", "shld", "shrd"}, name)
}

// shift lifts shifts and rotates. A count of zero leaves the flags alone, and only a count of one defines the
// overflow flag.
func (l *lifter) shift(in instruction) {
	w := l.width(in)
	name := strings.Replace(in.name, "sal", "shl", 1)
	ops := in.ops[:len(in.ops)-1]
	var args []*ir.Expr
	count := literal(1)
	if isDouble := strings.HasSuffix(name, "d"); isDouble {
		args, ops = append(args, l.snapshot(l.read(ops[len(ops)-1], w))), ops[:len(ops)-1]
		if len(ops) == 0 {
			count = l.reg("rcx")
		}
	}
	if len(ops) > 0 {
		count = l.read(ops[0], ir.IntConst(1))
	}
	if count.Op != ir.OpConst || count.Bits == 0 || count.Bits >= 32 && (count.Bits >= 64 || !isLiteral(w, 8)) {
		count = l.value("count", w, count)
		l.count = count
	}
	args = append(args, count)
	var old *ir.Expr
	result := l.update(in, name, func(a *ir.Expr) { old = l.snapshot(a) }, args...)
	if strings.HasPrefix(name, "ro") {
		l.flag("cf", name+"_cf", w, result)
	} else {
		l.flag("cf", strings.TrimSuffix(name, "d")+"_cf", w, old, count)
		l.resultFlags(w, result)
	}
	l.count = nil
	if isLiteral(count, 1) {
		l.flag("of", "sign", w, ir.Binary(ir.OpBitXor, old, result))
	} else {
		l.undefineFlags("of")
	}
}

func (l *lifter) byteSwap(in instruction) {
	if isLiteral(l.width(in), 2) || in.dst().kind != register {
		l.badOperands()
	}
	l.update(in, "bswap", func(*ir.Expr) {})
}

func (l *lifter) scanBits(in instruction) {
	w := l.width(in)
	a := l.snapshot(l.read(in.ops[0], w))
	l.undefineFlags(flagNames...)
	switch {
	case in.name == "popcnt":
		l.compute(in.dst(), "popcnt", w, a)
		l.clearFlags("cf", "of", "sf", "pf")
		l.flag("zf", "zero", w, a)
	case in.prefix == "rep": // tzcnt on some processors, and bsf on others
		l.compute(in.dst(), "tzcnt", w, a)
	case strings.HasSuffix(in.name, "cnt"):
		l.flag("zf", "zero", w, l.compute(in.dst(), in.name, w, a))
		l.flag("cf", "zero", w, a)
	default: // with no bit to find, the whole register stays as it was
		l.flag("zf", "zero", w, a)
		l.b.If(ir.Binary(ir.OpEq, l.reg("zf"), literal(0)))
		l.compute(in.dst(), in.name, w, a)
		l.b.Else()
		l.call(in.dst().value.Var, "keep", in.dst().value)
		l.b.End()
	}
}

// testBit lifts bt, bts, btr and btc. In memory, a register's bit number may lie in another word, below or above.
func (l *lifter) testBit(in instruction) {
	w := l.width(in)
	number := l.snapshot(l.read(in.ops[0], w))
	if in.dst().kind == memory && in.ops[0].kind == register {
		in.ops[1].value = l.value("bit_word", w, in.dst().value, number)
	}
	mask := l.value("bit", w, number)
	test := func(old *ir.Expr) { l.flag("cf", "any", w, old, mask) }
	switch in.name {
	case "bt":
		test(l.read(in.dst(), w))
	case "btr":
		l.update(in, "and", test, ir.Binary(ir.OpBitXor, mask, literal(-1)))
	default:
		l.update(in, map[string]string{"bts": "or", "btc": "xor"}[in.name], test, mask)
	}
	l.undefineFlags("of", "sf", "pf")
}

// checksum lifts crc32, whose suffix is the width of its source.
func (l *lifter) checksum(in instruction) {
	w := in.w
	if w == in.dst().width {
		w = in.ops[0].width
	}
	if w == nil || w == in.ops[0].width && in.ops[0].kind != register || in.dst().kind != register {
		l.badOperands()
	}
	l.write(in.dst(), ir.IntConst(4), l.value("crc32", w, in.dst().value, l.read(in.ops[0], w)))
}
