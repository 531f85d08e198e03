package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// A thread's share of a signed sum may overflow where the whole sum, taken in order, never does. Unless intervals rule
// that out, the loop adds into an unsigned variable instead, whose value is the same modulo its width:
//
//	unsigned sum_u = (unsigned)sum;
//	#pragma omp parallel for reduction(+:sum_u)
//	for (int i = 0; i < n; i++) sum_u += (unsigned)a[i];
//	sum = (int)sum_u;

// accumulate returns the statements before and after the loop, and the edits within it, for the sums and products that
// need such a variable.
func (l *parallelLoop) accumulate() (before, after []string, splices []edit) {
	l.accumulators = map[*ir.Var]string{}
	for _, c := range l.mark.Clauses {
		v := c.Var
		if c.Role != ir.Reduce || !v.Type.Element().IsInteger() || c.Op != ir.OpAdd && c.Op != ir.OpMul || l.isExactAsWritten(c) {
			continue
		}
		if !v.Type.IsScalar() {
			l.refuseAt(l.Test, "in another order, the signed elements of %s could overflow", v.ShownName())
		}
		own, unsigned := csyntax.Primary(l.listedName(c), l.number(v)), csyntax.UInt
		if own.Number.Size() > unsigned.Size() {
			unsigned = csyntax.ULong
		}
		name := l.freshName(own.Text + "_u")
		l.accumulators[v] = name
		before = append(before, unsigned.String()+" "+name+" = "+own.To(unsigned).Text+";")
		after = append(after, own.Text+" = "+csyntax.Primary(name, unsigned).To(own.Number).Text+";")
		splices = append(splices, l.unsignedUpdates(v, unsigned)...)
	}
	return before, after, splices
}

// isExactAsWritten reports whether no order of a reduction's updates can overflow.
func (l *parallelLoop) isExactAsWritten(c ir.Clause) bool {
	v, number := c.Var, l.inC(c.Var).Number
	updates := slices.DeleteFunc(slices.Clone(l.oldLoops.Loop(l.Test).Nodes), func(n *ir.Node) bool { return n.Dst == nil || n.Dst.Root() != v })
	if v.Type.Element().Wraps() {
		mayOverflow := func(e *ir.Expr) bool {
			return e.Mentions(v) && effects.MayOverflow(e) && !l.env.Of(e).Fits(csyntax.NumberOf(e.Type))
		}
		isPromoted := number < csyntax.Int // so the threads' results are combined as ints
		return (!isPromoted || c.Op != ir.OpMul) && !slices.ContainsFunc(updates, func(n *ir.Node) bool { return n.Src.Any(mayOverflow) })
	}
	added, ok := l.addedPerIteration(updates)
	if !ok || l.Index.Type.Kind != ir.Int {
		return false
	}
	indices := l.env.Of(l.First).Join(l.env.Of(l.Last)).Meet(typeRange(l.number(l.Index)))
	trips := indices.Plus(negated(l.env.Of(l.First).Meet(indices)))
	if l.Down {
		trips = negated(trips)
	}
	share := ranges.Apply(ir.OpMul, added, trips.Plus(ranges.Exactly(1)).Meet(ranges.Exactly(0).AtLeast()).Join(ranges.Exactly(0)))
	start := l.valueBefore(v)
	// If all terms have one sign, each partial result lies between the start and the end; so does a share, from zero.
	rises, falls := added.Min.Sign() >= 0, added.Max.Sign() <= 0
	if rises && start.Min.Sign() >= 0 || falls && start.Max.Sign() <= 0 {
		return true
	}
	return share.Fits(number) && (rises || falls || share.Plus(start).Fits(number))
}

// addedPerIteration returns what one iteration may add to a place, if each update is `x := x + e` or `x := x - e` in x's own
// type. If one lies in an inner loop, only the sign is known.
func (l *parallelLoop) addedPerIteration(updates []*ir.Node) (added ranges.Range, ok bool) {
	added = ranges.Exactly(0)
	for _, n := range updates {
		sum := n.Src
		if sum.Op != ir.OpAdd && sum.Op != ir.OpSub || !sum.Args[0].Equal(n.Dst) || sum.Type != n.Dst.Type {
			return added, false
		}
		term := ranges.Apply(sum.Op, ranges.Exactly(0), l.env.Of(sum.Args[1])).Join(ranges.Exactly(0))
		if inner := l.oldLoops.Innermost(n); inner.Head != l.Test || inner.Irreducible {
			term = ranges.Apply(ir.OpMul, term, ranges.Bits(64, true))
		}
		added = added.Plus(term)
	}
	return added, true
}

// valueBefore returns the values of the assignment to v that leads straight to the loop, or else all of its type.
func (l *parallelLoop) valueBefore(v *ir.Var) ranges.Range {
	limits := typeRange(l.inC(v).Number)
	for n := l.Init; v.Type.IsScalar() && l.isRegister(v); {
		var preds []*ir.Node
		for from := range l.old.Graph.Preds(n) {
			preds = append(preds, from)
		}
		if len(preds) != 1 {
			break
		}
		n = preds[0]
		if effects.Def(n.Stmt) == v && n.Kind == ir.Assign {
			return l.function.newPrinter(nil).env.Of(n.Src).Meet(limits)
		}
		if effects.Def(n.Stmt) == v {
			break
		}
	}
	return limits
}

// unsignedUpdates returns the edits that rename v within the loop, and convert what is combined with it.
func (l *parallelLoop) unsignedUpdates(v *ir.Var, unsigned csyntax.Number) (splices []edit) {
	isTarget := func(e *tree.Expr) bool { return e.Kind == tree.Name && slices.Contains(l.inC(v).Objects, e.Object) }
	replace := func(e *tree.Expr, start, end int, text string) {
		if !e.Whole {
			l.refuseAt(l.Test, "%s could overflow in another order, and a macro updates it", v.ShownName())
		}
		splices = append(splices, edit{start, end, text})
	}
	var convert func(e *tree.Expr)
	convert = func(e *tree.Expr) {
		holdsTarget := false
		e.Walk(func(part *tree.Expr) { holdsTarget = holdsTarget || isTarget(part) })
		switch {
		case isTarget(e):
		case holdsTarget && (e.Kind == tree.Paren || e.Kind == tree.Binary):
			for _, kid := range e.Kids {
				convert(kid)
			}
		case holdsTarget:
			l.refuseAt(l.Test, "%s could overflow in another order, and its update has a cast", v.ShownName())
		case e.Type.Number == unsigned || e.Kind == tree.Literal && int64(e.Bits) >= 0 && e.Type.Number <= unsigned:
		case e.Precedence() < csyntax.PrecUnary:
			replace(e, e.Start, e.Start, "("+unsigned.String()+")(")
			replace(e, e.End, e.End, ")")
		default:
			replace(e, e.Start, e.Start, "("+unsigned.String()+")")
		}
	}
	l.part.WalkExprs(func(e *tree.Expr) {
		if isTarget(e) {
			if l.file.TextOf(e.Span) != e.Object.Name {
				l.refuseAt(l.Test, "%s could overflow in another order, and a macro updates it", v.ShownName())
			}
			replace(e, e.Start, e.End, l.accumulators[v])
		}
		if e.Kind == tree.Assign && isTarget(e.Kids[0].Bare()) {
			convert(e.Kids[1])
		}
	})
	return slices.Compact(splices)
}
