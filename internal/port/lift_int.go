package port

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// The usual numbers of operands.
var one, two = []int{1}, []int{2}

// integerForms lists the general-purpose instructions.
var integerForms = []form{
	{"mov movabs movnti", two, (*lifter).move, ""},
	{"movzb movzw movsb movsw movsl movzx movsx movsxd", []int{0, 2}, (*lifter).extend, "rep"},
	{"cbtw cwtl cltq cwtd cltd cqto cbw cwde cdqe cwd cdq cqo", nil, (*lifter).convert, ""},
	{"lea", two, (*lifter).loadAddress, ""},
	{"add sub and or xor adc sbb", two, (*lifter).arithmetic, "lock"},
	{"cmp test", two, (*lifter).arithmetic, ""},
	{"inc dec neg not", one, (*lifter).unary, "lock"},
	{"adcx adox", two, (*lifter).addWithFlag, ""},
	{"shl sal shr sar rol ror", []int{1, 2}, (*lifter).shift, ""},
	{"shld shrd", []int{2, 3}, (*lifter).shift, ""},
	{"mul div idiv", one, (*lifter).multiplyOrDivide, ""},
	{"imul", []int{1, 2, 3}, (*lifter).multiply, ""},
	{"mulx", []int{3}, (*lifter).multiplyFlagless, ""},
	{"bswap", one, (*lifter).byteSwap, ""},
	{"bsf", two, (*lifter).scanBits, "rep"},
	{"bsr tzcnt lzcnt popcnt", two, (*lifter).scanBits, ""},
	{"bt", two, (*lifter).testBit, ""},
	{"bts btr btc", two, (*lifter).testBit, "lock"},
	{"crc32", two, (*lifter).checksum, ""},
	{"xchg", two, (*lifter).exchange, "lock"},
	{"xadd", two, (*lifter).exchangeAdd, "lock"},
	{"cmpxchg", two, (*lifter).compareExchange, "lock"},
	{"cmpxchg8b cmpxchg16b", one, (*lifter).compareExchangePair, "lock"},
	{"set", one, (*lifter).setOnCondition, ""},
	{"cmov", two, (*lifter).moveOnCondition, ""},
	{"push pop", one, (*lifter).pushOrPop, ""},
	{"leave", nil, (*lifter).leaveFrame, ""},
	{"movs stos", nil, (*lifter).stringOperation, "rep"},
	{"clc stc cmc cld endbr64", nil, (*lifter).setCarry, ""},
	{"mfence lfence sfence pause ud2", nil, (*lifter).hint, ""},
	{"nop", []int{0, 1}, (*lifter).hint, "rep"},
	{"prefetch prefetchw prefetcht0 prefetcht1 prefetcht2 prefetchnta", one, (*lifter).hint, ""},
}

func (l *lifter) move(in instruction) {
	w := l.width(in)
	if value := l.read(in.ops[0], w); isLiteral(w, 8) || in.ops[0].kind == memory || in.dst().kind == memory {
		l.write(in.dst(), w, value)
	} else {
		l.compute(in.dst(), "low", w, value)
	}
}

func (l *lifter) extend(in instruction) {
	size := strings.IndexByte("bwl", in.name[4])
	if in.ops == nil && size >= 0 && in.name[3] == 's' && in.w == nil {
		in.name, in.w = "movs", ir.IntConst(1<<size)
		l.stringOperation(in)
		return
	}
	if in.ops == nil || in.prefix != "" || in.dst().kind != register {
		l.badOperands()
	}
	from, w := in.ops[0].width, in.w
	switch {
	case size >= 0:
		from = ir.IntConst(1 << size)
	case in.name == "movsxd":
		from = ir.IntConst(4)
	case in.w != in.dst().width: // the suffix of movzx is its source's
		from, w = in.w, in.dst().width
	case in.ops[0].kind != register:
		l.badOperands()
	}
	l.compute(in.dst(), map[byte]string{'z': "zero_extend", 's': "sign_extend"}[in.name[3]], w, from, l.read(in.ops[0], from))
}

func (l *lifter) convert(in instruction) {
	at := slices.Index(strings.Fields("cbtw cwtl cltq cwtd cltd cqto cbw cwde cdqe cwd cdq cqo"), in.name)
	if w := ir.IntConst(2 << (at % 3)); at%6 < 3 {
		l.compute(l.register("%rax"), "sign_extend", w, ir.IntConst(1<<(at%3)), l.reg("rax"))
	} else {
		l.compute(l.register("%rdx"), "sar", w, l.reg("rax"), literal(8*w.Int()-1))
	}
}

func (l *lifter) loadAddress(in instruction) {
	source, w := in.ops[0], l.width(in)
	if source.kind != memory {
		l.badOperands()
	}
	if source.width != nil && !isLiteral(source.width, 8) {
		source.value = l.value("low", source.width, source.value)
	}
	l.move(instruction{ops: []operand{{kind: immediate, value: source.value}, in.dst()}, w: w})
}

// update replaces the destination by `name(w, old, args)`, atomically under a lock prefix, and returns the new value.
// It first calls before with the old value.
func (l *lifter) update(in instruction, name string, before func(old *ir.Expr), args ...*ir.Expr) *ir.Expr {
	w, dst := l.width(in), in.dst()
	if in.prefix != "lock" {
		old := l.read(dst, w)
		before(old)
		return l.compute(dst, name, w, append([]*ir.Expr{old}, args...)...)
	}
	old := l.value("lock_"+name, append([]*ir.Expr{w, dst.value}, args...)...)
	before(old)
	return l.value(name, append([]*ir.Expr{w, old}, args...)...)
}

func (l *lifter) arithmetic(in instruction) {
	w, name := l.width(in), map[string]string{"cmp": "sub", "test": "and"}[in.name]
	b := l.read(in.ops[0], w)
	if sameRegister(in.ops[0], in.dst()) && slices.Contains([]string{"xor", "sub", "sbb"}, in.name) {
		l.zeroIdiom(in) // the register's value does not count, and need not be set
		return
	}
	switch {
	case name != "":
		a := l.read(in.dst(), w)
		l.carryFlags(name, w, a, b)
		l.resultFlags(w, l.value(name, w, a, b))
	case in.name == "adc" || in.name == "sbb":
		l.withCarry(in, b)
	default:
		l.resultFlags(w, l.update(in, in.name, func(a *ir.Expr) { l.carryFlags(in.name, w, a, b) }, b))
	}
}

func sameRegister(a, b operand) bool {
	return a.kind == register && b.kind == register && a.value == b.value && a.isHigh == b.isHigh
}

func (l *lifter) carryFlags(name string, args ...*ir.Expr) {
	if name == "and" || name == "or" || name == "xor" {
		l.clearFlags("of", "cf")
		return
	}
	l.flag("of", name+"_of", args...)
	l.flag("cf", name+"_cf", args...)
}

// zeroIdiom lifts xor, sub or sbb of a register with itself.
func (l *lifter) zeroIdiom(in instruction) {
	result := literal(0)
	l.clearFlags("of")
	if in.name == "sbb" {
		result = l.value("neg", in.w, l.reg("cf"))
	} else {
		l.clearFlags("cf")
	}
	l.write(in.dst(), in.w, result)
	l.resultFlags(in.w, result)
}

func (l *lifter) withCarry(in instruction, b *ir.Expr) {
	w, carry := in.w, l.reg("cf")
	var a *ir.Expr
	if in.prefix == "lock" {
		a = l.value(map[string]string{"adc": "lock_add", "sbb": "lock_sub"}[in.name], w, in.dst().value, plus(b, carry))
	} else {
		a = l.read(in.dst(), w)
	}
	result := l.value(in.name, w, a, b, carry)
	l.carryFlags(in.name, w, a, b, carry)
	if in.prefix != "lock" {
		l.write(in.dst(), w, result)
	}
	l.resultFlags(w, result)
}

func (l *lifter) addWithFlag(in instruction) {
	w, flag := l.width(in), map[string]string{"adcx": "cf", "adox": "of"}[in.name]
	a, b := l.read(in.dst(), w), l.read(in.ops[0], w)
	result := l.value("adc", w, a, b, l.reg(flag))
	l.flag(flag, "adc_cf", w, a, b, l.reg(flag))
	l.write(in.dst(), w, result)
}

func (l *lifter) unary(in instruction) {
	switch w := l.width(in); in.name {
	case "not":
		l.update(in, "xor", func(*ir.Expr) {}, literal(-1))
	case "neg":
		l.resultFlags(w, l.update(in, "neg", func(a *ir.Expr) { l.carryFlags("sub", w, literal(0), a) }))
	default:
		name := map[string]string{"inc": "add", "dec": "sub"}[in.name]
		l.resultFlags(w, l.update(in, name, func(a *ir.Expr) { l.flag("of", name+"_of", w, a, literal(1)) }, literal(1)))
	}
}

// multiplyOrDivide lifts the instructions that work on %rdx:%rax, or for bytes on %ax.
func (l *lifter) multiplyOrDivide(in instruction) {
	w := l.width(in)
	high, low := l.register("%rdx"), l.register("%rax")
	if isLiteral(w, 1) {
		high = l.register("%ah")
	} else if w.Op != ir.OpConst {
		l.preamble = append(l.preamble, "_Static_assert("+l.constants[w.Var]+` > 1, "a byte needs a suffix here");`)
	}
	a, b := l.snapshot(low.value), l.snapshot(l.read(in.ops[0], w))
	if strings.HasSuffix(in.name, "div") {
		upper := l.snapshot(l.read(high, w))
		l.compute(low, in.name, w, upper, a, b)
		l.compute(high, in.name+"_rest", w, upper, a, b)
		l.undefineFlags(flagNames...)
		return
	}
	l.compute(low, "mul", w, a, b)
	l.compute(high, in.name+"_high", w, a, b)
	l.productFlags(in.name, w, a, b)
}

func (l *lifter) productFlags(name string, w, a, b *ir.Expr) {
	l.flag("cf", name+"_cf", w, a, b)
	l.flag("of", "", l.reg("cf"))
	l.undefineFlags("zf", "sf", "pf")
}

func (l *lifter) multiply(in instruction) {
	if len(in.ops) == 1 {
		l.multiplyOrDivide(in)
		return
	}
	w := l.width(in)
	a, b := l.read(in.ops[0], w), l.read(in.ops[1], w)
	l.productFlags("imul", w, a, b)
	l.compute(in.dst(), "mul", w, a, b)
}

func (l *lifter) multiplyFlagless(in instruction) {
	w := l.width(in)
	a, b := l.snapshot(l.reg("rdx")), l.snapshot(l.read(in.ops[0], w))
	l.compute(in.ops[1], "mul", w, a, b)
	l.compute(in.ops[2], "mul_high", w, a, b)
}

func (l *lifter) setOnCondition(in instruction) {
	l.write(in.dst(), ir.IntConst(1), l.condition(strings.TrimPrefix(in.name, "set")))
}

func (l *lifter) moveOnCondition(in instruction) {
	w := l.width(in)
	l.compute(in.dst(), "pick", w, l.condition(strings.TrimPrefix(in.name, "cmov")), l.read(in.ops[0], w), l.read(in.dst(), w))
}

func (l *lifter) setCarry(in instruction) {
	switch in.name {
	case "clc":
		l.clearFlags("cf")
	case "stc":
		l.flag("cf", "", literal(1))
	case "cmc":
		l.flag("cf", "", l.condition("nc"))
	}
}
