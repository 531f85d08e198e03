package ir

import (
	"slices"
	"strings"

	"transcheck/ir/internal/slab"
)

// A Builder makes a function from its statements in source order. The statements are already typed, as by
// [CheckStmt]. Every If, While and For needs its End, and every label that is jumped to its Place.
type Builder struct {
	f     *Func
	store slab.Slab[Node]
	nodes []*Node
	pos   Pos
	line  int32
	nth   int32 // how many statements have started on the line nthOf
	nthOf int32

	open     *Node   // the node with an edge that leads to whatever comes next, or nil
	openSlot int32   // the index of that edge in Succ
	waiting  []Label // the labels that lead to whatever comes next
	targets  []target
	jumps    []jump
	gotos    []gotoSite // those that a label leads to
	blocks   []block
	loops    []int // the indices of those blocks that are loops
	exit     Label
}

// A Label is a place to jump to.
type Label int32

// NoLabel is the absence of a Label.
const NoLabel Label = 0

// A target is what is known of a Label: once placed, it leads to a node or, through a jump, to another label.
type target struct {
	node   *Node
	alias  Label
	named  int32 // the index in Layout.Labels, or -1
	placed bool
	via    int32 // the index in Builder.gotos of the jump to alias; -1 if a block's end or a return makes it
}

type jump struct {
	from int32
	slot int32
	to   Label
}

// A block is an `if` or a loop that has not ended.
type block struct {
	cond      *Node
	otherwise Label // where the else edge leads, until Else
	end       Label
	head      Label // of a loop
	again     Label // where `continue` leads
	step      Stmt
	chained   bool // it is the `if` of an `else if`
}

// NewBuilder starts a function. The parameters of sig have the IDs 0, 1, ….
func NewBuilder(sig *Signature) *Builder {
	b := &Builder{}
	b.Reset(sig)
	b.Enter()
	return b
}

// Reserve makes room for about that many nodes, in all the functions to come.
func (b *Builder) Reserve(nodes int) { b.nodes = slices.Grow(b.nodes, nodes) }

// Reset starts another function in the same memory, so that a parser needs only one Builder. The comments above
// the function follow, and then Enter.
func (b *Builder) Reset(sig *Signature) {
	b.f = &Func{Signature: sig, Vars: slices.Clone(sig.Params)}
	b.nodes = b.nodes[len(b.nodes):]
	b.targets = append(b.targets[:0], target{})
	b.jumps = b.jumps[:0]
	b.gotos = b.gotos[:0]
	b.nthOf = -1
	b.exit = b.NewLabel("")
}

// Enter adds the entry, after Reset.
func (b *Builder) Enter() { b.f.Entry = b.node(Stmt{Kind: Entry}, Plain, 1) }

// Func returns the function so far, for [Func.AddVar].
func (b *Builder) Func() *Func { return b.f }

// At sets the position and line of the nodes that follow.
func (b *Builder) At(pos Pos, line int32) { b.pos, b.line = pos, line }

func (b *Builder) node(s Stmt, form Form, nth int32) *Node {
	n, id := b.store.One(), int32(len(b.nodes))
	n.Stmt, n.Form = s, form
	n.ID, n.Origin = id, id
	n.Pos, n.Line = b.pos, b.line
	n.Nth = nth
	b.nodes = slab.Push(b.nodes, n)
	if b.open != nil {
		b.open.Succ[b.openSlot] = n
	}
	for _, l := range b.waiting {
		b.targets[l].node = n
	}
	b.open, b.openSlot = n, 0
	b.waiting = b.waiting[:0]
	return n
}

// statement adds the first node of a statement.
func (b *Builder) statement(s Stmt, form Form) *Node {
	if b.nthOf != b.line {
		b.nthOf, b.nth = b.line, 0
	}
	b.nth++
	return b.node(s, form, b.nth)
}

// Stmt adds a simple statement.
func (b *Builder) Stmt(s Stmt) *Node {
	n := b.statement(s, Plain)
	if s.Kind == Return {
		b.leave(b.exit)
	}
	return n
}

func (b *Builder) mark(kind MarkKind, ref int32) {
	marks := &b.f.Layout.Marks
	m := Mark{Before: int32(len(b.nodes)), Ref: ref, Kind: kind}
	if kind != MarkBlank || len(*marks) == 0 || (*marks)[len(*marks)-1] != m {
		*marks = slab.Push(*marks, m)
	}
}

// Note adds a MarkBlank or a MarkLineEnd, which have no text, or a MarkComment or a MarkTrailing as it is written.
func (b *Builder) Note(kind MarkKind, text string) {
	if text == "" {
		b.mark(kind, 0)
		return
	}
	b.mark(kind, int32(len(b.f.Layout.Comments)))
	b.f.Layout.Comments = append(b.f.Layout.Comments, text)
}

// Comment adds a comment above what follows.
func (b *Builder) Comment(text string) {
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		b.Note(MarkComment, strings.TrimRight("# "+line, " \t"))
	}
}

// NewLabel returns a label with a name that the function's other labels lack. One named "" gets a name
// only if the printer needs it.
func (b *Builder) NewLabel(name string) Label {
	t, labels := target{named: -1, via: -1}, &b.f.Layout.Labels
	if name != "" {
		t.named, *labels = int32(len(*labels)), slab.Push(*labels, NamedLabel{Name: name})
	}
	b.targets = slab.Push(b.targets, t)
	return Label(len(b.targets) - 1)
}

// LabelName returns the name of a label that has one.
func (b *Builder) LabelName(l Label) string { return b.f.Layout.Labels[b.targets[l].named].Name }

// Placed reports whether Place has been called on l.
func (b *Builder) Placed(l Label) bool { return b.targets[l].placed }

// Place makes l lead to whatever comes next.
func (b *Builder) Place(l Label) {
	b.targets[l].placed, b.waiting = true, append(b.waiting, l)
	b.markLabel(MarkLabel, l)
}

func (b *Builder) markLabel(kind MarkKind, l Label) {
	if named := b.targets[l].named; named >= 0 {
		b.mark(kind, named)
	}
}

// leave sends to l all that would have gone on to what comes next.
func (b *Builder) leave(l Label) {
	if b.open != nil {
		b.jumps = slab.Push(b.jumps, jump{b.open.ID, b.openSlot, l})
	}
	for _, w := range b.waiting {
		b.targets[w].alias = l
	}
	b.open = nil
	b.waiting = b.waiting[:0]
}

// Goto adds a jump.
func (b *Builder) Goto(l Label) {
	for _, w := range b.waiting {
		b.targets[w].via = int32(len(b.gotos))
	}
	if len(b.waiting) > 0 {
		b.gotos = append(b.gotos, gotoSite{mark: len(b.f.Layout.Marks), before: int32(len(b.nodes)), pos: b.pos, line: b.line})
	}
	b.leave(l)
	b.markLabel(MarkGoto, l)
}

// IfGoto adds `if cond goto then else otherwise`; with NoLabel for otherwise, the else edge goes on.
func (b *Builder) IfGoto(cond *Expr, then, otherwise Label) *Node {
	n := b.statement(Stmt{Kind: Cond, Src: cond}, IfGoto)
	b.leave(then)
	b.markLabel(MarkThenLabel, then)
	b.open, b.openSlot = n, 1
	if otherwise != NoLabel {
		b.leave(otherwise)
		b.markLabel(MarkElseLabel, otherwise)
	}
	return n
}

func (b *Builder) openBlock(blk block) *Node {
	b.jumps = slab.Push(b.jumps, jump{blk.cond.ID, 1, blk.otherwise})
	if blk.head != NoLabel {
		b.loops = append(b.loops, len(b.blocks))
	}
	b.blocks = append(b.blocks, blk)
	return blk.cond
}

// If opens `if cond {`.
func (b *Builder) If(cond *Expr) *Node {
	return b.openBlock(block{cond: b.statement(Stmt{Kind: Cond, Src: cond}, Plain), otherwise: b.NewLabel("")})
}

// Else adds `} else {`.
func (b *Builder) Else() { b.otherwise(MarkElse) }

// ElseIf adds `} else if cond {`. One End closes the whole chain.
func (b *Builder) ElseIf(cond *Expr) *Node {
	b.otherwise(MarkElseIf)
	n := b.If(cond)
	b.blocks[len(b.blocks)-1].chained = true
	return n
}

func (b *Builder) otherwise(kind MarkKind) {
	top := &b.blocks[len(b.blocks)-1]
	top.end = b.NewLabel("")
	b.leave(top.end)
	b.Place(top.otherwise)
	top.otherwise = top.end
	b.mark(kind, top.cond.ID)
}

// While opens `while cond {`.
func (b *Builder) While(cond *Expr) *Node {
	head := b.NewLabel("")
	b.Place(head)
	n := b.statement(Stmt{Kind: Cond, Src: cond}, While)
	return b.openBlock(block{cond: n, otherwise: b.NewLabel(""), head: head, again: head})
}

// For opens a loop that runs init, and then its body and step while cond holds; `continue` leads to step.
// It returns the test. The loop prints as a `for` if its three parts are those of one, else as a `while`.
func (b *Builder) For(init Stmt, cond *Expr, step Stmt) *Node {
	b.statement(init, ForInit)
	head := b.NewLabel("")
	b.Place(head)
	n := b.node(Stmt{Kind: Cond, Src: cond}, ForTest, b.nth)
	return b.openBlock(block{cond: n, otherwise: b.NewLabel(""), head: head, again: b.NewLabel(""), step: step})
}

// End closes the innermost If, While or For.
func (b *Builder) End() {
	for more := true; more; {
		top := &b.blocks[len(b.blocks)-1]
		if top.cond.Form == ForTest {
			b.Place(top.again)
			step := b.node(top.step, ForStep, top.cond.Nth)
			step.Pos, step.Line = top.cond.Pos, top.cond.Line
		}
		if top.head != NoLabel {
			b.leave(top.head)
			b.loops = b.loops[:len(b.loops)-1]
		}
		b.Place(top.otherwise)
		b.mark(MarkClose, top.cond.ID)
		more, b.blocks = top.chained, b.blocks[:len(b.blocks)-1]
	}
}

// InLoop reports whether a While or a For is open.
func (b *Builder) InLoop() bool { return len(b.loops) > 0 }

// Break leaves the innermost loop.
func (b *Builder) Break() {
	b.Goto(b.blocks[b.loops[len(b.loops)-1]].otherwise)
	b.mark(MarkBreak, 0)
}

// Continue starts the next iteration of the innermost loop.
func (b *Builder) Continue() {
	b.Goto(b.blocks[b.loops[len(b.loops)-1]].again)
	b.mark(MarkContinue, 0)
}

// Finish returns the function.
func (b *Builder) Finish() *Func {
	f := b.f
	b.Place(b.exit)
	f.Exit = b.node(Stmt{Kind: Exit}, Plain, 1)
	b.open = nil
	selfLoops := b.followJumps()
	for _, j := range b.jumps {
		b.nodes[j.from].Succ[j.slot] = b.targets[j.to].node
	}
	if len(selfLoops) > 0 {
		b.placeSelfLoops(selfLoops)
	}
	for _, t := range b.targets[1:] {
		if t.named >= 0 {
			f.Layout.Labels[t.named].Node = t.node.ID
		}
	}
	f.Nodes, f.Layout.Built = slices.Clip(b.nodes), int32(len(b.nodes))
	return f
}
