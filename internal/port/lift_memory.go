package port

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// exchange lifts xchg, which is locked whenever it has an operand in memory.
func (l *lifter) exchange(in instruction) {
	w := l.width(in)
	a, b := in.ops[0], in.ops[1]
	if a.kind == memory {
		a, b = b, a
	}
	if b.kind == memory {
		l.write(a, w, l.value("lock_xchg", w, b.value, l.read(a, w)))
		return
	}
	first, second := l.value("low", w, l.read(a, w)), l.value("low", w, l.read(b, w))
	l.write(a, w, second)
	l.write(b, w, first)
}

func (l *lifter) exchangeAdd(in instruction) {
	w := l.width(in)
	addend := l.snapshot(l.read(in.ops[0], w))
	if in.dst().kind == memory {
		in.ops[1].value = l.snapshot(in.dst().value)
	}
	l.resultFlags(w, l.update(in, "add", func(old *ir.Expr) {
		l.carryFlags("add", w, old, addend)
		if in.ops[0] != in.dst() {
			l.compute(in.ops[0], "low", w, old)
		}
	}, addend))
}

func (l *lifter) compareExchange(in instruction) {
	w, dst := l.width(in), in.dst()
	expected, value := l.snapshot(l.reg("rax")), l.snapshot(l.read(in.ops[0], w))
	var old *ir.Expr
	if in.prefix == "lock" {
		old = l.value("lock_cmpxchg", w, dst.value, expected, value)
	} else {
		old = l.value("low", w, l.read(dst, w))
	}
	l.carryFlags("sub", w, expected, old)
	l.resultFlags(w, l.value("sub", w, expected, old))
	l.b.If(ir.Binary(ir.OpEq, l.reg("zf"), literal(0)))
	l.write(l.register("%rax"), w, old)
	if in.prefix != "lock" {
		l.b.Else()
		l.compute(dst, "low", w, value)
	}
	l.b.End()
}

// compareExchangePair compares %rdx:%rax with memory, and stores %rcx:%rbx there. It is always made atomic.
func (l *lifter) compareExchangePair(in instruction) {
	if in.dst().kind != memory {
		l.badOperands()
	}
	w, old := ir.IntConst(8), l.temporary(vector)
	if in.name == "cmpxchg8b" {
		w = ir.IntConst(4)
	}
	l.call(old, "lock_cmpxchg_pair", w, in.dst().value, l.reg("rax"), l.reg("rdx"), l.reg("rbx"), l.reg("rcx"))
	low := l.value("from_vector", w, old.Ref)
	l.call(old, "psrldq", old.Ref, literal(w.Int()))
	high := l.value("from_vector", w, old.Ref)
	lowBits := ir.Binary(ir.OpBitXor, low, l.reg("rax"))
	l.flag("zf", "zero", w, ir.Binary(ir.OpBitOr, lowBits, ir.Binary(ir.OpBitXor, high, l.reg("rdx"))))
	l.b.If(ir.Binary(ir.OpEq, l.reg("zf"), literal(0)))
	l.write(l.register("%rax"), w, low)
	l.write(l.register("%rdx"), w, high)
	l.b.End()
}

func (l *lifter) pushOrPop(in instruction) {
	w, sp := ir.IntConst(8), l.reg("rsp")
	if in.w != nil && in.w.Op == ir.OpConst && in.w.Int() != 8 {
		l.badOperands()
	}
	if in.name == "push" {
		l.call(nil, "push", sp, l.read(in.ops[0], w))
		l.assign(sp.Var, ir.Binary(ir.OpSub, sp, literal(8)))
		return
	}
	value := l.value("pop", sp)
	l.assign(sp.Var, plus(sp, literal(8)))
	l.write(in.dst(), w, value)
	if in.dst().kind == register {
		l.restored[in.dst().value.Var] = true
	}
}

func (l *lifter) leaveFrame(instruction) {
	l.assign(l.reg("rsp").Var, l.reg("rbp"))
	l.pushOrPop(instruction{name: "pop", ops: []operand{l.register("%rbp")}})
}

// stringOperation lifts movs and stos, which run upwards, as the ABI promises.
func (l *lifter) stringOperation(in instruction) {
	w := l.width(in)
	count := literal(1)
	pointers := []string{"%rdi"}
	if in.prefix == "rep" {
		count = l.reg("rcx")
	}
	if in.name == "movs" {
		l.call(nil, "movs", w, l.reg("rdi"), l.reg("rsi"), count)
		pointers = append(pointers, "%rsi")
	} else {
		l.call(nil, "stos", w, l.reg("rdi"), l.reg("rax"), count)
	}
	for _, name := range pointers {
		pointer := l.register(name)
		l.write(pointer, pointer.width, plus(pointer.value, fold(ir.OpMul, count, literal(w.Int()))))
	}
	if in.prefix == "rep" {
		l.write(l.register("%rcx"), ir.IntConst(8), literal(0))
	}
}

func (l *lifter) hint(in instruction) {
	switch kind, isPrefetch := strings.CutPrefix(in.name, "prefetch"); {
	case isPrefetch && in.dst().kind != memory:
		l.badOperands()
	case isPrefetch:
		locality := slices.Index([]string{"nta", "t2", "t1"}, kind)
		l.call(nil, "prefetch", in.dst().value, literal(int64(strings.Count(kind, "w"))), literal(int64(locality&3)))
	case in.prefix == "rep":
		l.call(nil, "pause")
	case in.name != "nop":
		l.call(nil, in.name)
	}
}
