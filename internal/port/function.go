package port

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A prototype is a C declaration, as far as System V's calling convention looks at it.
type prototype struct {
	name    string
	result  string // its type
	params  []string
	problem string // why it cannot be mapped to registers
}

var (
	typeWords = strings.Fields("void char short int long signed unsigned float double _Bool bool const volatile restrict " +
		"__restrict __restrict__ struct union enum")
	largeWords        = strings.Fields("struct union __int128 _Complex __complex__ complex")
	argumentRegisters = []string{"rdi", "rsi", "rdx", "rcx", "r8", "r9"}
)

// readPrototypes finds the declarations of functions in C that is not preprocessed.
func readPrototypes(c string) map[string]*prototype {
	tokens := slices.DeleteFunc(tokenize([]byte(c)), func(t token) bool { return t.directive != nil })
	found, start := map[string]*prototype{}, 0
	for i, t := range append(tokens, token{text: ";"}) {
		if t.text != ";" && t.text != "{" && t.text != "}" {
			continue
		}
		words := withoutHints(tokens[start:i])
		start = i + 1
		open := slices.IndexFunc(words, func(t token) bool { return t.text == "(" })
		if t.text != ";" || open < 2 || words[len(words)-1].text != ")" || words[0].text == "typedef" {
			continue
		}
		p := &prototype{name: words[open-1].text, result: spell(words[:open-1])}
		for _, param := range split(words[open+1:len(words)-1], ",") {
			if len(param) > 0 && spell(param) != "void" {
				p.params = append(p.params, p.typeOf(param))
			}
		}
		p.typeOf(words[:open-1])
		found[p.name] = p
	}
	return found
}

// hintAttributes do not change how a function is called.
var hintAttributes = strings.Fields("cold const deprecated hot leaf malloc noinline nonnull noreturn nothrow pure " +
	"returns_nonnull unused used visibility warn_unused_result weak")

// withoutHints returns a declaration without the storage classes and attributes that do not bear on a call.
func withoutHints(words []token) (kept []token) {
	for i := 0; i < len(words); i++ {
		if count := hintLength(words[i:]); count > 0 {
			i += count - 1
		} else if words[i].text != "extern" && words[i].text != "register" {
			kept = append(kept, words[i])
		}
	}
	return kept
}

// hintLength returns how many words make the __attribute__ that they start with, if it has only hints; or 0.
func hintLength(words []token) int {
	if words[0].text != "__attribute__" {
		return 0
	}
	depth := 0
	for i, t := range words[1:] {
		depth += nesting(t.text)
		if depth == 0 {
			return i + 2
		}
		if depth == 2 && csyntax.IsWordByte(t.text[0]) && !slices.Contains(hintAttributes, strings.Trim(t.text, "_")) {
			break
		}
	}
	return 0
}

// typeOf returns a parameter's type without its name, and notes it if registers cannot carry it.
func (p *prototype) typeOf(param []token) string {
	bracket := slices.IndexFunc(param, func(t token) bool { return t.text == "[" })
	if bracket > 0 && strings.Count(spell(param), "[") == 1 {
		return p.typeOf(param[:bracket]) + " *"
	}
	last := len(param) - 1
	isLarge := slices.ContainsFunc(param, func(t token) bool { return slices.Contains(largeWords, t.text) })
	hasType := slices.ContainsFunc(param[:last], func(t token) bool { return t.text != "const" && t.text != "volatile" })
	if hasType && csyntax.IsWordByte(param[last].text[0]) && !slices.Contains(typeWords, param[last].text) &&
		!slices.Contains([]string{"struct", "union", "enum"}, param[last-1].text) {
		param = param[:last]
	}
	kind := spell(param)
	words := strings.Fields(kind)
	isLarge = isLarge || slices.Contains(words, "long") && slices.Contains(words, "double")
	if strings.ContainsAny(kind, "([.") || isLarge && !strings.Contains(kind, "*") {
		p.problem = "the type `" + kind + "` is not covered"
	}
	return kind
}

func isFloat(kind string) bool {
	words := strings.Fields(kind)
	return !strings.Contains(kind, "*") && (slices.Contains(words, "float") || slices.Contains(words, "double"))
}

// eachArgument visits each parameter with its register, or else with its offset among those on the stack.
// It returns the size of those.
func (p *prototype) eachArgument(l *lifter, visit func(i int, reg *ir.Var, offset int64)) (size int64) {
	integers, floats := 0, 0
	for i, kind := range p.params {
		switch {
		case isFloat(kind) && floats < 8:
			visit(i, l.variable(fmt.Sprint("xmm", floats), vector), 0)
			floats++
		case !isFloat(kind) && integers < len(argumentRegisters):
			visit(i, l.reg(argumentRegisters[integers]).Var, 0)
			integers++
		default:
			visit(i, nil, size)
			size += 8
		}
	}
	return size
}

func (u *unit) prototypeOf(name string) *prototype {
	p := u.prototypes[strings.TrimSuffix(name, "@PLT")]
	if p == nil {
		panic(refusal{status: NotCovered, reason: "`" + name + "` has no prototype", remedy: ir.OptionPrototypes})
	}
	if p.problem != "" {
		refuse("%s", p.problem)
	}
	return p
}

// toRegister returns C for a value of some type as a register holds it.
func (l *lifter) toRegister(kind, value string, reg *ir.Type) string {
	if isFloat(kind) {
		return "X86_GET(" + cTypes[reg] + ", (" + value + "))"
	}
	l.assertInteger(kind)
	if !isBuiltIn(kind) || !strings.Contains(kind, "*") && slices.Contains(strings.Fields(kind), "char") {
		return "X86_WIDEN((" + value + "))"
	}
	return "(x86_u64)" + value
}

func (l *lifter) fromRegister(kind string, reg *ir.Type) string {
	if isFloat(kind) {
		return fmt.Sprintf("__extension__({ %s x86_float; X86_PUT(%s, x86_float, %s); x86_float; })",
			strings.ReplaceAll(kind, "const", ""), cTypes[reg], hole)
	}
	l.assertInteger(kind)
	isBool := slices.ContainsFunc(strings.Fields(kind), func(w string) bool { return w == "bool" || w == "_Bool" })
	if isBool || !isBuiltIn(kind) { // a bool has only the low byte, and a typedef may name one
		return fmt.Sprintf("(%s)x86_low(sizeof(%[1]s), %s)", kind, hole)
	}
	return "(" + kind + ")" + hole
}

// isBuiltIn reports whether a type is a pointer, or is spelled without a typedef's name.
func isBuiltIn(kind string) bool {
	return strings.Contains(kind, "*") ||
		!slices.ContainsFunc(strings.Fields(kind), func(w string) bool { return !slices.Contains(typeWords, w) })
}

// assertInteger has the compiler confirm what a type's name does not say.
func (l *lifter) assertInteger(kind string) {
	check := fmt.Sprintf(`_Static_assert(__builtin_classify_type((%s)0) <= 5 && sizeof(%[1]s) <= 8, `+
		`"not an integer or a pointer");`, kind)
	if !isBuiltIn(kind) && !slices.Contains(l.preamble, check) {
		l.preamble = append(l.preamble, check)
	}
}

func (p *Porter) function(ctx context.Context, u *unit, f *function, it *Item) string {
	l := newLifter()
	l.unit, l.function = u, u.prototypeOf(f.name)
	var params []string
	onStack := l.function.eachArgument(l, func(i int, reg *ir.Var, _ int64) {
		kind := l.function.params[i]
		params = append(params, fmt.Sprint(kind, " arg", i+1))
		if reg != nil {
			l.snippet(reg, l.toRegister(kind, fmt.Sprint("arg", i+1), reg.Type))
		}
	})
	l.liftBlock(u.wholeCode(f), 8+onStack)
	if params == nil {
		params = []string{"void"}
	}
	body := strings.Join(indent(l.emit(p.rewrite(ctx, l, it))), "\n")
	result := l.function.result
	if u.weak[f.name] {
		result = "__attribute__((weak)) " + result
	}
	return fmt.Sprintf("%s %s(%s)\n{\n%s\n}\n\n", result, f.name, strings.Join(params, ", "), body)
}

func (l *lifter) storeStackArguments() {
	l.function.eachArgument(l, func(i int, reg *ir.Var, offset int64) {
		if reg == nil {
			value := l.temporary(word)
			l.snippet(value, l.toRegister(l.function.params[i], fmt.Sprint("arg", i+1), word))
			l.call(nil, "push", plus(l.reg("rsp"), literal(16+offset)), value.Ref)
		}
	})
}

// resultRegister returns nil for a function that has none.
func (l *lifter) resultRegister(p *prototype) *ir.Var {
	switch {
	case p.result == "void":
		return nil
	case isFloat(p.result):
		return l.variable("xmm0", vector)
	}
	return l.reg("rax").Var
}

func (l *lifter) liftReturn() {
	if reg := l.resultRegister(l.function); reg != nil {
		l.snippet(nil, "return "+l.fromRegister(l.function.result, reg.Type), reg.Ref)
	} else {
		l.snippet(nil, "return")
	}
	l.b.Stmt(ir.Stmt{Kind: ir.Return})
}

// liftCall calls a C function, whose arguments on the stack start so far above %rsp.
func (l *lifter) liftCall(name string, above int64) {
	callee := l.unit.prototypeOf(name)
	var texts []string
	var args []*ir.Expr
	callee.eachArgument(l, func(i int, reg *ir.Var, offset int64) {
		if reg == nil {
			reg = l.value("pop", plus(l.reg("rsp"), literal(above+offset))).Var
		}
		texts, args = append(texts, l.fromRegister(callee.params[i], reg.Type)), append(args, reg.Ref)
	})
	call, result := callee.name+"("+strings.Join(texts, ", ")+")", l.resultRegister(callee)
	defer l.clobberAllBut(result)
	l.undefineFlags(flagNames...)
	if result == nil {
		l.snippet(nil, call, args...)
		return
	}
	held := fmt.Sprint("x86_result", len(l.preamble)) // a statement of its own, which no rule takes for dead
	l.preamble = append(l.preamble, cTypes[result.Type]+" "+held+";")
	l.snippet(nil, held+" = "+l.toRegister(callee.result, call, result.Type), args...)
	l.snippet(result, held)
}

// clobberAllBut marks the registers that a callee may change. C cannot return what it leaves in them.
func (l *lifter) clobberAllBut(result *ir.Var) {
	var registers []*ir.Var
	for _, name := range append([]string{"rax", "r10", "r11"}, argumentRegisters...) {
		registers = append(registers, l.reg(name).Var)
	}
	for i := range 16 {
		registers = append(registers, l.variable(fmt.Sprint("xmm", i), vector))
	}
	for _, v := range registers {
		if v != result {
			l.b.Stmt(ir.Stmt{Kind: ir.Call, Dst: v.Ref, Src: l.callExpr("clobbered", word)})
		}
	}
}
