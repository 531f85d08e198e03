package bril

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A flattener copies the reachable part of a graph into one whose every node is a skip or one Bril instruction,
// though its operands may be literals. A `print` is a call of printSignature. Each loop is entered through a skip of
// its own, which is where literals can be hoisted to.
type flattener struct {
	*emitter
	f      *ir.Func
	forest *loopnest.Forest
	b      *ir.Builder
	at     *ir.Node
	// By node ID:
	labels, entries []ir.Label // entries are of loop heads, from outside
	preds           []int
}

var printSignature = &ir.Signature{Name: "print", Index: -1}

func (e *emitter) flatten(f *ir.Func) *ir.Func {
	if e.origin == nil {
		f = f.Clone()
		for _, n := range f.Nodes {
			n.Dst, n.Src = withoutSubscripts(n.Dst), withoutSubscripts(n.Src)
		}
	}
	fl := &flattener{emitter: e, f: f, forest: loopnest.New(f), b: ir.NewBuilder(f.Signature)}
	made := fl.b.Func()
	made.Vars = slices.Clone(f.Vars)
	made.Entry.Pos, made.Entry.Line = f.Entry.Pos, f.Entry.Line
	fl.labels, fl.entries = make([]ir.Label, len(f.Nodes)), make([]ir.Label, len(f.Nodes))
	fl.preds = predecessorCounts(fl.forest)
	for _, n := range fl.forest.Root.Nodes {
		fl.labels[n.ID] = fl.b.NewLabel("")
		if fl.forest.Loop(n) != nil {
			fl.entries[n.ID] = fl.b.NewLabel("")
		}
	}
	for _, n := range fl.forest.Root.Nodes {
		if !fl.b.Placed(fl.labels[n.ID]) {
			fl.node(n)
		}
	}
	return fl.b.Finish()
}

// predecessorCounts returns, by node ID, how many edges lead there from nodes that are reached.
func predecessorCounts(forest *loopnest.Forest) []int {
	counts := make([]int, len(forest.Func.Nodes))
	for _, n := range forest.Root.Nodes {
		for _, to := range n.Succs() {
			counts[to.ID]++
		}
	}
	return counts
}

func (fl *flattener) lacks(what string, args ...any) {
	fl.made.fail(fl.at.Pos, "Bril lacks "+what, args...)
}

func (fl *flattener) begin(n *ir.Node) {
	fl.at = n
	fl.b.At(n.Pos, n.Line)
	if entry := fl.entries[n.ID]; entry != ir.NoLabel {
		fl.b.Place(entry)
		fl.b.Stmt(ir.Stmt{Kind: ir.Skip})
	}
	fl.b.Place(fl.labels[n.ID])
	n.Walk(fl.checkExpressible)
}

func (fl *flattener) target(from *ir.Node, slot int) ir.Label {
	to := from.Succ[slot]
	if loop := fl.forest.Loop(to); loop != nil && !loop.Contains(from) {
		return fl.entries[to.ID]
	}
	return fl.labels[to.ID]
}

func (fl *flattener) node(n *ir.Node) {
	fl.begin(n)
	switch n.Kind {
	case ir.Cond:
		fl.branch(n.Src, fl.target(n, 0), fl.target(n, 1))
		return
	case ir.Return, ir.Exit:
		fl.ret(n.Src)
		return
	case ir.Write:
		n = fl.print(n)
	default:
		fl.statement(n.Stmt)
	}
	fl.b.Goto(fl.target(n, 0))
}

func (fl *flattener) ret(result *ir.Expr) {
	if result != nil {
		result = fl.operand(result)
	} else if fl.f.Result != nil {
		result = literal(fl.f.Result, 0)
	}
	fl.b.Stmt(ir.Stmt{Kind: ir.Return, Src: result})
}

func (fl *flattener) statement(s ir.Stmt) {
	switch s.Kind {
	case ir.Assign:
		if s.Dst.Op == ir.OpVar {
			fl.assign(s.Dst, s.Src)
		} else {
			fl.b.Stmt(ir.Stmt{Kind: ir.Assign, Dst: s.Dst.MapArgs(fl.operand), Src: fl.operand(s.Src)})
		}
	case ir.Declare:
		fl.assign(s.Dst, literal(s.Dst.Type, 0))
	case ir.Call:
		if s.Dst == nil && s.Src.Type != nil {
			s.Dst = fl.temporary(s.Src.Type)
		}
		fl.b.Stmt(ir.Stmt{Kind: ir.Call, Dst: s.Dst, Src: s.Src.MapArgs(fl.operand)})
	case ir.New:
		fl.allocate(s.Dst, s.Src.Args)
	case ir.Free:
		fl.b.Stmt(ir.Stmt{Kind: ir.Free, Src: fl.operand(s.Src)})
	case ir.Read:
		fl.lacks("`read`; pass the value as an argument of main")
	default:
		fl.b.Stmt(ir.Stmt{Kind: ir.Skip})
	}
}

// allocate makes a region. `new`, unlike `alloc`, may be asked for no cells and zeroes those that it gives; a program
// that came from Bril counts on neither.
func (fl *flattener) allocate(dst *ir.Expr, extents []*ir.Expr) {
	one := literal(intType, 1)
	count := one
	for i, extent := range extents {
		if i > 0 {
			extent = ir.Binary(ir.OpMul, count, extent)
		}
		count = extent
	}
	if fl.origin == nil && (count.Op != ir.OpConst || count.Int() < 1) {
		count = ir.Binary(ir.OpMax, count, one)
	}
	count = fl.operand(count)
	fl.b.Stmt(ir.Stmt{Kind: ir.New, Dst: dst, Src: &ir.Expr{Op: ir.OpNew, Type: dst.Type, Args: []*ir.Expr{count}}})
	if fl.origin != nil {
		return
	}
	left := fl.temporary(intType)
	again, done := fl.b.NewLabel(""), fl.b.NewLabel("")
	fl.assign(left, count)
	fl.b.Place(again)
	fl.assign(left, ir.Binary(ir.OpSub, left, one))
	fl.statement(ir.Stmt{Kind: ir.Assign, Dst: deref(ir.Binary(ir.OpAdd, dst, left)), Src: literal(dst.Type.Elem, 0)})
	fl.branch(ir.Binary(ir.OpGe, left, one), again, done)
	fl.b.Place(done)
}

func isMark(e *ir.Expr) bool {
	return e.Op == ir.OpConst && e.Type == markType && (e.Bits == charMark || lineMark-e.Bits < ir.MaxFileSize)
}

// printed returns the nodes from a write to the last one of its `print`. Rules may have put others among them.
func (fl *flattener) printed(first *ir.Node) []*ir.Node {
	left := uint64(1)
	if isMark(first.Src) && first.Src.Bits != charMark {
		left = lineMark - first.Src.Bits
	}
	var nodes []*ir.Node
	for n := first; ; n = n.Succ[0] {
		if n.Kind == ir.Write && !isMark(n.Src) {
			left--
		}
		nodes = append(nodes, n)
		if left == 0 {
			return nodes
		}
		next := n.Succ[0]
		if fl.preds[next.ID] > 1 || next.Kind == ir.Cond || next.Kind == ir.Exit || next.Kind == ir.Call ||
			next.Kind == ir.Write && isMark(next.Src) && next.Src.Bits != charMark {
			fl.lacks("a way to print part of a line: a branch, a join or a call now splits this `print`")
		}
	}
}

// print turns writes back into one `print`, and returns the last of them.
func (fl *flattener) print(first *ir.Node) *ir.Node {
	nodes, call := fl.printed(first), &ir.Expr{Op: ir.OpCall, Callee: printSignature}
	lastChange := map[*ir.Var]int{}
	for i, n := range nodes {
		lastChange[effects.Def(n.Stmt)] = i
	}
	isChar := false
	for i, n := range nodes {
		if i > 0 {
			fl.begin(n)
		}
		switch e := n.Src; {
		case n.Kind != ir.Write:
			fl.statement(n.Stmt)
		case isMark(e):
			isChar = e.Bits == charMark
		case isChar && e.Type != charType:
			fl.lacks("a way to print %s as a character", e.Type)
		default:
			if e.Type == charType && !isChar {
				e = &ir.Expr{Op: ir.OpConvert, Type: intType, Args: []*ir.Expr{e}}
			} else if e.Op == ir.OpVar && lastChange[e.Var] > i {
				e = fl.temporary(e.Type)
				fl.assign(e, n.Src)
			}
			call.Args = append(call.Args, fl.operand(e))
			isChar = false
		}
	}
	fl.b.Stmt(ir.Stmt{Kind: ir.Call, Src: call})
	return nodes[len(nodes)-1]
}
