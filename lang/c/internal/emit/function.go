package emit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/text"
)

// A function is the state of writing one function. All its variables are declared at the top. An array keeps its
// shape where C can declare that; otherwise it is flat, a pointer to its elements row by row.
type function struct {
	*program
	graph  *ir.Func
	used   names
	vars   []string   // by ID
	widths [][]string // by ID: the variables that hold the inner extents of a flat array; nil for others
	heap   []*ir.Var  // the local arrays that are allocated
	labels map[string]string
	depth  int
}

// largestOnStack is the most elements that a local array has if it is not allocated.
const largestOnStack = 1024

func newFunction(w *program, f *ir.Func) *function {
	fn := &function{program: w, graph: f, used: maps.Clone(w.names), labels: map[string]string{}}
	for _, v := range f.Vars {
		name := ""
		if v.Global == nil {
			name = fn.used.claim(v.Name)
		}
		fn.vars = append(fn.vars, name)
	}
	fn.widths = make([][]string, len(f.Vars))
	for _, v := range f.Vars {
		if v.Type.Kind != ir.Array || v.Global != nil || fn.keepsShape(v) {
			continue
		}
		fn.widths[v.ID] = []string{}
		for range v.Type.Extents()[1:] {
			fn.widths[v.ID] = append(fn.widths[v.ID], fn.used.claim(v.Name+"_width"))
		}
		if !fn.isParam(v) {
			fn.heap = append(fn.heap, v)
		}
	}
	return fn
}

func (fn *function) returnsValue() bool {
	return fn.graph.Result != nil || fn.funcs[fn.graph.Signature] == "main"
}

func (fn *function) isParam(v *ir.Var) bool { return int(v.ID) < len(fn.graph.Params) }

// keepsShape reports whether an array can be declared as one. In C an extent must be positive, and may name only
// earlier parameters.
func (fn *function) keepsShape(v *ir.Var) bool {
	if fn.isParam(v) {
		return !fn.checking && !slices.ContainsFunc(v.Type.Extents(), func(extent *ir.Expr) bool {
			return extent.Op == ir.OpConst && extent.Int() < 1 ||
				extent.Any(func(e *ir.Expr) bool { return e.Var != nil && e.Var.Global == nil && e.Var.ID > v.ID })
		})
	}
	count := int64(1)
	for _, extent := range v.Type.Extents() {
		count *= extent.Int()
		if extent.Op != ir.OpConst || extent.Int() < 1 ||
			max(count, extent.Int()) > largestOnStack {
			return false
		}
	}
	for n := range fn.graph.All() {
		if n.Kind == ir.Declare && n.Dst.Var == v && !slices.EqualFunc(n.Src.Args, v.Type.Extents(), (*ir.Expr).Equal) {
			return false
		}
	}
	return true
}

func (fn *function) declared(v *ir.Var) string {
	name := fn.vars[v.ID]
	if fn.widths[v.ID] != nil {
		return fn.declaration(ir.PointerTo(v.Type.Element()), name)
	}
	if v.Restrict {
		name = "restrict " + name
	}
	for _, extent := range v.Type.Extents() {
		name += "[" + fn.expr(extent).Text + "]"
	}
	return fn.declaration(v.Type.Element(), name)
}

func (fn *function) heading() string {
	name, params := fn.funcs[fn.graph.Signature], []string{"void"}
	if name == "main" {
		return "int main(void)"
	}
	for i, v := range fn.graph.Params {
		params = append(params[:i], fn.declared(v))
	}
	if fn.graph.Variadic && len(fn.graph.Params) > 0 {
		params = append(params, "...")
	}
	heading := fn.declaration(fn.graph.Result, name+"("+strings.Join(params, ", ")+")")
	if fn.graph.Internal {
		return "static " + heading
	}
	return heading
}

func (fn *function) line(format string, args ...any) {
	fmt.Fprintf(&fn.out, "%s"+format+"\n", append([]any{strings.Repeat("  ", min(fn.depth, 40))}, args...)...)
}

func (fn *function) write() {
	fn.line("\n%s {", fn.heading())
	fn.depth = 1
	fn.locals()
	last := text.Line{}
	for _, line := range text.Outline(fn.graph) {
		fn.depth = int(line.Depth) + 1
		fn.outlined(line)
		if line.Kind != text.LineComment && line.Kind != text.LineBlank {
			last = line
		}
	}
	fn.depth = 1
	if last.Kind != text.LineStmt || last.Node.Kind != ir.Return {
		fn.release()
		if fn.returnsValue() {
			fn.line("return %s;", fn.zero(fn.graph.Result))
		}
	}
	fn.out.WriteString("}\n")
}

func (fn *function) locals() {
	mentioned := make([]bool, len(fn.graph.Vars))
	var mention func(e *ir.Expr)
	mention = func(e *ir.Expr) {
		if e.Var != nil && e.Var.Global == nil {
			mentioned[e.Var.ID] = true
		}
		for t := e.Type; t != nil && e.Type.Kind == ir.Pointer; t = t.Elem {
			t.Extent.Walk(mention)
		}
	}
	for n := range fn.graph.All() {
		n.Walk(mention)
	}
	for _, v := range fn.graph.Vars {
		for i, width := range fn.widths[v.ID] {
			if fn.isParam(v) {
				fn.line("long %s = %s;", width, fn.expr(v.Type.Extents()[i+1]).Text)
			} else {
				fn.line("long %s = 0;", width)
			}
		}
		switch {
		case fn.isParam(v) || !mentioned[v.ID] && fn.widths[v.ID] == nil:
		case v.Type.Kind == ir.Array && fn.widths[v.ID] == nil:
			fn.line("%s;", fn.declared(v))
		case v.Type.Kind == ir.Struct:
			fn.line("%s = {0};", fn.declared(v))
		default:
			fn.line("%s = 0;", fn.declared(v))
		}
	}
}

func (fn *function) label(name string) string {
	if fn.labels[name] == "" {
		fn.labels[name] = fn.used.claim(name)
	}
	return fn.labels[name]
}

func (fn *function) outlined(line text.Line) {
	switch n := line.Node; line.Kind {
	case text.LineStmt:
		fn.statement(n)
	case text.LineIf:
		fn.line("if (%s) {", fn.condition(n))
	case text.LineElseIf:
		fn.line("} else if (%s) {", fn.condition(n))
	case text.LineElse:
		fn.line("} else {")
	case text.LineWhile:
		fn.line("while (%s) {", fn.condition(n))
	case text.LineFor:
		fn.line("for (%s; %s; %s) {", fn.assignment(n), fn.condition(n.Succ[0]), fn.assignment(line.Step))
	case text.LineIfGoto:
		fn.line("if (%s) goto %s;", fn.condition(n), fn.label(line.Text))
	case text.LineEnd:
		fn.line("}")
	case text.LineGoto:
		fn.line("goto %s;", fn.label(line.Text))
	case text.LineBreak:
		fn.line("break;")
	case text.LineContinue:
		fn.line("continue;")
	case text.LineLabel:
		fn.line("%s:;", fn.label(line.Text))
	case text.LineComment: // a block comment, since a backslash would continue one that runs to the end of the line
		fn.line("/* %s */", strings.NewReplacer("*/", "* /", "/*", "/ *").Replace(strings.Trim(line.Text, "#/ \t")))
	case text.LineBlank:
		fn.out.WriteByte('\n')
	}
}

func (fn *function) condition(n *ir.Node) string { return fn.expr(csyntax.Strict(n.Src)).Text }

func (fn *function) assignment(n *ir.Node) string {
	if n.Dst == nil {
		return fn.rightSide(n).Text
	}
	target := fn.form(n.Dst).Text
	if short, ok := csyntax.Step(target, n.Stmt); ok && n.Dst.Op == ir.OpVar {
		return short
	}
	return target + " = " + fn.rightSide(n).Text
}

func (fn *function) statement(n *ir.Node) {
	switch n.Kind {
	case ir.Skip:
		fn.line(";")
	case ir.Declare:
		fn.declare(n.Dst.Var, n.Src)
	case ir.Write:
		fn.line("%s;", fn.output(n.Src.Type, fn.expr(n.Src)))
	case ir.Free:
		fn.line("%s;", fn.free(fn.expr(n.Src).Text))
	case ir.Return:
		fn.leave(n.Src)
	default:
		fn.line("%s;", fn.assignment(n))
	}
}

// declare gives a variable its zeros. One that is to be unset may keep any value.
func (fn *function) declare(v *ir.Var, shape *ir.Expr) {
	switch name, extents := fn.vars[v.ID], shape.Args; {
	case shape.IsUnset() && !fn.isFlat(v):
	case v.Type.Kind != ir.Array:
		fn.line("%s = %s;", name, fn.zero(v.Type))
	case !fn.isFlat(v):
		fn.declareLibrary("memset")
		fn.line("memset(%s, 0, sizeof %s);", name, name)
	default:
		fn.line("{") // the extents may read the array that this one replaces
		fn.depth++
		for i, extent := range extents {
			fn.line("long tc_extent%d = %s;", i, fn.expr(extent).Text)
		}
		count := csyntax.Primary("tc_extent0", csyntax.Long)
		for i, width := range fn.widths[v.ID] {
			fn.line("%s = tc_extent%d;", width, i+1)
			count = csyntax.Binary(count, "*", csyntax.Primary(width, csyntax.Long))
		}
		fn.line("%s;", fn.free(name))
		fn.line("%s = %s;", name, fn.allocate(count, name).Text)
		fn.depth--
		fn.line("}")
	}
}

func (w *program) free(pointer string) string {
	w.declareLibrary("free")
	return "free(" + pointer + ")"
}

// allocate returns zeroed cells for a pointer to lead to, and one to spare, so that the result is never null.
func (w *program) allocate(count csyntax.Expr, pointer string) csyntax.Expr {
	w.declareLibrary("calloc")
	return csyntax.Call("calloc", 0, csyntax.Binary(count, "+", csyntax.Integer(1)), csyntax.Primary("sizeof *"+pointer, 0))
}

func (fn *function) release() {
	for _, v := range fn.heap {
		fn.line("%s;", fn.free(fn.vars[v.ID]))
	}
}

// leave writes a return, which first frees the allocated arrays.
func (fn *function) leave(result *ir.Expr) {
	switch {
	case result == nil && fn.returnsValue():
		fn.release()
		fn.line("return %s;", fn.zero(fn.graph.Result))
	case result == nil:
		fn.release()
		fn.line("return;")
	case len(fn.heap) == 0:
		fn.line("return %s;", fn.expr(result).Text)
	default:
		fn.line("{")
		fn.depth++
		fn.line("%s = %s;", fn.declaration(fn.graph.Result, "tc_result"), fn.expr(result).Text)
		fn.release()
		fn.line("return tc_result;")
		fn.depth--
		fn.line("}")
	}
}
