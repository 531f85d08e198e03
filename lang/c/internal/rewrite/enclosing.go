package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// This file uses the conditions of the ifs around a region. One of them may be the guard of an earlier rewrite, which
// need not be written twice. Nothing marks such a guard, and the text may have been edited since, so it counts only
// for what its conditions say.

// An enclosingIf is an `if` around a region whose condition has no side effects.
type enclosingIf struct {
	branch    stmtRange         // the one that holds the region
	conjuncts []*lower.Spelling // the operands of its &&s
}

func (e enclosingIf) isThen() bool { return e.branch.from == 0 }

// enclosingIfs returns those that the rewrite leaves as they are, and whose branch is entered only by their test.
func (w *writer) enclosingIfs() (found []enclosingIf) {
	for inner := w.region.first(); inner.Parent != nil; inner = inner.Parent {
		p := inner.Parent
		if p.Kind != tree.If || p.Kids[0].First != p.First+1 || w.differs(w.now.Nodes[p.First]) {
			continue
		}
		own, branch := w.old.Sites[p.First].Own, stmtRange{p, inner.Index, inner.Index + 1}
		if own != nil && len(own.Kids) == 1 && w.closed(branch) == branch {
			found = append(found, enclosingIf{branch, conjuncts(own.Kids[0])})
		}
	}
	return found
}

func conjuncts(s *lower.Spelling) []*lower.Spelling {
	if s.Expr.Op == ir.OpAnd && len(s.Kids) == 2 {
		return append(conjuncts(s.Kids[0]), conjuncts(s.Kids[1])...)
	}
	return []*lower.Spelling{s}
}

// assumeEnclosing assumes the constant bounds that enclosing conditions give to variables which their branch keeps.
func (w *writer) assumeEnclosing() {
	for _, e := range w.enclosingIfs() {
		for _, s := range e.conjuncts {
			if !e.isThen() || !s.Expr.Op.IsOrdering() {
				continue
			}
			v, bound := s.Expr.Args[0].Var, s.Expr.Args[1]
			if v == nil || !v.Type.IsInteger() || !w.isRegister(v) || len(variables(&ir.Node{Stmt: ir.Stmt{Src: bound}})) > 0 {
				continue
			}
			branch := w.newRegion(e.branch)
			if value, known := interp.Fold(bound); known && !changes(slices.Concat(branch.oldNodes, w.nodesFrom(branch)), v) {
				w.env.Assume(v.Ref, satisfying(s.Expr.Op, w.env.Of(&ir.Expr{Op: ir.OpConst, Type: bound.Type, Bits: value.Bits})))
			}
		}
	}
}

// satisfying returns the values x for which `x op bound` holds.
func satisfying(op ir.Op, bound ranges.Range) ranges.Range {
	switch op {
	case ir.OpLt:
		return bound.Plus(ranges.Exactly(-1)).AtMost()
	case ir.OpLe:
		return bound.AtMost()
	case ir.OpGt:
		return bound.Plus(ranges.Exactly(1)).AtLeast()
	}
	return bound.AtLeast()
}

// nodesFrom returns the new nodes whose origins lie in a region's statements.
func (f *function) nodesFrom(r *region) (nodes []*ir.Node) {
	for n := range f.now.All() {
		if r.hasOld(f.origin(n)) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// testsAddresses reports whether the condition takes the address of something as a number.
func (e enclosingIf) testsAddresses() bool {
	return slices.ContainsFunc(e.conjuncts, func(s *lower.Spelling) bool {
		return s.Expr.Any(func(part *ir.Expr) bool {
			return part.Op == ir.OpConvert && part.Type.Kind == ir.U64 && part.Args[0].Type.Kind == ir.Pointer
		})
	})
}

// isGuardedAlready reports whether an enclosing `if` tests all that a guard around its whole branch would. It refuses
// if the region lies in the other branch of such a test, which runs only when memory does overlap.
func (w *writer) isGuardedAlready() bool {
	for _, e := range w.enclosingIfs() {
		switch {
		case !e.testsAddresses():
		case !e.isThen():
			w.refuseGuard(w.errorAt(w.region.span().Start,
				"this is the fallback of a test for overlap, and the rewrite would need that test again"))
		case w.testsAllOverlap(e):
			return true
		}
	}
	return false
}

func (w *writer) testsAllOverlap(e enclosingIf) (does bool) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil, refusal:
		default:
			panic(cause)
		}
	}()
	branch := w.newRegion(e.branch)
	branch.nodes = w.nodesFrom(branch)
	whole := w.newWriter(branch, newChoices())
	whole.prepareGuard()
	whole.testOverlap()
	return len(whole.overflows) == 0 && !slices.ContainsFunc(whole.conditions, func(needed string) bool {
		return !slices.ContainsFunc(e.conjuncts, func(s *lower.Spelling) bool {
			return s.Whole && squeezed(w.file.TextOf(s.Span)) == squeezed(needed)
		})
	})
}
