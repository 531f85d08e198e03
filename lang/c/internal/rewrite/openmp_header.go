package rewrite

import (
	"math/big"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// This file holds a loop's header to OpenMP's canonical form, and guards the cases in which OpenMP gives that form
// another meaning than C does:
//
//   - After a loop with no iteration, a lastprivate variable is unspecified, and the other clauses have still read theirs.
//   - The bound is converted to the type of the index.
//   - The number of iterations is computed in that type, as (last - first + step) / step.

// checkHeader refuses a header that OpenMP does not take, and adds the conditions that it needs.
func (l *parallelLoop) checkHeader() {
	index, bound := l.canonicalParts()
	if index == nil {
		l.refuseAt(l.Test, "OpenMP needs a header of the form `for (i = first; i < bound; i += step)`, with one index")
	}
	if index.Type.IsEnum() || index.Type.Number == csyntax.Bool {
		l.refuseAt(l.Test, "gcc cannot compile a parallel loop whose index is an enumeration or a _Bool")
	}
	for _, c := range l.mark.Clauses {
		if l.Init.Src.Mentions(c.Var) || c.Var != l.Index && l.Test.Src.Mentions(c.Var) {
			l.refuseAt(l.Test, "the header reads %s, of which each iteration needs its own", c.Var.ShownName())
		}
	}
	if l.Init.Src.Mentions(l.Index) {
		l.refuseAt(l.Test, "OpenMP does not let the start of a loop read its index")
	}
	l.assumeOuterIndices()
	isExact := l.Index.Type.Kind == ir.Int
	if !isExact && (l.Step*l.Step != 1 || len(l.part.Expr.Op) != 1 || bound.Type.IsInteger() && bound.Type.Number > index.Number) {
		l.refuseAt(l.Test, "its index may wrap, and OpenMP would then count other iterations")
	}
	readsUnset := func(c ir.Clause) bool {
		return c.Role != ir.Private && c.Var.MayBeUnset && l.mayBeUnsetAt(c.Var, l.Init)
	}
	isLast := func(c ir.Clause) bool { return c.Role == ir.Last || c.Role == ir.Linear }
	if slices.ContainsFunc(l.mark.Clauses, isLast) || slices.ContainsFunc(l.mark.Clauses, readsUnset) || isExact && !l.emptyBoundFits() {
		l.requireIteration()
	}
	if isExact && !l.number(l.Index).IsUnsigned() {
		l.requireCountFits()
	}
}

// canonicalParts returns the index and the bound, or nils if the header has not the canonical form.
func (l *parallelLoop) canonicalParts() (index *tree.Object, bound *tree.Expr) {
	p := l.part
	if !p.Canonical || p.CountsDown() || p.Expr.Kind != tree.Binary || p.Expr.Precedence() != csyntax.PrecRelation {
		return nil, nil
	}
	switch start := p.Init.Expr; {
	case p.Init.Kind == tree.Declaration:
		index = p.Init.Body[0].Object
	case start.Kind == tree.Assign && start.Op == "":
		index = start.Kids[0].Object
	}
	isIndex := func(e *tree.Expr) bool { return e.Kind == tree.Name && e.Object == index }
	side := slices.IndexFunc(p.Expr.Kids, isIndex)
	step := p.Step
	if index == nil || side < 0 || p.Expr.HasEffects || !step.Changes() || !isIndex(step.Kids[0]) {
		return nil, nil
	}
	if step.Kind == tree.Assign && step.Op == "" && (step.Kids[1].Kind != tree.Binary || !slices.ContainsFunc(step.Kids[1].Kids, isIndex)) {
		return nil, nil
	}
	bound = p.Expr.Kids[1-side]
	if bound.Type.Number.IsFloat() || l.old.Sites[l.Init.ID].Part != p {
		return nil, nil
	}
	return index, bound
}

// assumeOuterIndices assumes the ranges of the indices of the counted loops around this one.
func (l *parallelLoop) assumeOuterIndices() {
	for _, loop := range l.oldLoops.Loop(l.Test).Parent.Nest() {
		c, err := l.oldCounted.Counted(loop.Head)
		if err != nil || c.Index.Type.Kind != ir.Int || !l.oldCounted.IsInduction(c.Header) {
			continue
		}
		low, high := l.env.Of(c.First), l.env.Of(c.Last)
		if c.Down {
			low, high = high, low
		}
		l.env.Assume(c.Index.Ref, low.AtLeast().Meet(high.AtMost()).Meet(typeRange(l.number(c.Index))))
	}
}

// emptyBoundFits reports whether the index can hold the bound of a loop with no iteration. Where there is one, the
// index itself comes to the bound.
func (l *parallelLoop) emptyBoundFits() bool {
	_, bound := l.canonicalParts()
	limits, values := typeRange(l.number(l.Index)), l.env.Of(l.Last)
	if len(l.part.Expr.Op) == 1 { // the bound lies one past the last value
		values = values.Plus(ranges.Exactly(l.Step / max(l.Step, -l.Step)))
	}
	values = values.Meet(typeRange(bound.Type.Number))
	if l.Down {
		return values.Max.Cmp(limits.Max) <= 0
	}
	return values.Min.Cmp(limits.Min) >= 0
}

func (l *parallelLoop) requireIteration() {
	runs := ir.Binary(ir.OpLe, l.First, l.Last)
	if l.Down {
		runs.Op = ir.OpGe
	}
	if l.Index.Type.Kind != ir.Int {
		runs = renamedIndex(l.Test.Src, l.Index, l.First)
	}
	if holds, known := interp.Fold(runs); !known || holds.Bits == 0 {
		l.requireOfHeader(csyntax.Strict(runs))
	}
}

func renamedIndex(e *ir.Expr, index *ir.Var, value *ir.Expr) *ir.Expr {
	if e.Var == index {
		return value
	}
	return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return renamedIndex(arg, index, value) })
}

func (l *parallelLoop) requireCountFits() {
	limits, size := typeRange(l.number(l.Index)), max(l.Step, -l.Step)
	first, last := l.env.Of(l.First).Meet(limits), l.env.Of(l.Last)
	// The old loop's last step does not overflow.
	final := limits.Max
	if l.Down {
		first, last = negated(first), negated(last)
		final = negated(limits).Max
	}
	if first.Min.Cmp(first.Max) == 0 {
		overshoot := new(big.Int).Mod(new(big.Int).Sub(final, first.Min), big.NewInt(size))
		final = new(big.Int).Sub(final, overshoot)
	}
	last = last.Meet(ranges.Range{Min: final, Max: final}.Plus(ranges.Exactly(-1)).AtMost())
	if last.Plus(negated(first)).Plus(ranges.Exactly(size)).Max.Cmp(limits.Max) <= 0 {
		return
	}
	distance := difference(l.Last, l.First)
	if l.Down {
		distance = difference(l.First, l.Last)
	}
	distance = simplify(ir.Binary(ir.OpAdd, distance, ir.IntConst(size)))
	if l.env.Of(distance).Max.Cmp(limits.Max) > 0 {
		l.requireOfHeader(ir.Binary(ir.OpLe, distance, ir.IntConst(limits.Max.Int64())))
	}
}

func negated(r ranges.Range) ranges.Range { return ranges.Apply(ir.OpSub, ranges.Exactly(0), r) }

// requireOfHeader adds a test of the values that the loop's start and first test compute.
func (l *parallelLoop) requireOfHeader(test *ir.Expr) {
	defer setUntil(&l.stores, nil)() // nothing has run since the guard
	if !l.requireTrue(test) {
		l.refuseAt(l.Test, "the pragma is right only if `%s`, and that cannot be tested first", test)
	}
}
