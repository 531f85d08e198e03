package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// Where C leaves the order of some operands open, the graph has one order and a compiler may choose another. So the
// statement must keep its text, with each read whose value may depend on that choice. This file refuses the rest.

// openOrder returns why the order of an old node among those of its statement is not settled, or "".
func (f *function) openOrder(old *ir.Node) string {
	if site := f.old.Sites[old.ID]; site.Part != nil && site.Own == nil && !site.Implicit {
		return site.Part.OpenOrder
	}
	return ""
}

// checkOpenOrders refuses each change to the reads that another node of such a statement may disturb.
func (f *function) checkOpenOrders() {
	for _, n := range f.now.Nodes {
		old := f.origin(n)
		if n.Removed || !f.differs(n) || f.openOrder(old) == "" || f.isSaved(n) || isForPart(n) {
			continue
		}
		part := f.old.Sites[old.ID].Part
		others := slices.DeleteFunc(slices.Clone(f.old.Graph.Nodes[part.First:part.End]), func(other *ir.Node) bool {
			return other == old || f.old.Sites[other.ID].Part != part || isForPart(other)
		})
		if f.disturbedReads(n, others) != f.disturbedReads(old, others) {
			f.try(nil, func() { f.refuseAt(n, "%s, and the rewrite would settle it", f.openOrder(old)) })
		}
	}
}

// isSaved reports whether n only puts a value in a new variable.
func (f *function) isSaved(n *ir.Node) bool {
	return f.inserted(n) && n.Kind == ir.Assign && f.isNew(n.Dst.Var)
}

func (f *function) disturbedReads(n *ir.Node, others []*ir.Node) (count int) {
	for a := range effects.Accesses(n.Stmt) {
		isTemporary := a.Var != nil && f.inC(a.Var).Name == ""
		if a.Mode == effects.Read && a.Form == effects.Place && !isTemporary &&
			slices.ContainsFunc(others, func(other *ir.Node) bool { return f.aliases.Disturbs(other.Stmt, a) }) {
			count++
		}
	}
	return count
}

// checkKeptWhole refuses to print a node of such a statement by itself.
func (p *printer) checkKeptWhole(n *ir.Node) {
	if why := p.openOrder(p.origin(n)); why != "" && !p.isSaved(n) && !isForPart(n) {
		p.refuseAt(n, "%s, and the rewrite would settle it", why)
	}
}
