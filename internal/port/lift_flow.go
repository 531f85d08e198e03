package port

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// layoutDirectives only place code, or describe it to other tools.
var layoutDirectives = strings.Fields(
	".align .balign .p2align .type .size .loc .file .ident .hidden .protected .att_syntax .code64")

func isLayout(mnemonic string) bool {
	return slices.Contains(layoutDirectives, mnemonic) || strings.HasPrefix(mnemonic, ".cfi_")
}

// liftBlock lifts a statement or a function. above is how many bytes above its first %rsp it may read.
func (l *lifter) liftBlock(code []line, above int64) {
	l.code, l.targets = code, map[int]ir.Label{}
	for i, ln := range code {
		checkPortable(ln)
		if ln.label != "" {
			l.targets[i] = l.b.NewLabel("")
		}
	}
	l.makeStack(above)
	for i, ln := range code {
		l.at, l.mnemonics[int32(i)] = i, ln.mnemonic
		l.b.At(0, int32(i))
		switch {
		case ln.label != "":
			l.b.Place(l.targets[i])
		case isLayout(ln.mnemonic) || ln.mnemonic == sectionEnd && l.function != nil:
		case isStackFence(ln):
			l.call(nil, "mfence")
			l.undefineFlags(flagNames...)
		case ln.prefix == "lock" || !l.liftJump(ln):
			l.liftLine(ln)
		}
	}
}

// isStackFence reports whether a line is a locked addition of nothing to the stack, which is meant as a fence.
func isStackFence(ln line) bool {
	return ln.prefix == "lock" && (strings.HasPrefix(ln.mnemonic, "add") || strings.HasPrefix(ln.mnemonic, "or")) &&
		len(ln.operands) == 2 && ln.operands[0] == "$0" && strings.HasSuffix(ln.operands[1], "(%rsp)")
}

// A transfer is the way in which control leaves a line.
type transfer int

const (
	fallsThrough transfer = iota
	branches
	jumps
	calls
	returns
)

func transferOf(ln line) transfer {
	switch name := ln.mnemonic; {
	case name == "jmp" || name == "jmpq":
		return jumps
	case name == "ret" || name == "retq":
		return returns
	case name == "call" || name == "callq":
		return calls
	case name == "loop" || name == "jrcxz" || name == "jecxz", strings.HasPrefix(name, "j") && conditionOf(name[1:]) != "":
		return branches
	}
	return fallsThrough
}

// target returns the index of the label that a jump at some line names, or -1.
func target(code []line, from int) int {
	if len(code[from].operands) != 1 {
		return -1
	}
	name := code[from].operands[0]
	step, at := 1, 0
	if number := strings.TrimRight(name, "bf"); len(number) == len(name)-1 && strings.Trim(number, "0123456789") == "" {
		at = from
		if strings.HasSuffix(name, "b") {
			step = -1
		}
		name = number
	}
	for ; 0 <= at && at < len(code); at += step {
		if code[at].label == name && name != "" {
			return at
		}
	}
	return -1
}

// liftJump lifts a jump, a call or a return, and reports false for any other line.
func (l *lifter) liftJump(ln line) bool {
	kind := transferOf(ln)
	switch {
	case kind == fallsThrough:
		return false
	case l.function == nil && (kind == calls || kind == returns):
		refuse("`%s` is not covered in inline assembly", ln.mnemonic)
	case kind == returns && ln.operands == nil:
		l.liftReturn()
	case len(ln.operands) != 1 || kind == returns:
		l.badOperands()
	case kind == calls:
		l.liftCall(ln.operands[0], 0)
	case kind == jumps:
		l.jump(ln.operands[0])
	default:
		l.b.If(ir.Binary(ir.OpNe, l.branchCondition(ln.mnemonic), literal(0)))
		l.jump(ln.operands[0])
		l.b.End()
	}
	return true
}

func (l *lifter) branchCondition(mnemonic string) *ir.Expr {
	switch mnemonic {
	case "loop":
		return l.compute(l.register("%rcx"), "sub", ir.IntConst(8), l.reg("rcx"), literal(1))
	case "jrcxz":
		return l.value("zero", ir.IntConst(8), l.reg("rcx"))
	case "jecxz":
		return l.value("zero", ir.IntConst(4), l.reg("rcx"))
	}
	return l.condition(mnemonic[1:])
}

func (l *lifter) jump(name string) {
	switch at := target(l.code, l.at); {
	case at >= 0:
		l.b.Goto(l.targets[at])
	case strings.HasPrefix(name, "%<") && l.reference(name).isC:
		l.leave(l.reference(name).name)
	case l.function != nil && name[0] != '*':
		l.liftCall(name, 8)
		l.liftReturn()
	default:
		refuse("the jump to `%s` leaves the code, or is indirect", name)
	}
}

// conditionOf returns the plain name of a condition code, with an n before it if it is negated; or "".
func conditionOf(code string) string {
	plain, negated := strings.CutPrefix(code, "n")
	same := map[string]string{"c": "b", "z": "e", "pe": "p", "po": "np", "ae": "nb", "a": "nbe", "ge": "nl", "g": "nle"}[plain]
	if same == "" {
		same = plain
	}
	base, inverted := strings.CutPrefix(same, "n")
	switch {
	case !slices.Contains([]string{"b", "e", "s", "o", "p", "be", "l", "le"}, base) || strings.HasPrefix(plain, "n"):
		return ""
	case negated != inverted:
		return "n" + base
	}
	return base
}

// condition returns 1 where a condition code holds, and else 0.
func (l *lifter) condition(code string) *ir.Expr {
	base, negated := strings.CutPrefix(conditionOf(code), "n")
	var e *ir.Expr
	switch base {
	case "":
		refuse("there is no condition `%s`", code)
	case "be":
		e = ir.Binary(ir.OpBitOr, l.reg("cf"), l.reg("zf"))
	case "l":
		e = ir.Binary(ir.OpBitXor, l.reg("sf"), l.reg("of"))
	case "le":
		e = ir.Binary(ir.OpBitOr, l.condition("l"), l.reg("zf"))
	default:
		e = l.reg(map[string]string{"b": "cf", "e": "zf", "s": "sf", "o": "of", "p": "pf"}[base])
	}
	if negated {
		return ir.Binary(ir.OpBitXor, e, literal(1))
	}
	return e
}
