package loopnest

// The assignment that starts a loop need not stand right before it:
//
//	i := 0; sum := 0; while i < n { … }
//
// The statements in between are the loop's prelude. It is a counted loop if the start can be moved past them.

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// MaxPrelude bounds a prelude, so that asking about every statement of a long block takes linear time.
const MaxPrelude = 16

// StartedBy returns the head of the loop that the assignment n starts, or nil. The start is the assignment right
// before the loop, unless an earlier one sets its index. The loop need not be a counted one.
func (r Recogniser) StartedBy(n *ir.Node) *ir.Node {
	if n.Kind != ir.Assign {
		return nil
	}
	last := n
	for left := MaxPrelude; left > 0 && isStraight(last.Succ[0]); left-- {
		last = last.Succ[0]
	}
	head := last.Succ[0]
	if head.Kind != ir.Cond || r.Forest.Loop(head) == nil || r.Forest.Inside(head, last) {
		return nil
	}
	if start, _ := r.start(last, r.likelyIndex(head)); start != n {
		return nil
	}
	return head
}

// isStraight reports whether n is a statement that goes on to the next.
func isStraight(n *ir.Node) bool {
	return n.Kind != ir.Cond && n.Kind != ir.Return && n.Kind != ir.Entry && n.Kind != ir.Exit
}

func assigns(n *ir.Node, v *ir.Var) bool { return v != nil && n.Kind == ir.Assign && n.Dst.Var == v }

// start returns the last assignment to the index in the straight line that ends with a node, and the statements
// after it. If there is none, it returns that node.
func (r Recogniser) start(last *ir.Node, index *ir.Var) (start *ir.Node, prelude []*ir.Node) {
	for n := last; n != nil && isStraight(n) && len(prelude) <= MaxPrelude; n = r.OnlyPred(n, nil) {
		if assigns(n, index) {
			slices.Reverse(prelude)
			return n, prelude
		}
		prelude = append(prelude, n)
	}
	return last, nil
}

// likelyIndex returns a variable that a loop's test reads, and that is assigned on a way back to it, at the end or
// shortly before; or nil.
func (r Recogniser) likelyIndex(head *ir.Node) *ir.Var {
	for _, n := range r.Forest.Loop(head).Latches {
		for left := MaxPrelude; left > 0 && n != nil && isStraight(n); left-- {
			if v := effects.Def(n.Stmt); v != nil && head.Src.Mentions(v) {
				return v
			}
			n = r.OnlyPred(n, nil)
		}
	}
	return nil
}

// OnlyPred returns the one reachable node that leads to n, leaving out those in the loop given, which may be nil.
// It returns nil if there are several.
func (r Recogniser) OnlyPred(n *ir.Node, outside *Loop) (only *ir.Node) {
	for from := range r.Func.Preds(n) {
		if !r.Forest.Reached(from) || outside != nil && r.Forest.Inside(outside.Head, from) {
			continue
		}
		if only != nil {
			return nil
		}
		only = from
	}
	return only
}

// obstacle returns a statement of the prelude that the start cannot be moved past, or nil.
func (r Recogniser) obstacle(h Header) *ir.Node {
	for _, n := range h.Prelude {
		if r.Addressed.Uses(n.Stmt, h.Index) || r.Addressed.MayDef(n.Stmt, h.Index) ||
			!r.Addressed.Transparent(n.Stmt, h.First) {
			return n
		}
	}
	return nil
}
