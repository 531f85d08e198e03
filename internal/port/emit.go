package port

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// An emitter prints a graph as C statements, in source order, with a goto for each edge that does not fall through.
type emitter struct {
	lifted *lifter
	fn     *ir.Func
	at     *ir.Node // the statement being printed
	isRead map[*ir.Var]bool
	labels map[*ir.Node]string
}

func (l *lifter) emit(fn *ir.Func) []string {
	e := &emitter{lifted: l, fn: fn, isRead: map[*ir.Var]bool{}, labels: map[*ir.Node]string{}}
	nodes := slices.Collect(fn.All())
	bodies := make([]string, len(nodes))
	for _, n := range nodes {
		effects.EachRead(n.Stmt, func(part *ir.Expr) {
			if e.valueInPlace(n, part.Var) == nil {
				e.isRead[part.Var] = true
			}
		})
	}
	for i, n := range nodes[:len(nodes)-1] {
		bodies[i] = e.node(n, nodes[i+1])
	}
	var lines, labels []string
	for i, n := range nodes {
		if name := e.labels[n]; name != "" {
			lines, labels = append(lines, name+":;"), append(labels, name)
		}
		repeatsFence := len(lines) > 0 && bodies[i] == lines[len(lines)-1] && strings.Contains(bodies[i], "_fence(")
		if bodies[i] != "" && !repeatsFence {
			lines = append(lines, bodies[i])
		}
	}
	return slices.Concat(declare("__label__", labels, ""), e.declarations(fn), lines)
}

// inPlace is the callee of the statement by which the rule single_use marks the next one.
const inPlace = "in_place"

// markOf returns the mark before a statement that is printed where its value is read, or nil.
func (e *emitter) markOf(n *ir.Node) *ir.Node {
	if p := e.before(n); p != nil && p.Kind == ir.Call && p.Src.Callee.Name == inPlace {
		return p
	}
	return nil
}

// before returns one of a node's predecessors, or nil.
func (e *emitter) before(n *ir.Node) *ir.Node {
	for p := range e.fn.Preds(n) {
		return p
	}
	return nil
}

// valueInPlace returns the marked statement that gives v the value which n reads, or nil. Only marked statements lie
// between the two, and they assign nothing, so its operands still have their values at n.
func (e *emitter) valueInPlace(n *ir.Node, v *ir.Var) *ir.Node {
	for {
		p := e.before(cmp.Or(e.markOf(n), n))
		if p == nil || e.markOf(p) == nil {
			return nil
		}
		if p.Dst != nil && p.Dst.Var == v {
			return p
		}
		n = p
	}
}

func (e *emitter) declarations(fn *ir.Func) (lines []string) {
	lines = slices.Clone(e.lifted.preamble)
	for _, t := range []*ir.Type{word, vector} {
		var names []string
		for _, v := range fn.Vars {
			if e.isRead[v] && e.lifted.constants[v] == "" && (v.Type == vector) == (t == vector) {
				names = append(names, e.name(v))
			}
		}
		lines = append(lines, declare(cTypes[t], names, map[*ir.Type]string{word: " = 0", vector: " = {0, 0}"}[t])...)
	}
	return lines
}

func declare(kind string, names []string, start string) (lines []string) {
	for some := range slices.Chunk(names, 6) {
		lines = append(lines, kind+" "+strings.Join(some, start+", ")+start+";")
	}
	return lines
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "    " + line
	}
	return indented
}

func (e *emitter) jump(to *ir.Node) string {
	if e.labels[to] == "" {
		e.labels[to] = fmt.Sprint("x86_l", len(e.labels)+1)
	}
	return "goto " + e.labels[to] + ";"
}

// node returns the C for n, with the jumps that it needs if next is printed after it.
func (e *emitter) node(n, next *ir.Node) string {
	var parts []string
	e.at = n
	after := n.Succ[0]
	switch n.Kind {
	case ir.Cond:
		test, away := e.expr(n.Src), n.Succ[0]
		after = n.Succ[1]
		if away == next {
			test = e.negation(n.Src)
			away, after = after, away
		}
		parts = append(parts, "if ("+test+") "+e.jump(away))
		if after != next {
			parts = append(parts, "else")
		}
	case ir.Assign, ir.Call:
		if text := e.statement(n.Stmt); text != "" && e.markOf(n) == nil {
			parts = append(parts, text+";")
		}
	case ir.Return: // a snippet has left already
		return ""
	case ir.Entry, ir.Skip:
	default:
		refuse("a rule has made `%s`, which has no translation", n)
	}
	if after != next {
		parts = append(parts, e.jump(after))
	}
	return strings.Join(parts, " ")
}

func (e *emitter) negation(test *ir.Expr) string {
	if test.Op == ir.OpEq || test.Op == ir.OpNe {
		return e.expr(ir.Binary(test.Op.Negated(), test.Args[0], test.Args[1]))
	}
	return "!" + e.operand(test)
}

func (e *emitter) statement(s ir.Stmt) string {
	text := e.expr(s.Src)
	switch {
	case s.Dst == nil || text == "":
		return text
	case e.isRead[s.Dst.Var]:
		return e.name(s.Dst.Var) + " = " + text
	}
	return "(void)(" + text + ")"
}

// expr returns x in the prelude's terms: every value is an x86_u64, whatever its type in the graph.
func (e *emitter) expr(x *ir.Expr) string {
	switch {
	case x.Op == ir.OpVar:
		return e.value(x.Var)
	case x.Op == ir.OpConst && x.Bits < 1<<16:
		return strconv.FormatUint(x.Bits, 10)
	case x.Op == ir.OpConst:
		return fmt.Sprintf("%#xull", x.Bits)
	case x.Op == ir.OpCall:
		return e.call(x.Callee.Name, x.Args)
	case x.Op == ir.OpConvert && x.Type.IsUnsigned():
		return fmt.Sprintf("(x86_u64)(x86_%s)%s", x.Type, e.operand(x.Args[0]))
	case x.Op == ir.OpAdd && x.Args[1].Op == ir.OpConst && x.Args[1].Int() < 0 && x.Args[1].Int() > -1<<16:
		return fmt.Sprint(e.operand(x.Args[0]), " - ", -x.Args[1].Int())
	case x.Op != ir.OpNeg && x.Op != ir.OpNot && csyntax.Symbol(x.Op) == "":
		refuse("a rule has made `%s`, which has no translation", x)
	}
	args := csyntax.Each(x.Args, func(arg *ir.Expr) csyntax.Expr { return csyntax.Primary(e.operand(arg), csyntax.ULong) })
	if len(args) == 2 && x.Args[0].Op == ir.OpConst { // so that C does not compute in int
		args[0].Text = "(x86_u64)" + args[0].Text
	}
	return csyntax.Operation(&ir.Expr{Op: x.Op, Type: word, Args: x.Args}, args...).Text
}

func (e *emitter) name(v *ir.Var) string { return cmp.Or(e.lifted.constants[v], "x86_"+v.Name+"_") }

// value returns a variable's name, or the expression that stands in its place.
func (e *emitter) value(v *ir.Var) string {
	n := e.valueInPlace(e.at, v)
	if n == nil {
		return e.name(v)
	}
	there := *e
	there.at = n
	if n.Src.Op == ir.OpConst { // so that C does not compute in int
		return "(x86_u64)" + there.expr(n.Src)
	}
	return there.operand(n.Src)
}

func (e *emitter) operand(x *ir.Expr) string {
	if len(x.Args) > 0 && x.Op != ir.OpCall {
		return "(" + e.expr(x) + ")"
	}
	return e.expr(x)
}

// call spells a snippet, a function of the prelude, or else a C function that a rule has named.
func (e *emitter) call(name string, args []*ir.Expr) string {
	var texts []string
	for _, arg := range args {
		texts = append(texts, e.expr(arg))
	}
	switch {
	case name == "c":
		text := e.lifted.snippets[args[0].Int()]
		for _, arg := range args[1:] {
			text = strings.Replace(text, hole, e.operand(arg), 1)
		}
		return text
	case name == "volatile" || name == "clobbered" || name == inPlace:
		return ""
	case strings.HasPrefix(name, "__atomic_") || strings.HasPrefix(name, "__sync_"):
		return atomicCall(name, args, texts)
	case name == "__builtin_prefetch" && len(args) > 0:
		texts[0] = "(const void *)" + e.operand(args[0])
	case definitions()["x86_"+name] != nil:
		name = "x86_" + name
	}
	return name + "(" + strings.Join(texts, ", ") + ")"
}

// atomicCall spells one of C's atomic built-ins, with the memory order added. With a leading width and address it
// stands for a locked instruction.
func atomicCall(name string, args []*ir.Expr, texts []string) string {
	var order []string
	if strings.HasPrefix(name, "__atomic_") {
		order = []string{"__ATOMIC_SEQ_CST"}
	}
	if len(args) < 2 {
		return name + "(" + strings.Join(slices.Concat(texts, order), ", ") + ")"
	}
	kind := "X86_UINT(" + texts[0] + ")"
	if args[0].Op == ir.OpConst {
		kind = fmt.Sprint("x86_u", 8*args[0].Int())
	}
	parts := []string{name, kind, texts[1]}
	for _, text := range texts[2:] {
		parts = append(parts, "("+kind+")("+text+")")
	}
	return "X86_LOCKED(" + strings.Join(slices.Concat(parts, order), ", ") + ")"
}
