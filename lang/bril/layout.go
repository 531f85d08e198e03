package bril

import (
	"cmp"
	"slices"
	"sort"

	"transcheck/ir"
)

// This file orders a function's basic blocks so that it executes few jumps. It drops the empty blocks, joins the others
// into chains that fall through, and replaces a remaining jump by a copy of its target if that is short (tail
// duplication). Invariant: the first and the last block of a chain point to each other by chainEnd.

// mostCopied bounds the instructions that are copied to save one jump.
const mostCopied = 12

// A block is a straight run of instructions. It ends in a `br` and has two successors, or in a `ret` with a value and
// has none, or goes on to its one successor. The exit is an empty block with none.
type block struct {
	instrs    []instr
	succs     []*block
	pos       ir.Pos
	frequency float64

	previous, next *block // its neighbours in its chain
	chainEnd       *block // of the first or the last block of a chain: the other end
	target         *block // of an empty block: the result of skipEmpty, once known
	label          string
}

// A layout orders the blocks of a function. A `br` names both its targets, so only the other edges can cost anything.
type layout struct {
	blocks []*block // the entry's comes first
	exit   *block
}

func (s *selector) layout(code [][]instr) *layout {
	f := s.forest.Func
	l := &layout{exit: &block{pos: f.Exit.Pos}}
	at := map[*ir.Node]*block{f.Exit: l.exit} // by its first node
	var lasts []*ir.Node                      // the last node of each block
	isLeader := func(n *ir.Node) bool { return s.preds[n.ID] != 1 || s.forest.Idom(n).Kind == ir.Cond || n == f.Exit }
	for _, n := range s.forest.Root.Nodes {
		if n == f.Exit || !isLeader(n) {
			continue
		}
		b := &block{instrs: code[n.ID], pos: n.Pos, frequency: s.frequency[n.ID]}
		at[n] = b
		for !isLeader(n.Succ[0]) {
			n = n.Succ[0]
			b.instrs = append(b.instrs, code[n.ID]...)
		}
		l.blocks, lasts = append(l.blocks, b), append(lasts, n)
	}
	for i, last := range lasts {
		for _, to := range last.Succs() {
			if last.Kind != ir.Return || last.Src == nil {
				l.blocks[i].succs = append(l.blocks[i].succs, at[to])
			}
		}
	}
	l.dropEmpty()
	l.chain()
	return l
}

func (b *block) hasOneSucc() bool { return len(b.succs) == 1 }

// skipEmpty returns the first block from b on that is not empty. Of a cycle of empty blocks, one stays.
func (b *block) skipEmpty() *block {
	var path []*block
	for ; len(b.instrs) == 0 && b.hasOneSucc() && b.target == nil; b = b.succs[0] {
		b.target = b // so that a cycle stops the walk
		path = append(path, b)
	}
	b = cmp.Or(b.target, b)
	for _, empty := range path {
		empty.target = b
	}
	return b
}

func (l *layout) dropEmpty() {
	for _, b := range l.blocks {
		for i, to := range b.succs {
			b.succs[i] = to.skipEmpty()
		}
	}
	entry := l.blocks[0]
	l.blocks = slices.DeleteFunc(l.blocks, func(b *block) bool { return b != entry && b.skipEmpty() != b })
}

// chain joins blocks along the most frequent edges first (Pettis and Hansen, "Profile guided code positioning", 1990).
// So a loop's body falls into its test.
func (l *layout) chain() {
	l.exit.chainEnd = l.exit
	for _, b := range l.blocks {
		b.chainEnd = b
	}
	byFrequency := slices.Clone(l.blocks)
	slices.SortStableFunc(byFrequency, func(a, b *block) int { return cmp.Compare(b.frequency, a.frequency) })
	for _, b := range byFrequency {
		if !b.hasOneSucc() {
			continue
		}
		if to := b.succs[0]; to.previous == nil && b.chainEnd != to {
			first, last := b.chainEnd, to.chainEnd
			b.next, to.previous = to, b
			first.chainEnd, last.chainEnd = last, first
		}
	}
}

// duplicateTail replaces the jump that ends b by a copy of the code up to the next `br` or `ret`, if that is short.
func (l *layout) duplicateTail(b *block) {
	var copied []instr
	for to, hops := b.succs[0], 0; to != l.exit && len(copied)+len(to.instrs) <= mostCopied && hops < mostCopied; hops++ {
		copied = append(copied, to.instrs...)
		if !to.hasOneSucc() {
			b.instrs, b.succs = append(b.instrs, copied...), to.succs
			return
		}
		to = to.succs[0]
	}
}

// order returns the blocks chain by chain: the entry's, the others as in the source, and the exit's.
func (l *layout) order() (order []*block) {
	var firsts []*block
	for _, b := range l.blocks {
		if b.previous == nil && b != l.exit.chainEnd {
			firsts = append(firsts, b)
		}
	}
	if len(firsts) > 0 {
		slices.SortStableFunc(firsts[1:], func(a, b *block) int { return cmp.Compare(a.pos, b.pos) })
	}
	for _, b := range append(firsts, l.exit.chainEnd) {
		for ; b != nil; b = b.next {
			order = append(order, b)
		}
	}
	return order
}

// instrs returns the function's body. A block is named for the label that it lay under in written, if any.
func (l *layout) instrs(written []instr) (body []instr) {
	order, names := l.order(), newLabelNames(written)
	for _, b := range order {
		if b.hasOneSucc() && b.next == nil {
			l.duplicateTail(b)
		}
	}
	for _, b := range order {
		var labels []string
		for _, to := range b.succs {
			if !b.hasOneSucc() || b.next == nil && to != l.exit {
				if to.label == "" {
					to.label = names.at(to.pos)
				}
				labels = append(labels, to.label)
			}
		}
		switch {
		case len(labels) == 2:
			b.instrs[len(b.instrs)-1].labels = labels
		case len(labels) == 1:
			b.instrs = append(b.instrs, instr{op: opJmp, labels: labels, pos: b.pos})
		case b.hasOneSucc() && b.next == nil:
			b.instrs = append(b.instrs, instr{op: opRet, pos: b.pos})
		}
	}
	for _, b := range order {
		if b.label != "" {
			body = append(body, instr{labels: []string{b.label}, pos: b.pos})
		}
		body = append(body, b.instrs...)
	}
	return body
}

type labelNames struct {
	written []instr // the labels of the source
	taken   namespace
}

func newLabelNames(written []instr) labelNames {
	labels := slices.DeleteFunc(slices.Clone(written), func(in instr) bool { return in.op != opLabel })
	return labelNames{labels, namespace{}}
}

func (n labelNames) at(pos ir.Pos) string {
	if i := sort.Search(len(n.written), func(i int) bool { return n.written[i].pos > pos }); i > 0 {
		return n.taken.fresh(n.written[i-1].labels[0])
	}
	return n.taken.fresh("block")
}
