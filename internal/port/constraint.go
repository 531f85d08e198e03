package port

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// The types of a statement's operands are not known here, so their widths are left to the C compiler, as sizeof.

var fixedRegisters = map[byte]string{'a': "rax", 'b': "rbx", 'c': "rcx", 'd': "rdx", 'S': "rsi", 'D': "rdi"}

// constantLetters are the constraints that allow an immediate.
const constantLetters = "ginIJKLMNOeZ"

// bind gives an operand its place, and puts its value there if it is an input.
func (l *lifter) bind(index int, op *cOperand, code []line) {
	letters, _, _ := strings.Cut(strings.Trim(op.constraint, "=+&% "), ",")
	isInput := !op.isOutput || strings.Contains(op.constraint, "+")
	has := func(set string) bool { return strings.ContainsAny(letters, set) }
	size := l.constant(fmt.Sprint("size", index), ir.IntType, "sizeof((void)0, "+op.expr+")")
	op.width = size
	tied, isTied := l.tiedTo(letters)
	switch {
	case strings.HasPrefix(letters, "@cc"):
		l.condition(letters[3:])
	case isTied:
		op.operand = tied.operand
		op.width = size
		if op.kind == memory {
			refuse("an input is tied to the memory operand `%s`", tied.expr)
		}
	case strings.Trim(letters, "abcdSDrqQRlxvmogpinIJKLMNOeZ<>!?*") != "":
		refuse("the constraint \"%s\" is not covered", op.constraint)
	case has("mo") && !has("abcdSDrqQRlxv") || op.isOutput && has("mog") && needsMemory(code, index):
		op.operand = operand{kind: memory, value: l.variable(fmt.Sprint("m", index), word).Ref}
		l.snippet(op.value.Var, "(x86_u64)&("+op.expr+")")
		return
	case has("rqQRlgp"):
		op.kind, op.value = register, l.variable(fmt.Sprint("op", index), word).Ref
	case has("abcdSD"):
		op.kind, op.value = register, l.variable(fixedRegisters[letters[strings.IndexAny(letters, "abcdSD")]], word).Ref
	case has("xv"):
		op.kind, op.value = vectorRegister, l.variable(fmt.Sprint("op", index), vector).Ref
	case op.isOutput || letters == "":
		refuse("the constraint \"%s\" is not covered", op.constraint)
	default:
		op.operand = operand{kind: immediate, value: l.constant(fmt.Sprint("imm", index), word, "X86_IMM(("+op.expr+"))")}
		return
	}
	if op.isOutput && !op.isPlain { // its place is found once, and first
		stays := "X86_IS_NAMED"
		if op.isAlone && op.member == "" {
			stays = "X86_HAS_NO_EFFECT"
		}
		arguments := fmt.Sprintf("(%s, x86_out%d, (%s))", stays, index, cmp.Or(op.whole, op.expr))
		l.preamble = append(l.preamble, "X86_FIND"+arguments+";")
		op.expr = "X86_FOUND" + arguments
		if op.member != "" {
			op.expr += "." + op.member
		}
	}
	switch {
	case !isInput:
	case op.isOutput || op.kind != register || !has(constantLetters):
		l.snippet(op.value.Var, "X86_GET("+cTypes[op.value.Type]+", ("+op.expr+"))")
	case isResized(code, index): // a register's upper bits may show, and there they are as a rule zero
		l.snippet(op.value.Var, "X86_EITHER(__builtin_constant_p(("+op.expr+")), ("+op.expr+"))")
	default:
		l.snippet(op.value.Var, "X86_EITHER(1, ("+op.expr+"))")
	}
}

// isResized reports whether the code names an operand at a width of its own choosing.
func isResized(code []line, index int) bool {
	return slices.ContainsFunc(code, func(ln line) bool {
		text := strings.Join(ln.operands, ",")
		return strings.Count(text, fmt.Sprintf("|%d>", index)) > strings.Count(text, fmt.Sprintf("<|%d>", index))
	})
}

// tiedTo returns the output that a constraint such as "0" or "[name]" stands for.
func (l *lifter) tiedTo(letters string) (*cOperand, bool) {
	index, err := strconv.Atoi(letters)
	if strings.HasPrefix(letters, "[") {
		index = slices.IndexFunc(l.cOperands, func(op *cOperand) bool { return "["+op.name+"]" == letters })
	} else if err != nil {
		return nil, false
	}
	if index < 0 || index >= len(l.cOperands) || !l.cOperands[index].isOutput || l.cOperands[index].value == nil {
		refuse("the constraint \"%s\" names no output", letters)
	}
	return l.cOperands[index], true
}

// output copies an operand's place back to its C variable.
func (l *lifter) output(op *cOperand) {
	switch _, code, isFlag := strings.Cut(op.constraint, "@cc"); {
	case isFlag:
		l.snippet(nil, "("+op.expr+") = "+hole, l.condition(code))
	case op.isOutput && op.kind != memory:
		l.snippet(nil, "X86_PUT("+cTypes[op.value.Type]+", ("+op.expr+"), "+hole+")", op.value)
	}
}

// reference returns what `%<m|N>` stands for.
func (l *lifter) reference(text string) operand {
	modifier, number, _ := strings.Cut(strings.Trim(text, "%<>"), "|")
	index, err := strconv.Atoi(number)
	switch {
	case err != nil || index < 0 || index >= len(l.cOperands)+len(l.labels):
		refuse("`%s` names no operand", text)
	case index >= len(l.cOperands):
		return operand{kind: label, name: l.labels[index-len(l.cOperands)], isC: true}
	}
	op := l.cOperands[index].operand
	size := map[string]int64{"b": 1, "h": 1, "w": 2, "k": 4, "q": 8}[modifier]
	switch {
	case op.value == nil:
		refuse("the template names a flag output")
	case modifier == "", modifier == "x" && op.kind == vectorRegister, size > 0 && op.kind != register:
	case size > 0:
		op.width, op.isHigh = ir.IntConst(size), modifier == "h"
	case modifier == "z":
		op.width = l.variable(fmt.Sprint("size", index), ir.IntType).Ref
	case modifier == "H" && op.kind == memory:
		op.value = plus(op.value, literal(8))
	case modifier == "a" && op.kind == register:
		op = operand{kind: memory, value: op.value}
	case modifier == "P" && op.kind == memory:
	case (modifier == "c" || modifier == "P") && op.kind == immediate:
		op.kind = bare
	default:
		refuse("the modifier of `%%%s%d` is not covered", modifier, index)
	}
	return op
}

// checkWritten refuses code that changes a register behind the compiler's back, as one that leaves a value for the
// next statement does; or that never writes an output, as another machine's would with its operands the other way.
func (l *lifter) checkWritten(in *inline, text string) {
	declared := map[string]bool{"rsp": true}
	for _, name := range in.clobbers {
		if reg, known := registerNamed(name); known {
			declared[reg.name] = true
		}
	}
	for i, op := range in.operands {
		if op.kind != register && op.kind != vectorRegister {
			continue
		}
		declared[op.value.Var.Name] = true
		isSet := slices.ContainsFunc(in.operands, func(other *cOperand) bool {
			return other.value == op.value && (!other.isOutput || strings.Contains(other.constraint, "+"))
		})
		isUsed := strings.Contains(text, fmt.Sprintf("|%d>", i))
		if op.isOutput && isUsed && !isSet && !l.written[op.value.Var] {
			refuse("it names its output `%s` and never writes it", op.expr)
		}
	}
	for _, v := range l.b.Func().Vars {
		if _, isRegister := registerNamed(v.Name); isRegister && l.written[v] && !declared[v.Name] && !l.restored[v] {
			refuse("it changes %%%s, which is neither an operand nor a clobber", v.Name)
		}
	}
}

// checkSet refuses code that reads a register or a flag which nothing has given a value.
func (l *lifter) checkSet(v *ir.Var, isEntry bool) {
	_, isRegister := registerNamed(v.Name)
	isOutput := slices.ContainsFunc(l.cOperands, func(op *cOperand) bool { return op.value == v.Ref })
	switch {
	case !isEntry:
		refuse("it reads %%%s after a call, which may have changed it", v.Name)
	case isRegister && !isOutput:
		refuse("it reads %%%s, which nothing has set", v.Name)
	case slices.Contains(flagNames, v.Name):
		refuse("it reads the flag %s, which nothing has set", v.Name)
	}
}
