package port

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
)

// The stack is a local array, so its depth must be known. Each line is given the offset of %rsp from where it
// started, and of %rbp while that is a frame pointer.

const (
	redZone  = 128     // what System V lets a function use below %rsp
	maxStack = 1 << 20 // in bytes
)

// A frame is what is known of the stack before a line.
type frame struct {
	sp, bp  int64
	hasBP   bool
	aligned bool // %rsp was rounded down, so sp is only its lowest possible value
}

// makeStack points %rsp into an array that is large enough, if the code uses it.
func (l *lifter) makeStack(above int64) {
	usesStack := func(ln line) bool {
		return !isStackFence(ln) && (strings.HasPrefix(ln.mnemonic, "push") || strings.HasPrefix(ln.mnemonic, "pop") &&
			!strings.HasPrefix(ln.mnemonic, "popcnt") || slices.ContainsFunc(ln.operands, mentionsSP))
	}
	deepest := l.followStack(above)
	if !slices.ContainsFunc(l.code, usesStack) && above <= 8 {
		return
	}
	start := (redZone-deepest+15)/16*16 + min(above, 8) // a call leaves %rsp 8 past a multiple of 16
	l.preamble = append(l.preamble, fmt.Sprintf("x86_u64 x86_stack[%d] __attribute__((aligned(16)));", (start+above)/8+1))
	l.snippet(l.reg("rsp").Var, fmt.Sprint("(x86_u64)x86_stack + ", start))
	if l.function != nil {
		l.storeStackArguments()
	}
}

func mentionsSP(text string) bool {
	return slices.ContainsFunc([]string{"%rsp", "%esp", "%sp"}, func(name string) bool { return strings.Contains(text, name) })
}

// followStack returns the lowest offset that %rsp takes.
func (l *lifter) followStack(above int64) (deepest int64) {
	seen, todo := map[int]frame{0: {}}, []int{0}
	reach := func(at int, f frame) {
		old, known := seen[at]
		if known && (old.sp != f.sp || old.aligned != f.aligned) {
			refuse("the depth of the stack is not the same on every path")
		}
		f.hasBP = f.hasBP && (!known || old.hasBP && old.bp == f.bp)
		if !known || old.hasBP && !f.hasBP {
			seen[at] = f
			todo = append(todo, at)
		}
	}
	for len(todo) > 0 {
		at := todo[len(todo)-1]
		f := seen[at]
		todo = todo[:len(todo)-1]
		if at == len(l.code) || l.function != nil && l.code[at].mnemonic == sectionEnd {
			if l.function != nil {
				refuse("it runs past its end")
			}
			checkBalanced(f)
			continue
		}
		l.at = at
		f = l.stackAfter(l.code[at], f, above)
		deepest = min(deepest, f.sp)
		if deepest < -maxStack || f.sp > 0 {
			refuse("it moves %%rsp above its start, or more than %d bytes below", maxStack)
		}
		kind := transferOf(l.code[at])
		if target := target(l.code, at); target >= 0 && (kind == jumps || kind == branches) {
			reach(target, f)
		} else if kind != fallsThrough && kind != calls {
			checkBalanced(f)
		}
		if kind != jumps && kind != returns && l.code[at].mnemonic != "ud2" {
			reach(at+1, f)
		}
	}
	return deepest
}

func checkBalanced(f frame) {
	if f.sp != 0 || f.aligned {
		refuse("it does not leave the stack as it found it")
	}
}

func (l *lifter) stackAfter(ln line, f frame, above int64) frame {
	name, last := strings.TrimSuffix(ln.mnemonic, "q"), len(ln.operands)-1
	if isStackFence(ln) || strings.HasPrefix(name, ".") {
		return f
	}
	for _, text := range ln.operands {
		switch offset, known := l.stackOffset(text, f); {
		case l.function == nil && f.sp == 0 && isSP(text) && !isSP(ln.operands[last]) && ln.operands[last] != "%rbp":
			panic(refusal{status: Machine, reason: "the C function's stack pointer has no portable meaning"})
		case !known || name == "lea":
		case offset >= above || offset < f.sp-redZone:
			refuse("`%s` lies outside its part of the stack", text)
		case 0 <= offset && offset < 8:
			panic(refusal{status: Machine, reason: "the return address has no portable meaning"})
		}
	}
	switch {
	case name == "push":
		f.sp -= 8
	case name == "leave" && f.hasBP:
		f = frame{sp: f.bp + 8}
	case name == "pop" && !slices.ContainsFunc(ln.operands, mentionsSP):
		f.sp, f.hasBP = f.sp+8, f.hasBP && !slices.Contains(ln.operands, "%rbp")
	case name == "mov" && slices.Equal(ln.operands, []string{"%rsp", "%rbp"}):
		f.bp, f.hasBP = f.sp, !f.aligned
	case name == "leave" || name == "pop" || strings.HasPrefix(name, "xchg") && slices.ContainsFunc(ln.operands, isSP):
		refuse("it sets %%rsp in a way that cannot be followed")
	case last < 0 || strings.HasPrefix(name, "cmp") || strings.HasPrefix(name, "test"):
	case isSP(ln.operands[last]):
		return l.moveSP(name, ln.operands[0], f)
	case slices.Contains([]string{"%rbp", "%ebp", "%bp", "%bpl"}, ln.operands[last]):
		f.hasBP = false
	}
	return f
}

func isSP(text string) bool { return mentionsSP(text) && !strings.Contains(text, "(") }

func (l *lifter) moveSP(name, source string, f frame) frame {
	offset, known := l.stackOffset(source, f)
	by := l.operand(source).value
	switch isConstant := by != nil && by.Op == ir.OpConst; {
	case name == "add" && isConstant:
		f.sp += by.Int()
	case name == "sub" && isConstant:
		f.sp -= by.Int()
	case name == "and" && isConstant && by.Int() < 0:
		f.sp, f.aligned = f.sp+by.Int(), true
	case name == "mov" && source == "%rbp" && f.hasBP:
		f.sp, f.aligned = f.bp, false
	case name == "lea" && known:
		f.sp, f.aligned = offset, false
	default:
		refuse("it sets %%rsp in a way that cannot be followed")
	}
	return f
}

// stackOffset returns where a constant distance from %rsp or the frame pointer lies.
func (l *lifter) stackOffset(text string, f frame) (offset int64, known bool) {
	distance, fromSP := strings.CutSuffix(text, "(%rsp)")
	offset, known = f.sp, fromSP && !f.aligned
	if !fromSP {
		distance, known = strings.CutSuffix(text, "(%rbp)")
		offset, known = f.bp, known && f.hasBP
	}
	if !known || distance == "" {
		return offset, known
	}
	by := l.expression(distance)
	return offset + by.Int(), by.Op == ir.OpConst
}
