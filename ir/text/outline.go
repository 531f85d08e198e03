package text

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/internal/slab"
)

// A LineKind is the form of a line of an outline.
type LineKind uint8

// The forms, each with what Node and Text hold.
const (
	lineSpare    LineKind = iota // kept free for a jump that may be needed; never in a finished outline
	LineStmt                     // a simple statement
	LineIf                       // `if e {`: the condition
	LineElseIf                   // `} else if e {`: the condition
	LineElse                     // `} else {`: the condition
	LineWhile                    // `while e {`: the condition
	LineFor                      // `for … {`: the init, whose successor is the test; see also Step
	LineIfGoto                   // `if e goto l`: the condition and the label
	LineEnd                      // `}`: the Node of the line that opened the statement
	LineGoto                     // the node that it leads to, and the label
	LineBreak                    // the node that it leads to
	LineContinue                 // the node that it leads to
	LineLabel                    // the node that it leads to, and its name
	LineComment                  // Text, with its `#` or `//`
	LineBlank
)

func (k LineKind) isRemark() bool { return k == LineComment || k == LineBlank }

func (k LineKind) opensBlock() bool {
	return k == LineIf || k == LineElseIf || k == LineElse || k == LineWhile || k == LineFor
}

func (k LineKind) closesBlock() bool { return k == LineEnd || k == LineElse || k == LineElseIf }

// startsNode reports whether a line of that kind is a statement or opens a block, so that control is at its node.
func (k LineKind) startsNode() bool { return k == LineStmt || k == LineIfGoto || k.opensBlock() }

// A Line is one piece of a function's body as it is printed.
type Line struct {
	Node  *ir.Node
	Step  *ir.Node // of a LineFor, and of its LineEnd
	Text  string
	Depth int32 // the number of blocks that are open around it
	Kind  LineKind

	joined  bool // a comment or a goto is on the line before; a label is on the line after
	movable bool // of a label: its node was removed. Of a goto: its label may no longer lead straight to its node
}

// Outline returns the body of f as structured text, in pieces: what [Format] prints, less the declarations that
// it adds. It holds each node once, so a back end can print from it a function or a stretch of one.
func Outline(f *ir.Func) []Line { return new(outliner).outline(f) }

// An outliner recovers the text of a graph. It walks the arrangement, choosing blocks by the layout's marks where
// they still hold and by the edges where not. Its result is right whatever it chooses, because it tracks the node
// to which control must go from the end of the text so far, and adds a jump when anything else comes next.
type outliner struct {
	arrangement
	lines []Line
	depth int32

	pending           *ir.Node // where control goes from the end of the text so far; nil if that is unreachable
	breaks, continues *ir.Node // where `break` and `continue` lead
	dropped           bool     // what stood last in the layout was left out
	orphanLabels      []string // the labels of removed nodes, which go to the next
	nextLive          []int32  // by place, the ID of the first live node from there on; made on first use
	relabel           bool     // a goto lacks its label, or a label may have to go
}

func (o *outliner) outline(f *ir.Func) []Line {
	o.arrange(f)
	*o = outliner{arrangement: o.arrangement, lines: slices.Grow(o.lines[:0], len(o.items)+len(f.Layout.Marks))}
	o.pending = f.Entry.Succ[0]
	o.block(1, int32(len(o.items)-1))
	o.arrive(f.Exit)
	if o.relabel {
		o.nameTargets()
	}
	return o.tidy()
}

func (o *outliner) emit(line Line) {
	line.Depth, o.dropped = o.depth, false
	o.lines = slab.Push(o.lines, line)
}

// block lays out a range of items.
func (o *outliner) block(from, limit int32) {
	for at := from; at < limit; {
		if id := o.items[at]; id < 0 {
			o.mark(at, limit)
			at++
		} else if n := o.fn.Nodes[id]; n.Removed {
			o.dropped = true
			at++
		} else {
			o.arrive(n)
			at = o.statement(n, at, limit)
		}
	}
}

// statement lays out the statement that starts with a node, and returns the place after it.
func (o *outliner) statement(n *ir.Node, at, limit int32) int32 {
	if n.Kind == ir.Cond {
		return o.condition(n, at, limit)
	}
	if step := o.stepOf(n, limit); step != nil {
		return o.counted(n, step)
	}
	o.emit(Line{Kind: LineStmt, Node: n})
	o.pending = n.Succ[0]
	if n.Kind == ir.Return {
		o.pending = nil
	}
	return at + 1
}

// arrive prepares for the text of n: it adds a jump if control was going elsewhere, and the labels that wait for a node.
func (o *outliner) arrive(n *ir.Node) {
	o.leaveUnless(n)
	for _, name := range o.orphanLabels {
		o.emit(Line{Kind: LineLabel, Node: n, Text: name, joined: true, movable: !o.inserted(n)})
	}
	o.orphanLabels = o.orphanLabels[:0]
}

// leaveUnless adds a jump, unless control is to go on to n.
func (o *outliner) leaveUnless(n *ir.Node) {
	if o.pending != nil && o.pending != n {
		o.emit(o.jumpTo(o.pending))
	}
	o.pending = n
}

func (o *outliner) jumpTo(n *ir.Node) Line {
	switch n {
	case o.breaks:
		return Line{Kind: LineBreak, Node: n}
	case o.continues:
		return Line{Kind: LineContinue, Node: n}
	}
	o.relabel = true
	return Line{Kind: LineGoto, Node: n}
}

func (o *outliner) mark(at, limit int32) {
	switch m := o.fn.Layout.Marks[^o.items[at]]; m.Kind {
	case ir.MarkBlank:
		o.emit(Line{Kind: LineBlank})
	case ir.MarkComment, ir.MarkTrailing:
		joined := m.Kind == ir.MarkTrailing && !o.dropped
		if last := len(o.lines) - 1; last >= 0 && o.lines[last].Kind.isRemark() {
			joined = false
		}
		o.emit(Line{Kind: LineComment, Text: o.fn.Layout.Comments[m.Ref], joined: joined})
	case ir.MarkLabel:
		l := o.fn.Layout.Labels[m.Ref]
		if n := o.fn.Nodes[l.Node]; n.Removed {
			o.orphanLabels = append(o.orphanLabels, l.Name)
			o.dropped = true
			o.relabel = true
		} else {
			o.leaveUnless(n)
			o.emit(Line{Kind: LineLabel, Node: n, Text: l.Name, joined: !o.is(at+1, ir.MarkLineEnd)})
		}
	case ir.MarkGoto:
		l := o.fn.Layout.Labels[m.Ref]
		movable := o.fn.Nodes[l.Node].Removed || o.fn.Edited() && !o.afterNode()
		o.keepJump(Line{Kind: LineGoto, Node: o.labelTarget(l), Text: l.Name, movable: movable}, at, limit)
	case ir.MarkBreak:
		o.keepJump(Line{Kind: LineBreak, Node: o.breaks}, at, limit)
	case ir.MarkContinue:
		o.keepJump(Line{Kind: LineContinue, Node: o.continues}, at, limit)
	case ir.MarkClose, ir.MarkElse, ir.MarkElseIf:
		o.dropped = o.dropped || o.fn.Nodes[m.Ref].Removed || o.fn.Nodes[m.Ref].Kind != ir.Cond
	}
}

// labelTarget returns the node of a label or, if that was removed, the one that most likely has the label now.
func (o *outliner) labelTarget(l ir.NamedLabel) *ir.Node {
	if n := o.fn.Nodes[l.Node]; !n.Removed {
		return n
	}
	if replacement := o.replacements[l.Node]; replacement != nil {
		return replacement
	}
	if o.nextLive == nil {
		o.nextLive = make([]int32, len(o.items))
		for at := int32(len(o.items)) - 1; at >= 0; at-- {
			o.nextLive[at] = o.items[at]
			if o.node(at) == nil {
				o.nextLive[at] = o.nextLive[at+1]
			}
		}
	}
	return o.fn.Nodes[o.nextLive[o.facts[l.Node].at]]
}

// afterNode reports whether control comes here straight from a node, so that no label leads here.
func (o *outliner) afterNode() bool {
	for _, line := range slices.Backward(o.lines) {
		if !line.Kind.isRemark() {
			return line.Kind == lineSpare || line.Kind.startsNode()
		}
	}
	return true
}

// keepJump keeps a jump that the user wrote, unless edits have made it wrong or pointless.
func (o *outliner) keepJump(jump Line, at, limit int32) {
	keep := jump.Node != nil && (o.pending == jump.Node || o.pending == nil && !o.dropped)
	if keep && o.fn.Edited() && jump.Kind == LineGoto {
		skipsRemoved := false
		for at++; at < limit && o.node(at) == nil && !o.isJump(at); at++ {
			skipsRemoved = skipsRemoved || o.items[at] >= 0
		}
		keep = !skipsRemoved || o.node(at) != jump.Node
	}
	o.dropped = !keep
	if keep {
		o.emit(jump)
		o.pending, o.relabel = nil, o.relabel || jump.movable
	}
}

func (o *outliner) isJump(at int32) bool {
	return o.is(at, ir.MarkGoto) || o.is(at, ir.MarkBreak) || o.is(at, ir.MarkContinue)
}

// tidy drops the lines kept for jumps that were not needed, and the blank lines that separate nothing.
func (o *outliner) tidy() []Line {
	kept, last := 0, LineBlank
	for i := range o.lines {
		kind := o.lines[i].Kind
		if kind == lineSpare || kind == LineBlank && (last == LineBlank || last.opensBlock()) {
			continue
		}
		if kept > 0 && last == LineBlank && kind.closesBlock() {
			kept--
		}
		if kept != i {
			o.lines[kept] = o.lines[i]
		}
		kept++
		if kind != LineComment || !o.lines[i].joined || last == LineLabel {
			last = kind
		}
	}
	if kept > 0 && o.lines[kept-1].Kind == LineBlank {
		kept--
	}
	return o.lines[:kept]
}
