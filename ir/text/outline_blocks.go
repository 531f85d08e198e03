package text

import "transcheck/ir"

// This file chooses between a block and a goto for each condition. A block that was written is kept while its marks
// still enclose it. Other blocks are guessed from the edges. A poor choice costs only a goto: see [outliner].
// Every function here takes a range of places, [from, limit), which is the inside of the enclosing block.

// deepestGuess bounds the nesting of blocks that nobody wrote, so that the text stays within MaxNesting.
const deepestGuess = ir.MaxNesting / 2

// condition lays out the statement that starts with a condition, and returns the place after it.
func (o *outliner) condition(n *ir.Node, at, limit int32) int32 {
	written := o.written(n, limit)
	switch {
	case !written && o.depth >= deepestGuess:
	case (n.Form == ir.While || n.Form == ir.ForTest) && o.loops(n, written, limit):
		return o.while(n, written, limit)
	case written || o.suitsBlock(n, limit):
		return o.branch(n, limit)
	}
	return o.ifGoto(n, at, limit)
}

// written reports whether the layout has a block for n that fits in the current one.
func (o *outliner) written(n *ir.Node, limit int32) bool {
	end := o.facts[n.ID].end
	return end != 0 && end < limit && o.depth < ir.MaxNesting
}

// loops reports whether a condition with the form of a loop should still be one. A written loop need not repeat.
func (o *outliner) loops(n *ir.Node, written bool, limit int32) bool {
	facts := o.facts[n.ID]
	if !written {
		return facts.lastBack != 0 && facts.lastBack < limit
	}
	if facts.lastBack != 0 {
		return true
	}
	for _, id := range o.items[facts.at:facts.end] {
		if id >= o.fn.Layout.Built {
			return false
		}
	}
	return true
}

// suitsBlock reports whether a condition for which no block was written reads better with one than with a goto.
func (o *outliner) suitsBlock(n *ir.Node, limit int32) bool {
	from := o.facts[n.ID].at + 1
	then, next := n.Succ[0], o.nextNode(from, limit)
	if n.Form == ir.IfGoto {
		return !o.inserted(n) && o.inserted(then) && then == next
	}
	return then == next || then == n.Succ[1] || then == o.breaks || then == o.continues ||
		n.Succ[1] == next && o.within(then, from, limit)
}

func (o *outliner) ifGoto(n *ir.Node, at, limit int32) int32 {
	line := Line{Kind: LineIfGoto, Node: n}
	if o.is(at+1, ir.MarkThenLabel) {
		at++
		o.keepLabel(&line, at, n.Succ[0])
	}
	o.emit(line)
	o.pending, o.relabel = n.Succ[1], o.relabel || line.Text == "" || line.movable
	if o.is(at+1, ir.MarkElseLabel) {
		at++
		line = Line{Kind: LineGoto, Node: o.pending, joined: true}
		o.keepLabel(&line, at, o.pending)
		if !line.movable || o.pending != o.nextNode(at+1, limit) {
			o.emit(line)
			o.pending, o.relabel = nil, o.relabel || line.movable
		}
	}
	return at + 1
}

// keepLabel gives a jump the label of the mark at a place. If that label no longer leads to the jump's node,
// nameTargets may replace it.
func (o *outliner) keepLabel(jump *Line, at int32, to *ir.Node) {
	l := o.fn.Layout.Labels[o.fn.Layout.Marks[^o.items[at]].Ref]
	jump.Text, jump.movable = l.Name, l.Node != to.ID
}

func (o *outliner) while(test *ir.Node, written bool, limit int32) int32 {
	facts := o.facts[test.ID]
	end := facts.end
	if !written {
		end = o.extent(facts.at+1, limit, facts.lastBack, test.Succ[1])
	}
	o.emit(Line{Kind: LineWhile, Node: test})
	o.body(test, test, facts.at+1, end)
	o.emit(Line{Kind: LineEnd, Node: test})
	return end
}

func (o *outliner) counted(init, step *ir.Node) int32 {
	end := o.facts[step.ID].at
	o.emit(Line{Kind: LineFor, Node: init, Step: step})
	test := init.Succ[0]
	o.depth++
	o.block(o.facts[init.ID].at+1, o.facts[test.ID].at) // only comments
	o.depth--
	o.body(test, step, o.facts[test.ID].at+1, end)
	o.emit(Line{Kind: LineEnd, Node: init, Step: step})
	return end + 1
}

// body lays out the block of a loop, from whose end control goes to again.
func (o *outliner) body(test, again *ir.Node, from, end int32) {
	breaks, continues := o.breaks, o.continues
	o.pending = test.Succ[0]
	o.breaks = test.Succ[1]
	o.continues = again
	o.depth++
	o.block(from, end)
	if again == test {
		o.leaveUnless(again)
	} else {
		o.arrive(again)
	}
	o.depth--
	o.pending = test.Succ[1]
	o.breaks = breaks
	o.continues = continues
}

// stepOf returns the step of the `for` that starts with init, or nil if there is none to be printed.
func (o *outliner) stepOf(init *ir.Node, limit int32) *ir.Node {
	test := init.Succ[0]
	if test.Form != ir.ForTest || test.Kind != ir.Cond || init.Kind != ir.Assign || init.Dst.Op != ir.OpVar {
		return nil
	}
	facts := o.facts[test.ID]
	if facts.preds != 2 || facts.lastBack <= facts.at || facts.lastBack >= limit ||
		!o.written(test, limit) && o.depth >= deepestGuess {
		return nil
	}
	at := o.facts[init.ID].at + 1
	for o.is(at, ir.MarkTrailing) || o.is(at, ir.MarkComment) || o.is(at, ir.MarkBlank) || o.items[at] >= 0 && o.node(at) == nil {
		at++
	}
	step := o.node(facts.lastBack)
	if at != facts.at || forStride(init.Dst, test.Src, step.Stmt) == 0 {
		return nil
	}
	return step
}

// forStride returns the positive `step` of the `for` with that index, test and step, or 0 if no `for` is read as
// just those three. This is a question of spelling; package loopnest says whether a loop is counted.
func forStride(index, test *ir.Expr, step ir.Stmt) int64 {
	move, by := step.Step()
	matched := test.Op == ir.OpLe && move == ir.OpAdd || test.Op == ir.OpGe && move == ir.OpSub
	if !matched || !test.Args[0].Equal(index) || !step.Dst.Equal(index) {
		return 0
	}
	size := by.Int()
	if by.Type.IsFloat() {
		size = int64(by.Float())
		if float64(size) != by.Float() {
			return 0
		}
	}
	return max(size, 0)
}

// A branchEnd is where control falls off a branch of an `if`, with a line kept free for a jump.
type branchEnd struct {
	line int
	to   *ir.Node
}

// branch lays out an `if` with its chain of `else if`, and returns the place after it.
func (o *outliner) branch(first *ir.Node, limit int32) int32 {
	var buffer [4]branchEnd
	ends := buffer[:0]
	n := first
	after := int32(0)
	o.emit(Line{Kind: LineIf, Node: n})
	for {
		facts, written := o.facts[n.ID], o.written(n, limit)
		end := o.thenEnd(n, written, limit)
		ends = o.arm(ends, n.Succ[0], facts.at+1, end)
		if written && o.chains(n) {
			n, after = n.Succ[1], max(after, facts.end)
			o.emit(Line{Kind: LineElseIf, Node: n})
			continue
		}
		elseEnd, hasElse := facts.end, true
		if !written || facts.otherwise == 0 {
			elseEnd, hasElse = o.guessElse(n, max(end, after), limit)
			end = max(end, after)
		}
		join := n.Succ[1]
		if hasElse {
			o.emit(Line{Kind: LineElse, Node: n})
			ends = o.arm(ends, n.Succ[1], end, elseEnd)
			end = max(elseEnd, after)
			join = o.join(ends, end)
		}
		for _, e := range ends {
			if e.to != join {
				o.lines[e.line] = o.jumpTo(e.to)
				o.lines[e.line].Depth = o.depth + 1
			}
		}
		o.emit(Line{Kind: LineEnd, Node: first})
		o.pending = join
		return end
	}
}

func (o *outliner) arm(ends []branchEnd, first *ir.Node, from, end int32) []branchEnd {
	o.pending = first
	o.depth++
	o.block(from, end)
	o.depth--
	if o.pending == nil {
		return ends
	}
	o.emit(Line{Kind: lineSpare})
	return append(ends, branchEnd{len(o.lines) - 1, o.pending})
}

func (o *outliner) thenEnd(n *ir.Node, written bool, limit int32) int32 {
	facts, otherwise := o.facts[n.ID], n.Succ[1]
	from := facts.at + 1
	switch {
	case written && facts.otherwise != 0:
		return facts.otherwise
	case written:
		return facts.end
	case n.Succ[0] != o.nextNode(from, limit) || n.Succ[0] == otherwise:
		for from < limit && o.is(from, ir.MarkTrailing) {
			from++
		}
		return from
	case n.Form == ir.IfGoto:
		return o.extent(from, limit, 0, otherwise)
	case o.within(otherwise, from, limit):
		return max(from, o.start(otherwise))
	}
	return o.extent(from, limit, o.lastNode(from, limit), nil)
}

// lastNode returns the place of the last live node of a range that has one.
func (o *outliner) lastNode(from, limit int32) int32 {
	at := limit - 1
	for at > from && o.node(at) == nil {
		at--
	}
	return at
}

// chains reports whether the written `else if` after the block of n still is one.
func (o *outliner) chains(n *ir.Node) bool {
	facts, next := o.facts[n.ID], n.Succ[1]
	return facts.otherwise != 0 && o.is(facts.otherwise, ir.MarkElseIf) && o.node(facts.otherwise+1) == next &&
		next.Kind == ir.Cond && o.facts[next.ID].preds == 1 && o.facts[next.ID].end == facts.end-1
}

// guessElse reports whether an `else` that was not written saves a jump, and where it ends. The `then` block has
// just been laid out, up to from.
func (o *outliner) guessElse(n *ir.Node, from, limit int32) (end int32, hasElse bool) {
	then, otherwise := o.pending, n.Succ[1]
	if then == nil || then == otherwise {
		return from, false
	}
	next := o.nextNode(from, limit)
	isEmpty := then == n.Succ[0]
	if next != otherwise {
		return from, then == next || next == nil && then != o.breaks && then != o.continues && otherwise == o.breaks
	}
	reach := o.facts[next.ID].at
	switch {
	case then == o.breaks || then == o.continues && isEmpty || n.Form == ir.IfGoto:
		return from, false
	case !o.inserted(n) && !o.inserted(next):
		return from, false
	case !o.inserted(n):
	case o.within(then, from, limit):
		reach = o.start(then) - 1
	case !o.inserted(next):
		reach = o.lastNode(from, limit)
	}
	for from < limit && o.is(from, ir.MarkClose) {
		from++
	}
	return o.extent(from, limit, reach, then), true
}

// join chooses the node to which control goes on after an `if` that ends at a place: if possible, the next.
func (o *outliner) join(ends []branchEnd, at int32) (join *ir.Node) {
	for _, e := range ends {
		if join != nil && join != e.to {
			next := o.nextNode(at, int32(len(o.items)))
			if join == next || e.to != next && (e.to == o.breaks || join == o.continues) {
				continue
			}
		}
		join = e.to
	}
	return join
}
