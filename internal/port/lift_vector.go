package port

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// vectorForms lists the integer instructions of SSE2.
var vectorForms = []form{
	{"movdqa movdqu movaps movups movapd movupd movntdq movntps lddqu", two, (*lifter).moveVector, ""},
	{"movd movq", two, (*lifter).moveScalar, ""},
	{"paddb paddw paddd paddq psubb psubw psubd psubq paddsb paddsw paddusb paddusw psubsb psubsw psubusb psubusw " +
		"pmullw pmulhw pmulhuw pmuludq pmaddwd pavgb pavgw pminub pmaxub pminsw pmaxsw psadbw " +
		"pand pandn por pxor andps andpd andnps andnpd orps orpd xorps xorpd " +
		"pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd packsswb packssdw packuswb " +
		"punpcklbw punpcklwd punpckldq punpcklqdq punpckhbw punpckhwd punpckhdq punpckhqdq movlhps movhlps",
		two, (*lifter).vectorBinary, ""},
	{"psllw pslld psllq psrlw psrld psrlq psraw psrad pslldq psrldq", two, (*lifter).shiftVector, ""},
	{"pshufd pshuflw pshufhw shufps shufpd pinsrw pextrw", []int{3}, (*lifter).shuffle, ""},
	{"pmovmskb", two, (*lifter).shuffle, ""},
}

func (l *lifter) readVector(op operand) *ir.Expr {
	if op.kind == memory {
		t := l.temporary(vector)
		l.call(t, "load_vector", op.value)
		return t.Ref
	}
	if op.kind != vectorRegister {
		l.badOperands()
	}
	return op.value
}

// vectorTarget returns the vector register that an instruction writes.
func (l *lifter) vectorTarget(in instruction) *ir.Var {
	if in.dst().kind != vectorRegister {
		l.badOperands()
	}
	l.written[in.dst().value.Var] = true
	return in.dst().value.Var
}

func (l *lifter) moveVector(in instruction) {
	if value := l.readVector(in.ops[0]); in.dst().kind == memory {
		l.call(nil, "store_vector", in.dst().value, value)
	} else {
		l.assign(l.vectorTarget(in), value)
	}
}

// moveScalar lifts movd and movq, which without a vector is a plain move.
func (l *lifter) moveScalar(in instruction) {
	w, value := ir.IntConst(8), (*ir.Expr)(nil)
	if in.name == "movd" && in.w == nil {
		w = ir.IntConst(4)
	} else if in.name == "movd" {
		w = in.w // as the assembler takes it for a 64-bit register
	}
	switch {
	case in.ops[0].kind == vectorRegister:
		value = l.value("from_vector", w, in.ops[0].value)
	case in.dst().kind == vectorRegister || in.name == "movq":
		value = l.read(in.ops[0], w)
	default:
		l.badOperands()
	}
	if in.dst().kind == vectorRegister {
		l.call(l.vectorTarget(in), "to_vector", w, value)
	} else {
		l.write(in.dst(), w, value)
	}
}

func (l *lifter) vectorBinary(in instruction) {
	name := in.name
	dst := l.vectorTarget(in)
	source := l.readVector(in.ops[0])
	switch {
	case name == "movlhps":
		name = "punpcklqdq"
	case name != "movhlps" && (strings.HasSuffix(name, "ps") || strings.HasSuffix(name, "pd")):
		name = "p" + name[:len(name)-2]
	}
	// Of a register with itself, some give a constant, and then it need not be set.
	switch {
	case source != dst.Ref:
	case strings.HasPrefix(name, "pcmpeq"):
		l.call(dst, "splat", literal(-1))
		return
	case slices.Contains([]string{"pxor", "pandn"}, name) || strings.HasPrefix(name, "psub") || strings.HasPrefix(name, "pcmpgt"):
		l.call(dst, "splat", literal(0))
		return
	}
	l.call(dst, name, dst.Ref, source)
}

func (l *lifter) shiftVector(in instruction) {
	dst, count := l.vectorTarget(in), in.ops[0].value
	switch {
	case in.ops[0].kind == immediate:
		count = fold(ir.OpBitAnd, count, literal(0xff))
	case strings.HasSuffix(in.name, "dq"):
		l.badOperands()
	default:
		count = l.value("from_vector", ir.IntConst(8), l.readVector(in.ops[0]))
	}
	l.call(dst, in.name, dst.Ref, count)
}

// shuffle lifts the instructions that pick lanes.
func (l *lifter) shuffle(in instruction) {
	if len(in.ops) == 3 && in.ops[0].kind != immediate {
		l.badOperands()
	}
	switch which, source := in.ops[0].value, in.ops[len(in.ops)-2]; in.name {
	case "pmovmskb":
		l.write(in.dst(), ir.IntConst(4), l.value(in.name, l.readVector(source)))
	case "pextrw":
		w := ir.IntConst(4)
		if in.dst().kind == memory {
			w = ir.IntConst(2)
		}
		l.write(in.dst(), w, l.value(in.name, l.readVector(source), which))
	case "pinsrw":
		l.call(l.vectorTarget(in), in.name, in.dst().value, l.read(source, ir.IntConst(2)), which)
	case "shufps", "shufpd":
		l.call(l.vectorTarget(in), in.name, in.dst().value, l.readVector(source), which)
	default:
		l.call(l.vectorTarget(in), in.name, l.readVector(source), which)
	}
}
