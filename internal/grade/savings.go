package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans"
)

// This file finds the goals of a rule that removes work, such as dead-code elimination or constant propagation. It lists
// the costs of each statement of the original, and of the statements that stem from it after the reference's rewrites.
// Each cost that went down is a saving. An answer is then held to each saving by the costs of its own result, so that
// it need not give the same text.

// A cost is one kind of work that a statement does: being there at all, reading a variable, or applying an operator.
type cost struct {
	op       ir.Op   // 0 for the statement itself, and OpVar for a read
	variable *ir.Var // that is read; nil for any that a rewrite made
	skip     bool    // the statement is a skip
}

var aSkip = cost{skip: true}

// kind makes the reads of all variables alike.
func (c cost) kind() cost { return cost{op: c.op, skip: c.skip} }

// costs is a multiset: it lists each cost as often as it occurs.
type costs []cost

func (b costs) count(c cost) (n int) {
	for _, other := range b {
		if other == c {
			n++
		}
	}
	return n
}

func (b costs) countKind(kind cost) (n int) {
	for _, c := range b {
		if c.kind() == kind {
			n++
		}
	}
	return n
}

// size leaves out skips, so that `=> skip` and `remove` are alike.
func (b costs) size() int { return len(b) - b.count(aSkip) }

// costsOf returns, for each node of the original, the costs of the reachable nodes of fn that stem from it.
func costsOf(fn, original *ir.Func) []costs {
	byNode, forest := make([]costs, len(original.Nodes)), loopnest.New(fn)
	for n := range fn.All() {
		if n == fn.Entry || n == fn.Exit || !forest.Reached(n) {
			continue
		}
		from := n
		for int(from.ID) >= len(byNode) {
			from = fn.Nodes[from.Origin]
		}
		b := append(byNode[from.ID], cost{skip: n.Kind == ir.Skip})
		note := func(e *ir.Expr) {
			if e.Op == ir.OpVar && int(e.Var.ID) < len(original.Vars) {
				b = append(b, cost{op: e.Op, variable: e.Var})
			} else if e.Op != ir.OpConst {
				b = append(b, cost{op: e.Op})
			}
		}
		n.Src.Walk(note)
		if n.Dst != nil && n.Dst.Op != ir.OpVar {
			n.Dst.Walk(note)
		}
		byNode[from.ID] = b
	}
	return byNode
}

// A saving is work that the reference has removed from a node.
type saving struct {
	cost
	node     *ir.Node
	amount   int  // how many occurrences went
	left     int  // and how many stayed
	maxSize  int  // the size that the node may have once just these have gone
	replaced bool // the reference has put other work in their place
}

// isMadeIn reports whether a node's costs show the saving. Where the reference trades one kind of work for another, as
// `e * 2 => e + e` does, an answer that trades more often has more of the other, and so is not held to maxSize.
func (s saving) isMadeIn(b costs) bool {
	left := b.count(s.cost)
	return left <= s.left && b.size() <= s.maxSize || s.replaced && left < s.left
}

// A funcSavings holds the savings in one function.
type funcSavings struct {
	fn            *ir.Func
	before, after []costs
	savings       []saving
}

// savings are the goals of a rule that does away with work. An answer meets one if that work is gone from the node,
// whatever else it has done there, provided that it has put no other work in its place nor moved it elsewhere.
type savings []*funcSavings

func newSavings(before, after *ir.Program) (all savings) {
	for i, fn := range before.Funcs {
		l := &funcSavings{fn: fn, before: costsOf(fn, fn), after: costsOf(after.Funcs[i], fn)}
		for n := range fn.All() {
			// A node that only became unreachable is no saving of its own.
			if len(l.after[n.ID]) > 0 || after.Funcs[i].Nodes[n.ID].Removed {
				l.note(n, l.before[n.ID], l.after[n.ID])
			}
		}
		all = append(all, l)
	}
	return all
}

func (l *funcSavings) note(n *ir.Node, before, after costs) {
	if len(before) > 0 && after.size() == 0 {
		if after.count(before[0]) == 0 { // a statement that has gone is one saving, however long it was
			l.savings = append(l.savings, saving{cost: before[0], node: n, amount: 1})
		}
		return
	}
	added := 0
	for i, c := range after {
		if c != aSkip && after[:i].count(c) >= before.count(c) {
			added++
		}
	}
	for i, c := range before {
		if left := after.count(c); slices.Index(before, c) == i && left < before.count(c) && c != aSkip {
			amount := before.count(c) - left
			l.savings = append(l.savings, saving{c, n, amount, left, before.size() - amount + added, added > 0})
		}
	}
}

func (s savings) count() (n int) {
	for _, l := range s {
		n += len(l.savings)
	}
	return n
}

// reducesWork reports whether some work has left the program, and not just moved.
func (s savings) reducesWork() bool {
	return slices.ContainsFunc(s, func(l *funcSavings) bool {
		before, after := slices.Concat(l.before...), slices.Concat(l.after...)
		return slices.ContainsFunc(l.savings, func(saved saving) bool { return after.count(saved.cost) < before.count(saved.cost) })
	})
}

func (s savings) missed(_ context.Context, _ *rewriter, got *trans.Result) (misses []miss) {
	for i, l := range s {
		if len(l.savings) == 0 {
			continue
		}
		byNode, moved := costsOf(got.Program.Funcs[i], l.fn), map[cost]int{}
		for _, saved := range l.savings {
			kind := saved.kind()
			if _, known := moved[kind]; !known {
				moved[kind] = l.excess(byNode, kind)
			}
			switch b := byNode[saved.node.ID]; {
			case !saved.isMadeIn(b):
			case moved[kind] > 0:
				moved[kind] -= saved.amount
			case saved.op != 0 && b.size() == 0:
				misses = append(misses, miss{deleted: true})
				continue
			default:
				continue
			}
			misses = append(misses, miss{line: int(saved.node.Line), details: []string{l.describe(saved)}})
		}
	}
	return misses
}

// excess returns how much work of a kind a function has where neither the original nor the reference has it.
func (l *funcSavings) excess(byNode []costs, kind cost) (n int) {
	for id, b := range byNode {
		n += max(0, b.countKind(kind)-max(l.before[id].countKind(kind), l.after[id].countKind(kind)))
	}
	return n
}

func (l *funcSavings) describe(s saving) string {
	what := "can go"
	if s.op == ir.OpVar {
		what = fmt.Sprintf("need not read `%s`", s.variable.Name)
	} else if s.op != 0 {
		what = "can do with fewer operations"
	}
	return fmt.Sprintf("missed: %s, %s", place(l.fn, s.node), what)
}
