package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file writes preludes: assignments to new variables that are inserted just before an old node, their host, as
// when part of a condition is saved. They are written before the host's statement or within its condition, so that a
// large statement need not become a region.

// findPreludes fills in f.preludes and f.inPrelude.
func (f *function) findPreludes() {
	f.preludes, f.inPrelude = map[*ir.Node][]*ir.Node{}, map[*ir.Node]bool{}
	for _, host := range f.now.Nodes[:len(f.old.Graph.Nodes)] {
		if host.Removed || !f.canHost(host) {
			continue
		}
		var chain []*ir.Node
		for n := f.solePredecessor(host); n != nil && f.suitsPrelude(n, host); n = f.solePredecessor(n) {
			chain = append(chain, n)
			f.inPrelude[n] = true
		}
		if chain != nil {
			slices.Reverse(chain)
			f.preludes[host] = chain
		}
	}
}

func (f *function) solePredecessor(n *ir.Node) (sole *ir.Node) {
	for from := range f.now.Preds(n) {
		if sole != nil {
			return nil
		}
		sole = from
	}
	return sole
}

func (f *function) suitsPrelude(n, host *ir.Node) bool {
	at := f.old.Sites[host.ID].Part.Start
	return f.inserted(n) && n.Origin == host.ID && n.Kind == ir.Assign && f.isNew(n.Dst.Var) &&
		!slices.ContainsFunc(variables(n), func(v *ir.Var) bool { return !f.inScopeAt(v, at) })
}

// canHost reports whether there is a place for a prelude to n. A statement of one node is better written anew.
func (f *function) canHost(n *ir.Node) bool {
	site := f.old.Sites[n.ID]
	if site.Part == nil || site.Implicit || isForPart(n) || n.Kind != f.origin(n).Kind {
		return false
	}
	if f.canPrecede(site.Part, n) {
		return site.Part.End-site.Part.First > 1
	}
	return n.Kind == ir.Cond && site.Own != nil && site.Own.Whole
}

// canPrecede reports whether a statement that is put before p runs just when its node n is about to.
func (f *function) canPrecede(p *lower.Part, n *ir.Node) bool {
	outer := p.Parent
	for outer != nil && (outer.Kind == tree.Label || outer.Kind == tree.Case) {
		outer = outer.Parent
	}
	return outer != nil && outer.Kind == tree.Block && p.Whole && p.First == n.ID && !p.IsLoop()
}

// writePrelude returns the edit that adds the prelude of a host. It reports false if that could overflow.
func (f *function) writePrelude(host *ir.Node) (made edit, ok bool) {
	site, p := f.old.Sites[host.ID], f.newPrinter(nil)
	var texts []string
	for _, n := range f.preludes[host] {
		f.checkPatchNames(n, site.Part.Start)
		text := p.simple(n, false)
		if v := n.Dst.Var; f.homes[v].node == n {
			text = initialised(f.newDeclaration(v, f.number(v).String()), text)
		}
		texts = append(texts, text)
	}
	f.checkPragmas(tree.Span{Start: site.Part.Start, End: site.Part.Start + 1}, true)
	if at := site.Part.Start; f.canPrecede(site.Part, host) {
		separator := "; "
		if f.startsLine(at) {
			separator = ";" + f.newline + f.margin(at)
		}
		made = edit{at, at, strings.Join(texts, separator) + separator}
	} else {
		made = edit{site.Own.Start, site.Own.Start, strings.Join(texts, ", ") + ", "}
	}
	return made, len(p.overflows) == 0
}
